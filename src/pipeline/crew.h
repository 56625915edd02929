/* The coordinator's worker processes, watched on the libuv loop. They are forked after the scan, so
 * they inherit its results, and they die with the coordinator. A worker's failure or death is fatal
 * to the conversion. */
#pragma once

#include "pipeline/work.h"

#include <uv.h>

struct crew {
    uv_loop_t *loop;
    struct imports *imports;
    void (*tick)(void *context); /* Called now and then, while they work. */
    void *context;

    struct crew_member *members;
    unsigned count, busy;
    double cpu_seconds;
};

/* Has `count` workers run the tasks, and adds their stores to the sorter. It may start fewer, even
 * none, if the system allows no more. */
void crew_decode(struct crew *crew, const struct work *work, unsigned count);

/* Waits until the workers have exited, which they do by themselves. */
void crew_wait(struct crew *crew);
