/* The work that can be spread over processes, and the memory that they share for it. It is the same
 * whether workers do it or the coordinator does it alone. */
#pragma once

#include "model/import.h"

#include <stdatomic.h>

struct work_counters {
    _Atomic size_t next_task;
    _Atomic size_t bytes_decoded;
};

struct work {
    const struct import *import;
    struct work_counters *counters; /* Shared. */
    const struct task **queue;      /* The import's tasks, in the order to start them. */
    size_t total_bytes;
    size_t worker_memory;
    const char *scratch;
};

void work_plan(struct work *work);

/* Runs the next task into the decoder's store. False if none is left. */
bool work_decode_next(const struct work *work, struct decoder *decoder);

/* Of this process, all threads together. */
double cpu_seconds(void);
