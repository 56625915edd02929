#include "parser/text/json/samples.h"
#include "parser/trace_time.h"

#include "model/frames.h"
#include "model/samples.h"
#include "model/threads.h"
#include "parser/json_outline.h"
#include "parser/text/json/fields.h"

struct stack_frame {
    string_id name, category;
    uint64_t parent;  /* The hash of its id, or 0. */
    int64_t callsite; /* Once it is placed; NULL_CELL if its callers are missing or in a cycle. */
    enum { UNPLACED, BEING_PLACED, PLACED } state;
};

struct json_sample {
    int64_t ts, tid, cpu;
    uint64_t frame;
    size_t position;
};

struct json_samples {
    struct map frames; /* By the hash of their id's text, which may be written as a number. */
    VEC(struct json_sample) all;
    VEC(struct stack_frame *) path;
    struct buffer text;
};

IMPORT_STATE(samples_of, struct json_samples)

/* The values of those members of an object, without quotes. A missing one is absent. */
static void find_members(struct bytes object, const char *const *keys, struct bytes *values)
{
    json_take_members(&object, keys, values);
    for (size_t i = 0; keys[i]; i++)
        values[i] = json_unquoted(values[i]);
}

static string_id intern_escaped(struct import *import, struct bytes escaped)
{
    struct buffer *text = &samples_of(import)->text;
    text->count = 0;
    json_unescape(escaped, text);
    return intern(import->db, buffer_bytes(text));
}

void json_scan_stack_frames(struct import *import, struct bytes frames)
{
    enum { NAME, CATEGORY, PARENT, MEMBERS };
    for (struct bytes id; json_take_key(&frames, &id) == MEMBER_FOUND;) {
        struct bytes values[MEMBERS] = {0};
        find_members(json_take_value(&frames),
                     (const char *const[]){"name", "category", "parent", NULL}, values);
        struct stack_frame frame = {intern_escaped(import, values[NAME])};
        frame.category = intern_escaped(import, values[CATEGORY]);
        frame.parent = values[PARENT].data ? text_hash(values[PARENT]) : 0;
        *(struct stack_frame *)map_object(&samples_of(import)->frames, text_hash(json_unquoted(id)),
                                          sizeof frame) = frame;
    }
}

/* NULL_CELL if the frame or one of its callers is not defined. */
static int64_t callsite_of(struct import *import, uint64_t id)
{
    struct json_samples *samples = samples_of(import);
    struct stack_frame *frame = NULL;
    while (id && (frame = map_find_object(&samples->frames, id)) && frame->state == UNPLACED) {
        frame->state = BEING_PLACED;
        VEC_PUSH(&samples->path, frame);
        id = frame->parent;
    }
    int64_t callsite = id && frame && frame->state == PLACED ? frame->callsite : NULL_CELL;
    const bool is_rooted = !id || callsite != NULL_CELL;
    while (samples->path.count) {
        frame = samples->path.items[--samples->path.count];
        if (is_rooted) {
            int64_t mapping =
                mapping_placeholder(import, text_of(import->db, frame->category).data, 0);
            const struct frame_source source = {text_of(import->db, frame->name),
                                                .line = NULL_CELL};
            callsite = callsite_intern(import, callsite, frame_of_source(import, mapping, &source));
        }
        frame->callsite = callsite;
        frame->state = PLACED;
    }
    return callsite;
}

static int compare_samples(const void *left, const void *right)
{
    const struct json_sample *a = left, *b = right;
    return a->ts != b->ts ? COMPARE(a->ts, b->ts) : COMPARE(a->position, b->position);
}

static void add_rows(struct import *import)
{
    struct json_samples *samples = samples_of(import);
    VEC_SORT(&samples->all, compare_samples);
    VEC_FOR_EACH (each, &samples->all) {
        struct sample sample = sample_new(each->ts, intern_c(import->db, "chrome"));
        sample.callsite = callsite_of(import, each->frame);
        if (sample.callsite == NULL_CELL) {
            import_count(import, STAT_tracemill_json_samples_skipped);
            tally_skip_late(import, SKIPPED_STACK, each->ts);
            continue;
        }
        uint32_t utid = thread_get(import, each->tid);
        sample.task =
            sample_task(import, id_to_cell(thread_process(import, utid)), utid, NULL_CELL);
        if (each->cpu != NULL_CELL)
            sample.execution = sample_execution(import, each->cpu, NULL_STRING);
        sample_add(import, &sample);
    }
}

static void add_sample(struct import *import, struct json_sample sample)
{
    struct json_samples *samples = samples_of(import);
    sample.position = samples->all.count;
    VEC_PUSH(&samples->all, sample);
    import_on(import, HOOK_MERGED, add_rows);
}

void json_add_sample(struct import *import, int64_t ts, int64_t tid, struct bytes frame)
{
    add_sample(import, (struct json_sample){ts, tid, NULL_CELL, text_hash(frame)});
}

static enum skip_cause read_sample(struct import *import, struct bytes object)
{
    enum { TS, TID, CPU, FRAME, WEIGHT, MEMBERS };
    struct bytes values[MEMBERS] = {0};
    find_members(object, (const char *const[]){"ts", "tid", "cpu", "sf", "weight", NULL}, values);
    struct json_sample sample = {json_time_of(&(struct json_value){JSON_STRING, values[TS]}),
                                 .frame = text_hash(values[FRAME])};
    if (sample.ts < 0 || !trace_time_place(import, &sample.ts) || sample.ts < 0)
        return SKIPPED_TIME;
    if (!values[FRAME].data || !bytes_to_int(values[TID], 10, &sample.tid))
        return SKIPPED_VALUE;
    if (!take_whole(&values[CPU], &sample.cpu))
        sample.cpu = NULL_CELL;
    double weight = 1;
    if (values[WEIGHT].data && (!bytes_to_double(values[WEIGHT], &weight) || weight != 1))
        import_count(import, STAT_tracemill_json_sample_weights_skipped);
    add_sample(import, sample);
    return NOT_SKIPPED;
}

void json_scan_samples(struct import *import, struct bytes samples, struct tally *tally)
{
    for (struct bytes item; (item = json_take_item(&samples)).size;) {
        enum skip_cause cause = read_sample(import, item);
        tally_event(tally, cause, item);
        if (cause)
            import_count(import, STAT_tracemill_json_samples_skipped);
    }
}
