/* An event of a Fuchsia trace with its references resolved, on its way from the scan to the merge.
 */
#pragma once

#include "model/model.h"

enum { FUCHSIA_ARGS_MAX = 15 };

/* The format's own numbers. */
enum fuchsia_event_type {
    FUCHSIA_INSTANT,
    FUCHSIA_COUNTER,
    FUCHSIA_BEGIN,
    FUCHSIA_END,
    FUCHSIA_COMPLETE,
    FUCHSIA_ASYNC_BEGIN,
    FUCHSIA_ASYNC_INSTANT,
    FUCHSIA_ASYNC_END,
    FUCHSIA_FLOW_BEGIN,
    FUCHSIA_FLOW_STEP,
    FUCHSIA_FLOW_END,
    FUCHSIA_EVENT_TYPES,
};

struct fuchsia_thread {
    int64_t pid, tid;
};

struct fuchsia_event {
    struct fuchsia_thread thread;
    string_id category, name;
    uint64_t
        word; /* A complete event's duration, or the id of a counter, an operation or a flow. */
    size_t arg_count;
    struct arg
        args[FUCHSIA_ARGS_MAX]; /* Only arg_count are stored. A counter's are all ARG_REAL. */
};

/* One thread's change of state. A context switch is two. */
enum fuchsia_change_type {
    FUCHSIA_LEAVES_CPU = FUCHSIA_EVENT_TYPES,
    FUCHSIA_ENTERS_CPU,
    FUCHSIA_WAKES
};

struct fuchsia_change {
    int64_t tid;
    int64_t waker_tid; /* Or NULL_CELL. */
    uint32_t cpu, outgoing_state;
    int32_t priority;
    bool may_be_idle; /* It is the idle thread unless it has a process. */
};

/* The record's tag is one of the two kinds of type. */
void fuchsia_apply_event(struct import *import, int64_t ts, enum fuchsia_event_type type,
                         const struct fuchsia_event *event);
void fuchsia_apply_change(struct import *import, int64_t ts, enum fuchsia_change_type type,
                          const struct fuchsia_change *change);

/* The scheduler's records leave out the process, which the thread's own record gives. */
void fuchsia_set_process(struct import *import, struct fuchsia_thread thread);
