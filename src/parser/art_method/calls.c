/* The events of a method trace, on their way through the sorter and as slices. */
#include "generated/tables/art_method.h"
#include "model/slices.h"
#include "model/threads.h"
#include "model/tracks.h"
#include "parser/art_method/method_trace.h"
#include "parser/text.h"
#include "parser/trace_time.h"
#include "storage/arg_sets.h"

struct call_event {
    struct traced_thread *thread;
    const struct traced_method *method; /* NULL for an exit. */
    int64_t cpu_time;
};

IMPORT_STATE(trace_of, struct method_trace)

static const char *describe_track(const struct database *db, const struct dimension_values *values)
{
    (void)db, (void)values;
    return "The calls of Java and Kotlin methods in one thread, from a method trace.";
}

static const struct track_kind calls_kind = {
    "art_method_tracing", TRACK_OF_SLICES, {{"utid"}}, .describe = describe_track};

static void enter(struct method_trace *trace, const struct call_event *event, int64_t ts,
                  uint32_t track)
{
    struct import *import = trace->import;
    const struct traced_method *method = event->method;
    if (!method->name)
        import_count(import, STAT_tracemill_art_methods_unnamed);
    struct slice *slice = slice_begin(import, ts, track, NULL_STRING, method->name);
    VEC_PUSH(&event->thread->calls, (struct open_call){slice_id(slice), event->cpu_time});
    if (method->path)
        args_put(&trace->args, trace->path_key, trace->path_key, ARG_STRING, method->path);
    if (method->name && method->line != NULL_CELL)
        args_put(&trace->args, trace->line_key, trace->line_key, ARG_INT, method->line);
    slice_add_args(import, slice, &trace->args);
}

static void put_cpu_time(struct database *db, const struct traced_thread *thread,
                         struct open_call call)
{
    if (call.slice_id != NULL_CELL && call.cpu_time != NULL_CELL)
        art_method_cpu_time_row_put(
            db, (struct art_method_cpu_time_row){call.slice_id, call.cpu_time,
                                                 time_since(thread->cpu_time, call.cpu_time)});
}

static void leave(struct import *import, struct traced_thread *thread, int64_t ts, uint32_t track)
{
    if (!thread->calls.count) {
        import_count(import, STAT_tracemill_art_exits_unmatched);
        return;
    }
    const struct open_call call = thread->calls.items[--thread->calls.count];
    /* One that was too deep for a slice must not end its caller's. */
    if (call.slice_id != NULL_CELL)
        slice_end(import, ts, track, NULL_STRING, NULL_STRING);
    put_cpu_time(import->db, thread, call);
}

/* They get the CPU time up to their thread's last event. */
static void finish_open_calls(struct import *import)
{
    const struct map *threads = &trace_of(import)->threads;
    MAP_FOR_EACH (entry, threads) {
        const struct traced_thread *thread = map_find_object(threads, entry->key);
        VEC_FOR_EACH (call, &thread->calls)
            put_cpu_time(import->db, thread, *call);
    }
}

static void apply_event(void *context, const struct event_record *record,
                        const struct event_store_view *store)
{
    struct method_trace *trace = context;
    struct import *import = trace->import;
    const struct call_event *event = event_store_body(store, record->ref);
    const uint32_t utid = thread_get(import, event->thread->tid);
    if (!event->thread->has_row)
        thread_set_name_with_process(import, utid, event->thread->name, THREAD_NAME_OTHER);
    event->thread->has_row = true;
    event->thread->cpu_time = event->cpu_time;
    const uint32_t track = track_get(import, &calls_kind, DIMENSIONS(utid));
    if (event->method)
        enter(trace, event, record->ts, track);
    else
        leave(import, event->thread, record->ts, track);
}

struct method_trace *method_trace_new(struct import *import, struct bytes file)
{
    struct method_trace *trace = trace_of(import);
    trace->import = import;
    trace->file = file;
    trace->lane = sorter_add_lane(import->sorter, (struct lane_spec){apply_event, trace});
    trace->path_key = intern_c(import->db, "pathname");
    trace->line_key = intern_c(import->db, "line_number");
    trace->args = args_new(import->db);
    import_on(import, HOOK_MERGED, finish_open_calls);
    return trace;
}

void method_trace_start_at(struct method_trace *trace, struct bytes header, uint64_t start,
                           int64_t unit_ns)
{
    if (__builtin_mul_overflow(start, unit_ns, &trace->start)) {
        import_count_corrupt(trace->import, trace->import->stats, header);
        trace->start = 0;
    }
    trace_time_choose(trace->import, CLOCK_KEY_MONOTONIC);
}

struct traced_method *method_trace_method(struct method_trace *trace, uint64_t id)
{
    return map_object(&trace->methods, id, sizeof(struct traced_method));
}

struct traced_thread *method_trace_thread(struct method_trace *trace, uint32_t tid)
{
    struct traced_thread *thread = map_object(&trace->threads, tid, sizeof *thread);
    thread->tid = tid;
    return thread;
}

void method_trace_add(struct method_trace *trace, const struct method_event *event)
{
    if (event->action == METHOD_ACTION_MASK) {
        import_count(trace->import, STAT_tracemill_art_events_unreadable);
        return;
    }
    const struct call_event body = {
        event->thread,
        event->action == METHOD_ENTERS ? method_trace_method(trace, event->method_id) : NULL,
        event->cpu_time};
    struct event_store *store = trace->import->store;
    event_store_emit_body(store, trace->lane, time_add(trace->start, event->time), 0, &body,
                          sizeof body);
}

void method_trace_cut_off(const struct method_trace *trace, const void *at)
{
    mark_truncated(trace->import, trace->import->stats, at);
}

void method_trace_corrupt(const struct method_trace *trace, const void *at)
{
    import_count_corrupt(trace->import, trace->import->stats,
                         bytes_after(trace->file, (size_t)((const char *)at - trace->file.data)));
}
