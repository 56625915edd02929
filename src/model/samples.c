#include "model/samples.h"

#include "generated/tables/samples.h"
#include "model/bounds.h"
#include "model/counters.h"
#include "model/frames.h"
#include "model/machine.h"
#include "model/threads.h"
#include "storage/arg_sets.h"

struct samples {
    struct map tasks, executions; /* Row ids + 1. */
    struct sample last;
    enum sample_family last_family;
};

DATABASE_STATE(samples_of, struct samples)

int64_t sample_session_add(struct import *import, string_id source)
{
    sample_session_row_add(import->db)->source = source;
    return sample_session_row_count(import->db) - 1;
}

void sample_session_set_unit(struct import *import, int64_t session, string_id unit)
{
    struct sample_session_row *row = sample_session_row_at(import->db, session);
    if (row->timebase_unit == NULL_STRING)
        row->timebase_unit = unit;
}

int64_t sample_task(struct import *import, int64_t upid, int64_t utid, int64_t async_context)
{
    uint64_t *known =
        map_slot(&samples_of(import)->tasks, key_mix(key_mix(upid, utid), async_context));
    if (!*known) {
        *sample_task_row_add(import->db) =
            (struct sample_task_row){.upid = upid, .utid = utid, .async_context_id = async_context};
        *known = sample_task_row_count(import->db);
    }
    return (int64_t)*known - 1;
}

int64_t sample_thread_task(struct import *import, int64_t pid, int64_t tid)
{
    uint32_t utid = thread_get_in_process(import, tid, pid);
    return sample_task(import, process_get(import, pid), utid, NULL_CELL);
}

int64_t sample_task_process(struct import *import, int64_t task)
{
    return task == NULL_CELL ? NULL_CELL : sample_task_row_at(import->db, task)->upid;
}

int64_t sample_execution(struct import *import, int64_t cpu, string_id cpu_mode)
{
    if (cpu != NULL_CELL && !cpu_get(import, cpu)) {
        import_count(import, STAT_tracemill_sample_cpu_out_of_range);
        cpu = NULL_CELL;
    }
    const int64_t ucpu = cpu == NULL_CELL ? NULL_CELL : ucpu_of(import, (uint32_t)cpu);
    uint64_t *known = map_slot(&samples_of(import)->executions, key_mix(ucpu, cpu_mode));
    if (!*known) {
        *sample_execution_row_add(import->db) =
            (struct sample_execution_row){.ucpu = ucpu, .cpu_mode = cpu_mode};
        *known = sample_execution_row_count(import->db);
    }
    return (int64_t)*known - 1;
}

static enum sample_family family_of(struct bytes source)
{
    static const char *const cpu_profilers[] = {"chrome", "legacy_v8", "gecko", "simpleperf",
                                                "perf_text"};
    for (size_t i = 0; i < COUNT_OF(cpu_profilers); i++)
        if (bytes_equal(source, bytes_of(cpu_profilers[i])))
            return SAMPLE_CPU_PROFILE;
    return bytes_equal(source, BYTES("linux.perf")) ? SAMPLE_PERF : SAMPLE_OTHER;
}

static void mark_contexts(struct database *db, const struct sample *sample)
{
    if (sample->session != NULL_CELL)
        sample_session_row_at(db, sample->session)->has_stack = true;
    if (sample->execution != NULL_CELL)
        sample_execution_row_at(db, sample->execution)->has_stack = true;
    if (sample->task == NULL_CELL)
        return;
    struct sample_task_row *task = sample_task_row_at(db, sample->task);
    task->has_stack = true;
    for (int64_t id = task->async_context_id; id != NULL_CELL;) {
        struct sample_async_row *async = sample_async_row_at(db, id);
        id = async->has_stack == true ? NULL_CELL : async->parent_id;
        async->has_stack = true;
    }
}

void sample_add(struct import *import, const struct sample *sample)
{
    struct samples *samples = samples_of(import);
    if (sample->source != samples->last.source)
        samples->last_family = family_of(text_of(import->db, sample->source));
    samples->last = *sample;
    *sample_row_add(import->db) = (struct sample_row){
        .ts = sample->ts,
        .family = samples->last_family,
        .source = sample->source,
        .task_context_id = sample->task,
        .callsite_id = sample->callsite,
        .execution_context_id = sample->execution,
        .session_id = sample->session,
        .event = sample->event,
        .period =
            sample->period && sample->period <= INT64_MAX ? (int64_t)sample->period : NULL_CELL,
        .unwind_error = sample->unwind_error,
        .process_priority = sample->process_priority ? sample->process_priority : NULL_CELL,
    };
    bounds_cover(import, sample->ts);
    if (sample->callsite != NULL_CELL) {
        mark_contexts(import->db, sample);
        stack_use_note(import, sample_task_process(import, sample->task), sample->callsite);
    }
}

void sample_add_counter(struct import *import, uint32_t track, uint64_t value)
{
    const struct sample *sample = &samples_of(import)->last;
    counter_add(import, sample->ts, track, (double)value);
    if (sample->callsite != NULL_CELL)
        *sample_counter_row_add(import->db) = (struct sample_counter_row){
            .stack_sample_id = sample_row_count(import->db) - 1,
            .track_id = track,
            .value = (double)value,
        };
}

void sample_describe_track(struct import *import, uint32_t track, bool is_timebase,
                           struct arg_list *args)
{
    args_add(args, "is_timebase", ARG_BOOL, is_timebase);
    track_set_args(import, track, args);
}

uint32_t sample_perf_track(struct import *import, int64_t session, int64_t cpu, string_id name,
                           bool is_timebase)
{
    static const struct track_kind of_cpu = {
        "perf_cpu_counter",
        TRACK_OF_COUNTERS,
        {{"cpu"}, {"perf_session_id"}, {"name", DIMENSION_TEXT}},
    };
    static const struct track_kind of_all = {
        "perf_global_counter",
        TRACK_OF_COUNTERS,
        {{"perf_session_id"}, {"name", DIMENSION_TEXT}},
    };
    const uint32_t track =
        cpu == NULL_CELL ? track_get_named(import, &of_all, DIMENSIONS(session, name), name)
                         : track_get_named(import, &of_cpu, DIMENSIONS(cpu, session, name), name);
    if (track_needs_details(import, track)) {
        struct arg_list args = args_new(import->db);
        sample_describe_track(import, track, is_timebase, &args);
        VEC_FREE(&args);
    }
    return track;
}
