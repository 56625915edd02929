/* The coordinator's worker processes, watched on the libuv loop. They are forked after the scan, so
 * they inherit its results, and they die with the coordinator. A worker's failure or death is fatal
 * to the conversion. */
#pragma once

#include "pipeline/protocol.pb-c.h"
#include "pipeline/work.h"

#include <uv.h>

struct crew;

struct crew_member {
    struct crew *crew;
    pid_t pid;
    int socket;
    uv_poll_t watcher;
    struct spool_files files[SHARD_PARTS];
    unsigned requests_open;
};

typedef void reply_handler(void *context, struct crew_member *member, const Protocol__Reply *reply);

struct crew {
    uv_loop_t *loop;
    struct crew_member *members;
    unsigned count;
    unsigned requests_open;
    reply_handler *on_reply;
    void *context;
};

/* It may start fewer than `count`, even none, if the system allows no more. */
void crew_start(struct crew *crew, const struct work *work, unsigned count);

void crew_send(struct crew_member *member, const Protocol__Request *request);

/* Has every worker decode, and adds their shards to the sorter. `tick` is called while it waits. */
void crew_decode(struct crew *crew, struct import *import, double *cpu_seconds,
                 void (*tick)(void *context), void *context);

/* Tells the workers to exit, and waits until they have. Work can be done between the two. */
void crew_stop(struct crew *crew);
void crew_wait(struct crew *crew);
