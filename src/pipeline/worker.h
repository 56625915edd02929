/* The life of a worker process: it runs tasks until none is left, reports its store, and exits. */
#pragma once

#include "pipeline/work.h"
#include "process/supervisor.h"

struct decode_worker {
    struct child child;
    const struct work *work;
    struct spool_files
        files[EVENT_STORE_PARTS]; /* It writes them, and the coordinator maps them. */
};

/* For the supervisor, with a `struct decode_worker`. */
void decode_worker_serve(void *context);
