/* The stacks behind slices.h, and the rows of `slice`. This is the follower's side: nothing here
 * interns a text or uses another part of the model. The calls are those of slices.h, with names
 * that are already translated. */
#pragma once

#include "model/bounds.h"
#include "model/slice_args.h"

struct slice_stacks {
    struct database *db;
    struct import *import;          /* Of the event at hand, for its counters and callbacks. */
    struct time_span *covered;      /* By its slices. */
    VEC(struct slice_stack) stacks; /* By track. */
    struct slice *just_closed;      /* It can still get arguments. */
    bool just_closed_has_args;
    string_id begin_count_key, last_begin_key; /* Set before the first unnestable slice. */
    struct slice_args args;
};

struct slice *stacks_begin(struct slice_stacks *all, int64_t ts, uint32_t track, string_id category,
                           string_id name);
struct slice *stacks_begin_unnestable(struct slice_stacks *all, int64_t ts, uint32_t track,
                                      string_id name);
struct slice *stacks_end(struct slice_stacks *all, int64_t ts, uint32_t track, string_id category,
                         string_id name);
struct slice *stacks_try_complete(struct slice_stacks *all, int64_t ts, int64_t dur, uint32_t track,
                                  string_id category, string_id name, bool *straddles);
struct slice *stacks_find_open(struct slice_stacks *all, uint32_t track, string_id category,
                               string_id name);
struct slice *stacks_top(struct slice_stacks *all, uint32_t track);
void stacks_await(struct slice_stacks *all, uint32_t track, slice_callback *callback);

/* None of these accepts NULL. */
void stacks_add_arg(struct slice_stacks *all, struct slice *slice, const struct arg *arg);
void stacks_add_packed(struct slice_stacks *all, struct slice *slice, struct packed_args *packed);
void stacks_mend_args(struct slice *slice, size_t added, slice_args_mender *mend);

/* Stores the arguments that slices still hold. */
void stacks_finish(struct slice_stacks *all);
