/* Slices: intervals that nest on a track. Each track has a stack of those that may still get a
 * child, which gives a new slice its depth and parent.
 *
 * A call that begins, ends or finds a slice returns it, or NULL if it was dropped or is missing.
 * The pointer lasts until the next such call. Until then the slice, even one that just ended, can
 * be given to the slice_add_* and slice_set_* calls, all of which accept NULL:
 *
 *     slice_add_packed(import, slice_end(import, ts, track, NULL_STRING, NULL_STRING), args);
 *
 * All the arguments that a slice was given become one set soon after it closes, or at the end.
 *
 * Plentiful events use the slice_note calls instead. Those return nothing, so a follower does their
 * work beside the merge. The two kinds can be mixed, but a call that returns a slice waits for the
 * notes before it, and a note ends the life of that pointer. */
#pragma once

#include "model/model.h"
#include "model/packed.h"

enum { SLICE_DEPTH_MAX = 512, UNFINISHED = -1 };

/* Read-only outside the model. Its arguments so far are in `packed` or in `args`, never both. */
struct slice {
    int64_t id, ts;
    int64_t dur; /* UNFINISHED while it is open. */
    struct slice_row *row;
    string_id category, name;
    int64_t thread_ts, thread_instruction_count; /* At its begin, or NULL_CELL. */
    struct packed_args *packed, *more_packed;    /* As from its begin and its end. */
    struct spelled_args args;
    bool has_mendable_args;
};

static inline bool slice_has_args(const struct slice *slice)
{
    return (uintptr_t)slice->packed | slice->args.count;
}

struct slice *slice_begin(struct import *import, int64_t ts, uint32_t track, string_id category,
                          string_id name);

/* Ends the innermost open slice with that category and name. NULL_STRING matches any. */
struct slice *slice_end(struct import *import, int64_t ts, uint32_t track, string_id category,
                        string_id name);

/* One with a negative duration, or that straddles the end of another, is dropped and counted. */
struct slice *slice_complete(struct import *import, int64_t ts, int64_t dur, uint32_t track,
                             string_id category, string_id name);

static inline struct slice *slice_instant(struct import *import, int64_t ts, uint32_t track,
                                          string_id category, string_id name)
{
    return slice_complete(import, ts, 0, track, category, name);
}

/* For a caller that can put a straddling slice elsewhere: that sets *straddles and is not counted.
 */
struct slice *slice_try_complete(struct import *import, int64_t ts, int64_t dur, uint32_t track,
                                 string_id category, string_id name, bool *straddles);

/* The slice that slice_end() would end; and the innermost slice, which if closed takes no
 * arguments. */
struct slice *slice_find_open(struct import *import, uint32_t track, string_id category,
                              string_id name);
struct slice *slice_top(struct import *import, uint32_t track);

static inline int64_t slice_id(const struct slice *slice)
{
    return slice ? slice->id : NULL_CELL;
}

/* The list, from args_new(), is emptied. If a key repeats, the last one wins. */
void slice_add_args(struct import *import, struct slice *slice, struct arg_list *args);
void slice_add_packed(struct import *import, struct slice *slice, struct packed_args *packed);

/* Among those that are not packed. */
bool slice_has_key(const struct database *db, const struct slice *slice, string_id key);

void slice_set_name(struct import *import, struct slice *slice, string_id name);

/* The thread's CPU time and instruction count at the begin, and what the slice took of each.
 * NULL_CELL leaves a column as it is. */
void slice_set_thread_start(struct import *import, struct slice *slice, int64_t thread_ts,
                            int64_t instructions);
void slice_set_thread_usage(struct import *import, struct slice *slice, int64_t thread_dur,
                            int64_t instructions);

enum slice_edge {
    SLICE_BEGIN,
    SLICE_END,
    SLICE_INSTANT,
    SLICE_BEGIN_UNNESTABLE, /* One that comes while another is open is only counted, in its args. */
    SLICE_EDGES
};

struct slice_event {
    enum slice_edge edge;
    int64_t ts;
    uint32_t track;
    string_id category, name;
};

/* `args` may be NULL, and `thread_ts`, the thread's CPU time at this edge, NULL_CELL. */
void slice_note_with(struct import *import, struct slice_event event, struct packed_args *args,
                     int64_t thread_ts);

static inline void slice_note(struct import *import, struct slice_event event)
{
    slice_note_with(import, event, NULL, NULL_CELL);
}

/* These come right after that, and are about its slice, if it has one. */
void slice_note_arg(struct import *import, string_id key, enum arg_type type, int64_t value);
void slice_note_arg_if_new(struct import *import, string_id key, enum arg_type type, int64_t value);
void slice_note_args(struct import *import, struct arg_list *args); /* It empties the list. */
void slice_note_instructions(struct import *import, int64_t count);
void slice_note_flow(struct import *import, uint64_t id, bool ends); /* See flows.h. */
struct slice *slice_just_noted(struct import *import);

/* Says that the slice's last `added` arguments may clash with others of which this is said. If it
 * has such others, the follower calls `mend`, which may use nothing but its list and the pool. */
typedef void slice_args_mender(struct spelled_args *args, size_t first_new);
void slice_note_mending(struct import *import, size_t added, slice_args_mender *mend);

/* For flows.c, whose state and rows go with the slices'. */
void slices_catch_up(struct import *import);
struct arg_sets *slices_arg_sets(struct import *import);

/* Calls back once, when the track next gets a slice. That may be in the follower. */
typedef void slice_callback(struct import *import, uint32_t track, const struct slice *slice);
void slice_await(struct import *import, uint32_t track, slice_callback *callback);

void slices_finish(struct import *import);
