/* The lane of packets that are applied whole, and the times of those that have none.
 *
 * A packet with no timestamp takes the latest time of all that precedes it in the file, which only
 * the workers can tell. So each such packet ends an epoch, and everyone reports latest times by
 * epoch. Epochs are the file's, and each machine has a lane. */
#pragma once

#include "parser/proto/packet.h"

struct schedule {
    int64_t latest_ts;                /* Among the packets that the scan has timed. */
    VEC(struct untimed) untimed;      /* One for each finished epoch. */
    _Atomic int64_t *latest_by_epoch; /* Shared with the workers. */
};

/* Adds the lane, which must come before any other. */
struct schedule *schedule_begin(struct import *import);

/* After the hooks that may still schedule packets, and before the workers start. */
void schedule_close(struct import *import);
