#include "parser/v8_samples.h"

#include "base/time_units.h"
#include "model/model.h"
#include "model/samples.h"
#include "parser/text.h"
#include "parser/trace_time.h"

#include <math.h>

struct node {
    int64_t frame;
    int64_t parent;   /* A node's id, or NULL_CELL. It may come from the parent's "children". */
    int64_t callsite; /* Once it is placed. */
    enum { ONLY_MENTIONED, DEFINED, BEING_PLACED, PLACED } state;
};

struct v8_profile {
    int64_t ts, mapping;
    int64_t pid, tid; /* The profiled thread, which starts it. Another takes the samples. */
    struct map nodes;
    VEC(struct node *) defined;
};

struct v8_sample {
    int64_t ts, tid, node;
    const struct v8_profile *profile;
    size_t position;
};

struct v8_state {
    struct map profiles; /* Those of events, by pid and id. */
    VEC(struct v8_profile *) in_order;
    VEC(struct v8_sample) samples;
    VEC(struct node *) path;
};

IMPORT_STATE(state_of, struct v8_state)

/* What one event holds. */
struct chunk {
    struct import *import;
    struct v8_profile *profile; /* NULL if it never started. */
    bool has_times_beside;
    VEC(int64_t) samples, deltas;
    /* The node being read. */
    struct bytes node_key; /* "args.data.cpuProfile.nodes[3" */
    int64_t id, parent;
    struct frame_source source;
    VEC(int64_t) children;
};

static struct node *node_of(struct v8_profile *profile, int64_t id)
{
    struct node *node = map_find_object(&profile->nodes, (uint64_t)id);
    if (!node) {
        node = map_object(&profile->nodes, (uint64_t)id, sizeof *node);
        node->parent = NULL_CELL;
    }
    return node;
}

void v8_profile_add_node(struct import *import, struct v8_profile *profile,
                         const struct v8_node *added)
{
    struct node *node = profile ? node_of(profile, added->id) : NULL;
    if (!node || node->state != ONLY_MENTIONED) {
        import_count(import, STAT_legacy_v8_cpu_profile_invalid_callsite);
        return;
    }
    node->state = DEFINED;
    node->frame = frame_of_source(import, profile->mapping, &added->source);
    if (added->parent != NULL_CELL)
        node->parent = added->parent;
    VEC_PUSH(&profile->defined, node);
    for (size_t i = 0; i < added->child_count; i++)
        node_of(profile, added->children[i])->parent = added->id;
}

static void move_to_node(struct chunk *chunk, struct bytes key)
{
    if (bytes_equal(key, chunk->node_key))
        return;
    if (chunk->node_key.size)
        v8_profile_add_node(chunk->import, chunk->profile,
                            &(struct v8_node){chunk->id, chunk->parent, chunk->source,
                                              chunk->children.items, chunk->children.count});
    chunk->node_key = key;
    chunk->id = 0;
    chunk->parent = NULL_CELL;
    chunk->source = (struct frame_source){BYTES(""), NO_BYTES, NULL_CELL};
    chunk->children.count = 0;
}

static void read_node_arg(struct chunk *chunk, struct bytes path, const struct arg *arg)
{
    struct bytes key = text_of(chunk->import->db, arg->key);
    move_to_node(chunk, bytes_split(&key, ']'));
    if (arg->type == ARG_STRING) {
        struct bytes text = text_of(chunk->import->db, arg->value);
        if (bytes_equal(path, BYTES("callFrame.functionName")))
            chunk->source.function = text;
        else if (bytes_equal(path, BYTES("callFrame.url")) && text.size)
            chunk->source.file = text;
    } else if (arg->type == ARG_INT) {
        if (bytes_equal(path, BYTES("id")))
            chunk->id = arg->value;
        else if (bytes_equal(path, BYTES("parent")))
            chunk->parent = arg->value;
        else if (bytes_equal(path, BYTES("children")))
            VEC_PUSH(&chunk->children, arg->value);
    }
}

/* From microseconds. NULL_CELL if it is no number. */
static int64_t ns_of(const struct arg *arg)
{
    double us = 0;
    memcpy(&us, &arg->value, sizeof us);
    if (arg->type == ARG_REAL && fabs(us) < 9.2e15)
        return llround(us * NS_PER_US);
    return arg->type == ARG_INT ? (int64_t)((uint64_t)arg->value * NS_PER_US) : NULL_CELL;
}

#define PROFILE_PREFIX BYTES("cpuProfile.")

/* The key below "PREFIX.data". */
static struct bytes path_of(struct import *import, const struct arg *arg)
{
    struct bytes path = text_of(import->db, arg->flat_key);
    bytes_split(&path, '.');
    return bytes_equal(bytes_split(&path, '.'), BYTES("data")) ? path : NO_BYTES;
}

/* A chunk keeps its times beside its "cpuProfile", and a whole one inside. Some have both. */
static bool has_times_beside(struct import *import, const struct arg_list *args)
{
    VEC_FOR_EACH (arg, args)
        if (bytes_equal(path_of(import, arg), BYTES("timeDeltas")))
            return true;
    return false;
}

static bool is_time(const struct chunk *chunk, const struct arg *arg, struct bytes name)
{
    struct bytes path = path_of(chunk->import, arg);
    if (!chunk->has_times_beside)
        take_prefix(&path, PROFILE_PREFIX);
    return bytes_equal(path, name) && ns_of(arg) != NULL_CELL;
}

static void read_arg(struct chunk *chunk, const struct arg *arg)
{
    struct bytes path = path_of(chunk->import, arg);
    take_prefix(&path, PROFILE_PREFIX);
    if (take_prefix(&path, BYTES("nodes.")))
        read_node_arg(chunk, path, arg);
    else if (arg->type == ARG_INT && bytes_equal(path, BYTES("samples")))
        VEC_PUSH(&chunk->samples, arg->value);
    else if (is_time(chunk, arg, BYTES("timeDeltas")))
        VEC_PUSH(&chunk->deltas, ns_of(arg));
}

/* Gives the node and its ancestors their callsites. With a missing parent or in a cycle, they get
 * NULL_CELL. */
static void place(struct import *import, const struct v8_profile *profile, struct node *node)
{
    struct v8_state *state = state_of(import);
    bool reached_root = false;
    while (node && node->state == DEFINED) {
        node->state = BEING_PLACED;
        VEC_PUSH(&state->path, node);
        reached_root = node->parent == NULL_CELL;
        node = reached_root ? NULL : map_find_object(&profile->nodes, (uint64_t)node->parent);
    }
    int64_t callsite = node && node->state == PLACED ? node->callsite : NULL_CELL;
    bool is_rooted = reached_root || callsite != NULL_CELL;
    while (state->path.count) {
        node = state->path.items[--state->path.count];
        if (is_rooted)
            callsite = callsite_intern(import, callsite, node->frame);
        else
            import_count(import, STAT_legacy_v8_cpu_profile_invalid_callsite);
        node->callsite = callsite;
        node->state = PLACED;
    }
}

int64_t v8_profile_callsite(struct import *import, const struct v8_profile *profile, int64_t id)
{
    struct node *node = map_find_object(&profile->nodes, (uint64_t)id);
    place(import, profile, node);
    return node && node->state == PLACED ? node->callsite : NULL_CELL;
}

static int compare_samples(const void *left, const void *right)
{
    const struct v8_sample *a = left, *b = right;
    return a->ts != b->ts ? COMPARE(a->ts, b->ts) : COMPARE(a->position, b->position);
}

static void add_rows(struct import *import)
{
    struct v8_state *state = state_of(import);
    VEC_FOR_EACH (profile, &state->in_order)
        VEC_FOR_EACH (node, &(*profile)->defined)
            place(import, *profile, *node);
    VEC_SORT(&state->samples, compare_samples);
    string_id source = intern_c(import->db, "legacy_v8");
    VEC_FOR_EACH (each, &state->samples) {
        if (!trace_time_place(import, &each->ts))
            continue;
        struct sample sample = sample_new(each->ts, source);
        sample.callsite = v8_profile_callsite(import, each->profile, each->node);
        if (each->ts < 0 || sample.callsite == NULL_CELL) {
            import_count(import, STAT_legacy_v8_cpu_profile_invalid_sample);
            continue;
        }
        sample.task = sample_thread_task(import, each->profile->pid, each->tid);
        sample_add(import, &sample);
    }
}

struct v8_profile *v8_profile_new(struct import *import, int64_t pid, int64_t tid)
{
    struct v8_state *state = state_of(import);
    struct v8_profile *profile = pool_alloc(sizeof *profile);
    profile->pid = pid;
    profile->tid = tid;
    profile->mapping = mapping_placeholder(import, "", state->in_order.count);
    VEC_PUSH(&state->in_order, profile);
    import_on(import, HOOK_MERGED, add_rows);
    return profile;
}

void v8_profile_add_sample(struct import *import, const struct v8_profile *profile, int64_t ts,
                           int64_t node)
{
    struct v8_state *state = state_of(import);
    VEC_PUSH(&state->samples,
             (struct v8_sample){ts, profile->tid, node, profile, state->samples.count});
}

static bool start_profile(struct import *import, uint64_t key, const struct v8_session_id *id,
                          int64_t ts)
{
    struct clock_converter converter = {0};
    const enum clock_fault fault =
        id->clock ? clock_convert(&converter, import->clocks, machine_clock(import, id->clock),
                                  HORIZON_ALL, &ts)
                  : CLOCK_CONVERTED;
    if (fault) {
        import_count_clock_fault(import->stats, fault);
        return false;
    }
    struct map *profiles = &state_of(import)->profiles;
    struct v8_profile *profile = map_find_object(profiles, key);
    if (!profile) {
        profile = v8_profile_new(import, id->pid, id->tid);
        *map_slot(profiles, key) = (uintptr_t)profile;
    }
    profile->ts = ts;
    profile->tid = id->tid;
    return true;
}

static bool queue_samples(const struct chunk *chunk)
{
    struct v8_profile *profile = chunk->profile;
    if (chunk->samples.count != chunk->deltas.count || (chunk->samples.count && !profile))
        return false;
    for (size_t i = 0; i < chunk->samples.count; i++) {
        profile->ts = time_add(profile->ts, chunk->deltas.items[i]);
        v8_profile_add_sample(chunk->import, profile, profile->ts, chunk->samples.items[i]);
    }
    return true;
}

bool v8_samples_add(struct import *import, const struct v8_session_id *id,
                    const struct arg_list *args)
{
    uint64_t key = key_mix((uint64_t)id->pid, id->id);
    struct chunk chunk = {import, .has_times_beside = has_times_beside(import, args)};
    VEC_FOR_EACH (arg, args)
        if (is_time(&chunk, arg, BYTES("startTime")) && !start_profile(import, key, id, ns_of(arg)))
            return false;
    chunk.profile = map_find_object(&state_of(import)->profiles, key);
    VEC_FOR_EACH (arg, args)
        read_arg(&chunk, arg);
    move_to_node(&chunk, NO_BYTES);
    bool is_timed = queue_samples(&chunk);
    VEC_FREE(&chunk.samples);
    VEC_FREE(&chunk.deltas);
    VEC_FREE(&chunk.children);
    return is_timed;
}
