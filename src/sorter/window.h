/* The events of all runs in one stretch of time, in the order of the merge. Windows do not depend
 * on each other, so helpers sort them while the coordinator applies an earlier one. */
#pragma once

#include "base/helpers.h"
#include "sorter/sorter.h"

/* Runs are numbered by lane, and within it in the order that settles ties. */
struct run {
    struct lane_spec spec;
    const struct event_store_view *store;
    const char *heap; /* What its refs point into. */
    uint32_t lane;
    uint64_t rank;
    const struct event_record *records;
    size_t count;
    int64_t first_ts, last_ts;
};

struct ordered_event {
    struct event_record record;
    const struct run *run;
    const void *target; /* Its body or value. */
};

/* A window's `events` can be read this far beyond their end. */
enum { WINDOW_SLACK = 64 };

struct window {
    struct job job;
    const struct run *runs;
    size_t run_count;
    VEC(uint32_t) active; /* The runs that may have events in it. */
    int64_t first_ts, last_ts;

    VEC(struct ordered_event) events;
    VEC(uint32_t) fresh; /* The places of the events that their lane should foresee. */
    size_t leading_ties; /* The events before the first time that one lane has alone. */

    VEC(uint32_t) close; /* The places of those whose coarse time is that of the one before. */
    VEC(struct ordered_event) space;
};

/* `bound` is at least the number of its events. */
void window_submit(struct window *window, size_t bound, struct helpers *helpers);

/* Waits for it, and settles the ties at its start, which depend on the lane of the event before. */
void window_wait(struct window *window, uint32_t lane_before, struct helpers *helpers);

void window_free(struct window *window);
