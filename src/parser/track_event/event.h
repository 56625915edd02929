/* The merge's part in importing TrackEvents. An event is shared by the files that apply it:
 * event.c, legacy_events.c for Chrome's older phases, and deferred_steps.c for its arguments. */
#pragma once

#include "model/slices.h"
#include "parser/track_event/shape.h"

struct event {
    struct import *import;
    const struct event_store_view *store;
    const struct event_shape *shape;     /* Its name and category are string ids. */
    const struct event_details *details; /* Or NULL. */
    int64_t ts;
    int64_t thread_ts, instructions; /* Or NULL_CELL. */
    const union event_number *flows;

    struct declared_track *track; /* NULL if it is on the own track of its sequence's thread. */
    uint32_t utid, upid;          /* Whose it is, or NO_ID. */
    uint32_t writer_utid;         /* Or NO_ID. An argument keeps it where the track does not. */
};

/* What a row for the event does on a track that siblings share. */
enum track_use { USE_BEGIN, USE_END, USE_INSTANT, USE_UNSHARED };

/* The lane's handlers. Their context is the import. */
void event_foresee(void *import, const struct event_record *record,
                   const struct event_store_view *store);
void event_apply(void *import, const struct event_record *record,
                 const struct event_store_view *store);

/* NO_ID if the event's track cannot be used. */
uint32_t event_track(const struct event *event, enum track_use use);

/* Adds the slice of an event on a known track, with its arguments, thread time and flows. */
void event_add_slice(const struct event *event, enum slice_edge edge, uint32_t track,
                     bool is_on_thread);
void event_add_flows(const struct event *event, const struct slice *slice);

/* For events with a legacy part. The first two are false if the event is faulty. */
bool legacy_event_place(struct event *event);
bool legacy_event_apply(const struct event *event);
NOINLINE void legacy_event_add_flow(const struct event *event, const struct slice *slice);

/* Runs the event's deferred steps and returns all its arguments, in a list that lasts until the
 * next call. `slice` is the one that they are for, or NULL. */
NOINLINE struct arg_list *event_gather_args(const struct event *event, const struct slice *slice);

/* The key of the argument that holds `writer_utid`. */
string_id event_writer_key(struct import *import);

/* An array that both the begin and the end of a slice have is one array. */
slice_args_mender continue_arrays;

/* Gives the event's arguments to a new slice, which may be NULL. */
void event_add_args(const struct event *event, struct slice *slice);
