/* The model of a trace that all importers share: threads, tracks, slices, counters and the rest of
 * this folder. It belongs to the coordinator, so workers never call it.
 *
 * Threads, processes and tracks are named by their row's id, in 32 bits. A time or number that may
 * be unknown is NULL_CELL when it is. */
#pragma once

#include "model/import.h"
#include "storage/arg_list.h"

#define NO_ID UINT32_MAX

/* For imports.c: readies a new import, and adds the rows of its machine if that is new too. */
void model_begin(struct import *import, uint64_t raw_machine_id);

/* After everything else that adds rows. */
void model_finish(struct imports *imports);

static inline int64_t id_to_cell(uint32_t id)
{
    return id == NO_ID ? NULL_CELL : id;
}

static inline uint32_t id_from_cell(int64_t cell)
{
    return cell == NULL_CELL ? NO_ID : (uint32_t)cell;
}

/* Times come from the trace, so their sums and differences wrap instead of overflowing. */
static inline int64_t time_add(int64_t ts, int64_t dur)
{
    return (int64_t)((uint64_t)ts + (uint64_t)dur);
}

static inline int64_t time_since(int64_t ts, int64_t start)
{
    return (int64_t)((uint64_t)ts - (uint64_t)start);
}

/* Stops at the limits of the type, which a trace's numbers may exceed. */
static inline int64_t microseconds_to_ns(uint64_t value)
{
    int64_t ns;
    if (__builtin_mul_overflow((int64_t)value, 1000, &ns))
        return (int64_t)value < 0 ? INT64_MIN : INT64_MAX;
    return ns;
}

/* Appends one list to another, and empties it. */
static inline void args_move(struct arg_list *into, struct arg_list *from)
{
    VEC_FOR_EACH (arg, from)
        VEC_PUSH(into, *arg);
    from->count = 0;
}
