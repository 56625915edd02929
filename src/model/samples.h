/* The samples of any profiler, in plain values. They fill stack_sample, and by their source also
 * perf_sample ("linux.perf") or cpu_profile_stack_sample ("chrome", "perf_text" and others).
 * Ids are those of rows, or NULL_CELL. */
#pragma once

#include "model/import.h"

/* One run of one profiler. Of the units given for its timebase, the first stays. */
int64_t sample_session_add(struct import *import, string_id source);
void sample_session_set_unit(struct import *import, int64_t session, string_id unit);

/* What was running, and where. Equal contexts share a row. */
int64_t sample_task(struct import *import, int64_t upid, int64_t utid, int64_t async_context);
int64_t sample_execution(struct import *import, int64_t cpu, string_id cpu_mode);

/* The context of a thread in a process, which are added if they are new. */
int64_t sample_thread_task(struct import *import, int64_t pid, int64_t tid);
int64_t sample_task_process(struct import *import, int64_t task);

struct sample {
    int64_t ts;
    string_id source;
    int64_t task, execution, session, callsite;
    string_id unwind_error;
    int32_t process_priority;
    string_id event; /* What was sampled, such as "cycles", if the format names it. */
    uint64_t period; /* How much of that the sample stands for, or 0 if that is unknown. */
};

static inline struct sample sample_new(int64_t ts, string_id source)
{
    return (struct sample){ts, source, NULL_CELL, NULL_CELL, NULL_CELL, NULL_CELL};
}

void sample_add(struct import *import, const struct sample *sample);

/* A counter that was read with the sample that was added last. */
void sample_add_counter(struct import *import, uint32_t track, uint64_t value);

/* Gives a counter track the arguments gathered so far, and its is_timebase. Empties the list. */
struct arg_list;
void sample_describe_track(struct import *import, uint32_t track, bool is_timebase,
                           struct arg_list *args);

/* The track of one of perf's counters. `cpu` may be NULL_CELL. */
uint32_t sample_perf_track(struct import *import, int64_t session, int64_t cpu, string_id name,
                           bool is_timebase);
