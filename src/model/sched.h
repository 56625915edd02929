/* Follows Linux's scheduler from switch to switch on each CPU, to tell which threads its events are
 * about. CPU numbers must be below CPU_COUNT_MAX.
 *
 * A caller zeroes a switch or waking, fills in the event's fields, and then leaves it alone to the
 * end of the conversion. It may pass the same one for each event with those fields. */
#pragma once

#include "model/ftrace_rows.h"
#include "model/sched_rows.h"

struct sched_task {
    uint32_t tid;
    int32_t priority;
    string_id name;
};

struct sched_switch {
    struct ftrace_fields fields;
    const struct sched_words *words;
    struct sched_switch
        *as_last_seen; /* Of a compact one: itself, or a copy with another `prev`. */
    struct sched_task prev, next;
    int64_t prev_state; /* The kernel's bits. */
};

/* Adds the rows of `ftrace_event`, `sched` and `thread_state`, and names both threads. */
void sched_switch(struct import *import, int64_t ts, uint32_t cpu, struct sched_switch *change);

/* Names the woken thread and makes it runnable. */
void sched_waking(struct import *import, int64_t ts, uint32_t waker_utid, uint32_t tid,
                  string_id name);

/* The compact encoding leaves out what the CPU's last switch tells: the waker, and `prev`.
 * With `row_only`, the event gets its `ftrace_event` row but starts no slice or state. */
struct compact_waking {
    struct ftrace_fields fields;
    const struct sched_words *words;
    struct sched_task woken;
    uint16_t target_cpu, common_flags;
};

void sched_compact_switch(struct import *import, int64_t ts, uint32_t cpu,
                          struct sched_switch *change, bool row_only);
void sched_compact_waking(struct import *import, int64_t ts, uint32_t cpu,
                          struct compact_waking *waking, bool row_only);
