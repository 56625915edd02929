/* The work that can be spread over processes, and the memory that they share for it. It is the same
 * whether workers do it or the coordinator does it alone. */
#pragma once

#include "model/imports.h"

#include <stdatomic.h>

struct work_counters {
    _Atomic size_t next_task;
    _Atomic size_t bytes_decoded;
};

struct planned_task {
    const struct task *task;
    const struct import *import;
    uint32_t rank;
};

struct work {
    const struct imports *imports;
    struct work_counters *counters; /* Shared. */
    VEC(struct planned_task) queue; /* In the order to start them. */
    size_t total_bytes;
    size_t worker_memory;
    const char *scratch;
};

void work_plan(struct work *work);

/* Runs the next task into the store. False if none is left. A worker counts in `own_stats`, which
 * has room for each import's; the coordinator gives NULL, and counts in the imports'. */
bool work_decode_next(const struct work *work, struct event_store *store, struct stats **own_stats);

/* Of this process, all threads together. */
double cpu_seconds(void);
