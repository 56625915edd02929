/* Fills `sched`. For Linux's scheduler, the merge says which threads an event is about, and a
 * follower builds the rows of that table and of thread_state.h. CPU numbers must be below
 * CPU_COUNT_MAX. */
#pragma once

#include "model/thread_state.h"

struct switched_threads {
    uint32_t prev_utid, next_utid;
    int32_t next_priority;
    task_state prev_state;
    bool ends_slice; /* That of the CPU's last switch, which there must be. */
};

/* The idle thread gets rows in `sched`, but none in `thread_state`. */
void sched_note_switch(struct import *import, int64_t ts, uint32_t cpu,
                       struct switched_threads threads);
void sched_note_waking(struct import *import, int64_t ts, uint32_t utid, uint32_t waker_utid,
                       enum irq_context irq_context);
void sched_note_spawn(struct import *import, int64_t ts, uint32_t utid, uint32_t parent_utid);

/* Says why the thread last blocked. It has no effect once the thread has run again. */
void sched_note_reason(struct import *import, uint32_t utid, bool io_wait, string_id function);

/* Rows of `sched` alone, for kernels whose events do not pair up as Linux's do. */
struct sched_slice {
    int64_t id, since_origin;
    uint32_t ucpu;
    struct sched_row *row;
};

struct sched_slice sched_slice_open(struct import *import, int64_t ts, uint32_t cpu, uint32_t utid,
                                    int32_t priority);

/* It may be called again, to correct the state. */
void sched_slice_close(struct import *import, const struct sched_slice *slice, int64_t ts,
                       task_state end_state);

/* For thread_state.c: waits for the notes, and lends the import's states until the next one. */
struct thread_states *thread_states_now(struct import *import);

/* For each import. */
void sched_rows_finish(struct import *import);
