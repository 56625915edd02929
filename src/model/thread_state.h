/* Fills `thread_state` and `spurious_sched_wakeup`. Each thread has one open row, its latest. */
#pragma once

#include "model/bounds.h"
#include "model/task_state.h"

#define STATE_WITHOUT_CPU UINT32_MAX

/* Whether a wake-up came from an interrupt handler. */
enum irq_context { IRQ_CONTEXT_UNKNOWN, IRQ_CONTEXT_NO, IRQ_CONTEXT_YES };

/* One import's. They belong to the follower of sched_rows.h. */
struct thread_states {
    struct database *db;
    const int64_t *origin_ts;
    uint32_t idle_utid;
    VEC(struct thread_rows) threads; /* By utid. */
    struct time_span woken;          /* Since the origin. */
};

struct thread_states thread_states_new(const struct import *import);

/* What that follower makes of Linux's events. Each `time` counts from the origin. */
void thread_states_switch(struct thread_states *states, int64_t time, uint32_t ucpu,
                          uint32_t prev_utid, task_state prev_state, uint32_t next_utid);
void thread_states_wake(struct thread_states *states, int64_t time, uint32_t utid,
                        uint32_t waker_utid, enum irq_context irq_context);
void thread_states_spawn(struct thread_states *states, int64_t time, uint32_t utid,
                         uint32_t parent_utid);
void thread_states_explain(struct thread_states *states, uint32_t utid, bool io_wait,
                           string_id function);

/* For other kernels, which report each state outright. */
struct thread_state_mark {
    int64_t id, ts;   /* id is NULL_CELL if the thread has no row. */
    task_state state; /* Then TASK_UNKNOWN. */
};

struct thread_state_mark thread_state_latest(struct import *import, uint32_t utid);

/* Ends the open row and opens another. */
void thread_state_enter(struct import *import, int64_t ts, uint32_t utid, task_state state,
                        uint32_t cpu);

/* Both change the open row, if there is one. waker_id may be NULL_CELL. */
void thread_state_correct(struct import *import, uint32_t utid, task_state state);
void thread_state_set_waker(struct import *import, uint32_t utid, uint32_t waker_utid,
                            int64_t waker_id);

/* A finished row, apart from the thread's others. io_wait may be NULL_CELL. */
void thread_state_add_whole(struct import *import, int64_t ts, int64_t dur, uint32_t utid,
                            task_state state, int64_t io_wait, string_id function);
