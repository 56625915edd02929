/* The coordinator's worker processes. They are forked after the scan, so they inherit its results.
 * A worker's failure or death is fatal to the conversion. */
#pragma once

#include "pipeline/work.h"
#include "process/supervisor.h"

struct decode_workers {
    struct imports *imports;
    struct helpers *helpers;     /* They pause while the workers are forked. */
    void (*tick)(void *context); /* Called now and then, while they work. */
    void *context;

    struct supervisor supervisor;
    unsigned count;
    double cpu_seconds;
};

/* Has `count` workers run the tasks, and adds their event stores to the sorter. It may start fewer,
 * even none, if the system allows no more. */
void decode_workers_run(struct decode_workers *workers, const struct work *work, unsigned count);

/* Waits until they are gone. Their memory takes a while to free, so this is best called late. */
void decode_workers_stop(struct decode_workers *workers);
