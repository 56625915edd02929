#include "parser/gecko/events.h"

#include "model/samples.h"
#include "model/slices.h"
#include "model/threads.h"
#include "model/tracks.h"
#include "parser/gecko/table.h"
#include "parser/json_args.h"
#include "parser/json_file.h"

#include <math.h>

/* The first four are the phases of markers. */
enum event_type { INSTANT, INTERVAL, INTERVAL_START, INTERVAL_END, SAMPLE };

struct gecko_sample {
    struct gecko_thread *thread;
    int64_t callsite;
    uint64_t weight;
    string_id weight_type;
};

struct gecko_marker {
    struct gecko_thread *thread;
    string_id name, category;
    int64_t dur;
    struct bytes payload;
};

struct merge {
    struct import *import;
    string_id source;
    struct map started_processes;
    struct arg_list args;
    struct walker walker;
};

static const struct track_kind marker_kind = {
    "firefox_marker",
    TRACK_OF_SLICES,
    {{"utid"},
     {"firefox_marker_category", DIMENSION_TEXT},
     {"firefox_marker_name", DIMENSION_TEXT}},
};

static uint32_t utid_of(struct merge *merge, struct gecko_thread *thread, int64_t ts)
{
    if (thread->has_utid)
        return thread->utid;
    struct import *import = merge->import;
    const struct gecko_id pid = thread->pid, tid = thread->tid;
    if (pid.reuse && !(*map_slot(&merge->started_processes, key_mix(pid.reuse, pid.number)))++)
        process_start(import, ts, pid.number, NULL_STRING, THREAD_NAME_OTHER);
    if (tid.reuse && !(pid.reuse && tid.number == pid.number))
        thread_start(import, ts, tid.number);
    thread->utid = thread_get_in_process(import, tid.number, pid.number);
    thread->has_utid = true;
    thread_set_name(import, thread->utid, thread->name, THREAD_NAME_OTHER);
    return thread->utid;
}

static void apply_sample(struct merge *merge, int64_t ts, const struct gecko_sample *event)
{
    struct sample sample = sample_new(ts, merge->source);
    sample.task =
        sample_task(merge->import, NULL_CELL, utid_of(merge, event->thread, ts), NULL_CELL);
    sample.callsite = event->callsite;
    sample.event = event->weight_type;
    sample.period = event->weight;
    sample_add(merge->import, &sample);
}

static void add_payload(struct merge *merge, struct slice *slice, struct bytes payload)
{
    if (!slice || !payload.size)
        return;
    walker_start_row(&merge->walker);
    walker_enter(&merge->walker, BYTES("data"));
    json_args_walk(&merge->walker, payload);
    slice_add_args(merge->import, slice, &merge->args);
    stats_add(merge->import->stats, STAT_tracemill_json_too_deep, merge->walker.too_deep);
    merge->walker.too_deep = 0;
}

static void apply_marker(struct merge *merge, int64_t ts, enum event_type phase,
                         const struct gecko_marker *marker)
{
    struct import *import = merge->import;
    const string_id name = marker->name, category = marker->category;
    const uint32_t track = track_get_named(
        import, &marker_kind, DIMENSIONS(utid_of(merge, marker->thread, ts), category, name), name);
    struct slice *slice = NULL;
    if (phase == INTERVAL_START)
        slice = slice_begin(import, ts, track, category, name);
    else if (phase == INTERVAL_END)
        slice = slice_end(import, ts, track, category, name);
    else
        slice = slice_complete(import, ts, marker->dur, track, category, name);
    add_payload(merge, slice, marker->payload);
}

static void apply_event(void *merge, const struct event_record *record,
                        const struct event_store_view *store)
{
    if (record->tag == SAMPLE)
        apply_sample(merge, record->ts, event_store_body(store, record->ref));
    else
        apply_marker(merge, record->ts, record->tag, event_store_body(store, record->ref));
}

uint32_t gecko_add_lane(struct import *import)
{
    struct merge *merge = pool_alloc(sizeof *merge);
    *merge = (struct merge){import, intern_c(import->db, "gecko"), .args = args_new(import->db),
                            .walker.args = &merge->args};
    return sorter_add_lane(import->sorter, (struct lane_spec){apply_event, merge});
}

static void emit(const struct gecko_scope *scope, int64_t ts, enum event_type type,
                 const void *event, size_t size)
{
    event_store_emit_body(scope->import->store, scope->lane, ts, type, event, size);
}

/* Perfetto rounds a number's fraction before it adds the whole part, which can move a time by a
 * nanosecond. So does this, so that both agree. */
static double number_or_nan(const struct gecko_cell *cell)
{
    struct bytes text = cell->text;
    int64_t whole = 0, fraction = 0;
    if (!cell->is_number)
        return NAN;
    if (!take_whole(&text, &whole) || !take_char(&text, '.'))
        return cell->number.real;
    const double unit = pow(10, (double)text.size);
    return take_whole(&text, &fraction) && !text.size ? (double)whole + (double)fraction / unit
                                                      : cell->number.real;
}

/* Rounded as Perfetto rounds. NULL_CELL if it is no time. */
static int64_t ns_of(double ms)
{
    return fabs(ms) < 4e12 ? (int64_t)(ms * 1000 * 1000) : NULL_CELL;
}

struct weighing {
    string_id type; /* None if a weight is a number of samples. */
    double factor;
};

static struct weighing weighing_of(struct import *import, struct bytes samples)
{
    const struct bytes type = json_file_member(samples, "weightType");
    if (bytes_start_with(type, BYTES("\"tracing-ms\"")))
        return (struct weighing){intern_c(import->db, "time"), 1e6};
    const bool is_size = bytes_start_with(type, BYTES("\"bytes\""));
    return (struct weighing){is_size ? intern_c(import->db, "bytes") : NULL_STRING, 1};
}

static uint64_t weight_of(struct import *import, const struct gecko_cell *cell, double factor)
{
    const double weight = round((cell->text.size ? number_or_nan(cell) : 1) * factor);
    if (weight >= 0 && weight < 0x1p62)
        return (uint64_t)weight;
    import_count(import, STAT_tracemill_gecko_weights_skipped);
    return 0;
}

void gecko_read_samples(const struct gecko_scope *scope, struct bytes samples)
{
    enum { STACK, TIME, TIME_DELTA, WEIGHT };
    struct import *import = scope->import;
    struct gecko_table table = gecko_table_open(
        import, samples, (const char *const[]){"stack", "time", "timeDeltas", "weight", NULL});
    const struct weighing weighing = weighing_of(import, samples);
    if (samples.size && !table.has[STACK])
        import_count(import, STAT_tracemill_gecko_events_skipped);
    for (double ms = 0; gecko_table_next(&table);) {
        ms = table.has[TIME] ? number_or_nan(&table.row[TIME])
                             : ms + number_or_nan(&table.row[TIME_DELTA]);
        const int64_t ts = ns_of(scope->start_ms + ms);
        const int64_t stack = gecko_index(&table.row[STACK], scope->stacks->count);
        const struct gecko_sample sample = {
            scope->thread, stack == NULL_CELL ? NULL_CELL : scope->stacks->items[stack],
            weight_of(import, &table.row[WEIGHT], weighing.factor), weighing.type};
        if (!table.row[STACK].text.size)
            import_count(import, STAT_tracemill_gecko_samples_without_stack);
        else if (ts == NULL_CELL || sample.callsite == NULL_CELL)
            import_count(import, STAT_tracemill_gecko_events_skipped);
        else
            emit(scope, ts, SAMPLE, &sample, sizeof sample);
    }
}

enum { NAME, START, END, PHASE, CATEGORY, PAYLOAD };

static bool emit_marker(const struct gecko_scope *scope, const struct gecko_cell *row,
                        struct buffer *space)
{
    const int64_t phase = gecko_index(&row[PHASE], SAMPLE),
                  name = gecko_index(&row[NAME], scope->strings->count),
                  category = gecko_index(&row[CATEGORY], scope->categories->count);
    const double start = number_or_nan(&row[START]), end = number_or_nan(&row[END]);
    const int64_t ts = ns_of(scope->start_ms + (phase == INTERVAL_END ? end : start));
    const int64_t dur = phase == INTERVAL ? ns_of(end - start) : 0;
    if (phase == NULL_CELL || name == NULL_CELL || ts == NULL_CELL || dur == NULL_CELL)
        return false;
    const struct bytes payload = row[PAYLOAD].text;
    const bool has_members =
        bytes_start_with(payload, BYTES("{")) || bytes_start_with(payload, BYTES("["));
    const struct gecko_marker marker = {
        scope->thread,
        intern(scope->import->db, json_string(scope->strings->items[name], space)),
        category == NULL_CELL ? NULL_STRING : scope->categories->items[category],
        MAX(dur, 0),
        has_members ? payload : NO_BYTES,
    };
    emit(scope, ts, (enum event_type)phase, &marker, sizeof marker);
    return true;
}

void gecko_read_markers(const struct gecko_scope *scope, struct bytes markers)
{
    static const char *const columns[] = {"name",     "startTime", "endTime", "phase",
                                          "category", "data",      NULL};
    struct gecko_table table = gecko_table_open(scope->import, markers, columns);
    struct buffer space = {0};
    while (gecko_table_next(&table)) {
        if (!table.has[PHASE])
            import_count(scope->import, STAT_tracemill_gecko_old_markers_skipped);
        else if (!emit_marker(scope, table.row, &space))
            import_count(scope->import, STAT_tracemill_gecko_events_skipped);
    }
    VEC_FREE(&space);
}
