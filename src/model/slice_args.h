/* Turns the arguments of closed slices into their arg_set_id. Each takes a look-up that misses the
 * cache, so they wait for a batch, in which the misses overlap. */
#pragma once

#include "model/slices.h"

enum { SLICE_ARGS_BATCH = 32 };

struct waiting_args {
    int64_t id;
    struct slice_row *row;
    struct packed_args *packed, *more_packed;
    uint64_t hash;
    struct spelled_args args;
};

struct slice_args {
    struct arg_sets *sets;
    size_t count;
    struct waiting_args waiting[SLICE_ARGS_BATCH];
};

/* Takes the arguments, of which there are some, from the slice. */
NOINLINE void slice_args_store(struct slice_args *batch, struct slice *slice);

void slice_args_flush(struct slice_args *batch);
