/* Merges the runs of all stores into one stream in time order. It never drops a late event.
 *
 * Events travel in lanes. Among equal timestamps in different lanes, the lane of the previous event
 * goes on, and otherwise the lane that was added first goes first. That is Perfetto's order, which
 * decides some rows. */
#pragma once

#include "base/helpers.h"
#include "sorter/clocks.h"
#include "sorter/event_store.h"

/* The order of equal timestamps within a lane. */
enum lane_ties {
    TIES_BY_TASK, /* By task, then as emitted. The tag is free. */
    TIES_BY_TAG,  /* By tag first. For lanes whose tasks interleave in the file. */
};

/* The clock of the times that a file's lanes are given. They are turned into trace time as a run is
 * closed. Key 0 leaves them as they are. */
struct lane_clock {
    const struct clock_graph *graph;
    clock_key key;
};

struct lane_spec {
    void (*apply)(void *context, const struct event_record *event,
                  const struct event_store_view *store);
    void *context;
    enum lane_ties ties;
    bool refs_are_values; /* Tells the merge what to prefetch. */
    /* Optional: called shortly before `apply` for most events whose body or value is new, to
     * prefetch what that refers to. */
    void (*foresee)(void *context, const struct event_record *event,
                    const struct event_store_view *store);
    bool is_timeless; /* Its events are all at 0, only to come first. */
};

struct sorter {
    VEC(struct lane_spec) lanes;
    VEC(const struct lane_clock *) lane_clocks; /* NULL for a lane that is given trace time. */
    struct lane_clock *clock_of_new_lanes;
    VEC(struct run) runs;
    VEC(int64_t) samples;
    uint64_t event_count;
};

/* Lanes are added before the workers start. Returns the lane's number. */
uint32_t sorter_add_lane(struct sorter *sorter, struct lane_spec spec);

enum lane_ties sorter_lane_ties(const struct sorter *sorter, uint32_t lane);

/* Takes a finished store: its parts, which must last until the merge ends, and its index. */
void sorter_add_store(struct sorter *sorter, char *const parts[EVENT_STORE_PARTS],
                      const struct event_store_index *index);

/* The time of the last event in the lanes before that one, or 0. `more` is not added yet. */
int64_t sorter_latest_before(const struct sorter *sorter, const struct event_store_index *more,
                             uint32_t lane);

/* Applies every event. `progress` is told now and then how many are done. */
void sorter_merge(struct sorter *sorter, struct helpers *helpers,
                  void (*progress)(void *context, uint64_t done), void *context);
