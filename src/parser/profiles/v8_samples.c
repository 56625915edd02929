#include "parser/profiles/v8_samples.h"

#include "parser/model/model.h"
#include "parser/profiles/frames.h"
#include "parser/profiles/samples.h"
#include "parser/trace_time.h"

enum { NS_PER_US = 1000 };

enum part { START, SAMPLE, STEP, NODE_ID, PARENT, CHILD, FUNCTION, URL, PART_COUNT };

static const char *const part_keys[PART_COUNT] = {
    [START] = "data.startTime",
    [SAMPLE] = "data.cpuProfile.samples",
    [STEP] = "data.timeDeltas",
    [NODE_ID] = "data.cpuProfile.nodes.id",
    [PARENT] = "data.cpuProfile.nodes.parent",
    [CHILD] = "data.cpuProfile.nodes.children",
    [FUNCTION] = "data.cpuProfile.nodes.callFrame.functionName",
    [URL] = "data.cpuProfile.nodes.callFrame.url",
};

struct node {
    struct bytes place; /* What its keys start with. */
    int64_t id, parent; /* The parent may be NULL_CELL. */
    string_id function, url;
    size_t children_end;
};

struct chunk {
    int64_t start; /* Or NULL_CELL. */
    VEC(struct node) nodes;
    VEC(int64_t) children, samples, steps;
};

struct session {
    int64_t ts, mapping;
    struct map callsites; /* By node. */
    struct map parents;   /* By node, for writers that list children instead. */
};

IMPORT_STATE(sessions_of, struct map)

static enum part part_of(const struct database *db, const struct arg *arg)
{
    struct bytes key = text_of(db, arg->flat_key);
    bytes_split(&key, '.');
    enum part part = START;
    while (part < PART_COUNT && !bytes_equal(key, bytes_of(part_keys[part])))
        part++;
    const bool is_number = arg->type == ARG_INT || arg->type == ARG_UINT;
    return (part >= FUNCTION ? arg->type == ARG_STRING : is_number) ? part : PART_COUNT;
}

static void read_node_part(const struct database *db, struct chunk *chunk, const struct arg *arg,
                           enum part part)
{
    struct bytes key = text_of(db, arg->key);
    const struct bytes place = bytes_split(&key, ']');
    if (!chunk->nodes.count || !bytes_equal(VEC_LAST(&chunk->nodes)->place, place))
        VEC_PUSH(&chunk->nodes, (struct node){place, .parent = NULL_CELL});
    struct node *node = VEC_LAST(&chunk->nodes);
    if (part == NODE_ID)
        node->id = arg->value;
    else if (part == PARENT)
        node->parent = arg->value;
    else if (part == CHILD)
        VEC_PUSH(&chunk->children, arg->value);
    else
        *(part == URL ? &node->url : &node->function) = (string_id)arg->value;
    node->children_end = chunk->children.count;
}

static struct chunk read_chunk(const struct database *db, const struct arg_list *args)
{
    struct chunk chunk = {.start = NULL_CELL};
    VEC_FOR_EACH (arg, args) {
        const enum part part = part_of(db, arg);
        if (part == START)
            chunk.start = arg->value;
        else if (part == SAMPLE)
            VEC_PUSH(&chunk.samples, arg->value);
        else if (part == STEP)
            VEC_PUSH(&chunk.steps, arg->value);
        else if (part != PART_COUNT)
            read_node_part(db, &chunk, arg, part);
    }
    return chunk;
}

static int64_t frame_of(struct import *import, const struct session *session,
                        const struct node *node)
{
    const struct bytes url = text_of(import->db, node->url);
    const struct frame_source source = {node->function ? text_of(import->db, node->function)
                                                       : BYTES(""),
                                        url.size ? url : NO_BYTES, NULL_CELL};
    return frame_of_source(import, session->mapping, &source);
}

/* False if its id is taken or its parent has not come before it. */
static bool add_node(struct import *import, struct session *session, const struct node *node)
{
    if (map_find(&session->callsites, (uint64_t)node->id))
        return false;
    const int64_t frame = frame_of(import, session, node);
    const uint64_t *adopter = map_find(&session->parents, (uint64_t)node->id);
    const int64_t parent = node->parent == NULL_CELL && adopter ? (int64_t)*adopter : node->parent;
    const uint64_t *caller = map_find(&session->callsites, (uint64_t)parent);
    if (parent != NULL_CELL && !caller)
        return false;
    const int64_t callsite = callsite_intern(import, caller ? (int64_t)*caller : NULL_CELL, frame);
    *map_add(&session->callsites, (uint64_t)node->id) = (uint64_t)callsite;
    return true;
}

static void add_nodes(struct import *import, struct session *session, const struct chunk *chunk)
{
    size_t child = 0;
    VEC_FOR_EACH (node, &chunk->nodes) {
        if (!session || !add_node(import, session, node))
            import_count(import, STAT_legacy_v8_cpu_profile_invalid_callsite);
        for (; session && child < node->children_end; child++)
            *map_slot(&session->parents, (uint64_t)chunk->children.items[child]) =
                (uint64_t)node->id;
    }
}

static int64_t to_ns(int64_t microseconds)
{
    return (int64_t)((uint64_t)microseconds * NS_PER_US);
}

static void add_samples(struct import *import, const struct v8_session_id *id,
                        struct session *session, const struct chunk *chunk)
{
    if (chunk->samples.count != chunk->steps.count || (chunk->samples.count && !session)) {
        import_count(import, STAT_legacy_v8_cpu_profile_invalid_sample);
        return;
    }
    for (size_t i = 0; i < chunk->samples.count; i++) {
        session->ts = time_add(session->ts, to_ns(chunk->steps.items[i]));
        const uint64_t *callsite = map_find(&session->callsites, (uint64_t)chunk->samples.items[i]);
        if (!callsite || session->ts < 0) {
            import_count(import, STAT_legacy_v8_cpu_profile_invalid_sample);
            continue;
        }
        struct sample sample = sample_new(session->ts, intern(import->db, BYTES("legacy_v8")));
        sample.task = sample_thread_task(import, id->pid, id->tid);
        sample.callsite = (int64_t)*callsite;
        sample_add(import, &sample);
    }
}

static void start_session(struct import *import, uint64_t key, uint32_t clock, int64_t ts)
{
    struct clock_converter converter = {0};
    const enum clock_fault fault =
        clock ? clock_convert(&converter, import->clocks, clock, HORIZON_ALL, &ts)
              : CLOCK_CONVERTED;
    if (fault) {
        trace_time_count_fault(import->stats, fault);
        import_count(import, STAT_legacy_v8_cpu_profile_invalid_sample);
        return;
    }
    struct session *session = map_object(sessions_of(import), key, sizeof *session);
    session->ts = ts;
    session->mapping = mapping_placeholder(import, "", key);
}

void v8_samples_add(struct import *import, const struct v8_session_id *id,
                    const struct arg_list *args)
{
    struct chunk chunk = read_chunk(import->db, args);
    const uint64_t key = key_mix(key_mix(0, id->id), (uint64_t)id->pid);
    if (chunk.start != NULL_CELL) {
        start_session(import, key, id->clock, to_ns(chunk.start));
    } else {
        struct session *session = map_find_object(sessions_of(import), key);
        add_nodes(import, session, &chunk);
        add_samples(import, id, session, &chunk);
    }
    VEC_FREE(&chunk.nodes);
    VEC_FREE(&chunk.children);
    VEC_FREE(&chunk.samples);
    VEC_FREE(&chunk.steps);
}
