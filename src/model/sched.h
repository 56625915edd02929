/* Fills `sched`, and follows Linux's scheduler from switch to switch on each CPU.
 * CPU numbers must be below CPU_COUNT_MAX. */
#pragma once

#include "model/task_state.h"

struct sched_task {
    uint32_t tid;
    int32_t priority;
    string_id name;
};

struct sched_switch {
    struct sched_task prev, next;
    int64_t prev_state; /* The kernel's bits. */
    uint32_t args_memo; /* 0 at first. A caller that meets the same switch again may keep it. */
};

/* Adds the rows of `ftrace_event`, `sched` and `thread_state`, and names both threads. */
void sched_switch(struct import *import, int64_t ts, uint32_t cpu, struct sched_switch *change);

/* Names the woken thread and makes it runnable. */
void sched_waking(struct import *import, int64_t ts, uint32_t waker_utid, uint32_t tid,
                  string_id name);

/* The compact encoding leaves out what the CPU's last switch tells: the waker, and `prev`,
 * which is filled in.
 * With `row_only`, the event gets its `ftrace_event` row but starts no slice or state. */
struct compact_waking {
    struct sched_task woken;
    uint16_t target_cpu, common_flags;
    uint32_t args_memo; /* 0 at first. */
};

void sched_compact_switch(struct import *import, int64_t ts, uint32_t cpu,
                          struct sched_switch *change, bool row_only);
void sched_compact_waking(struct import *import, int64_t ts, uint32_t cpu,
                          struct compact_waking *waking, bool row_only);

/* Rows of `sched` alone, for kernels whose events do not pair up as Linux's do. */
struct sched_slice {
    int64_t id, ts;
    uint32_t ucpu;
    struct sched_row *row;
};

struct sched_slice sched_slice_open(struct import *import, int64_t ts, uint32_t cpu, uint32_t utid,
                                    int32_t priority);

/* It may be called again, to correct the state. */
void sched_slice_close(struct import *import, const struct sched_slice *slice, int64_t ts,
                       task_state end_state);
