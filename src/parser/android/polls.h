/* Counters that are polled together, and that a poll lists only when they have moved. A counter
 * gets a sample when it changes, and one more at the poll before, to show when it last stood still.
 * For the scan. */
#pragma once

#include "parser/proto/packet.h"

/* One series of polls. A zeroed struct has had none. */
struct polls {
    uint64_t count;
    int64_t last_ts; /* Of the last that is complete. */
};

/* The track keeps this value in every later poll of the series that does not list it. */
void poll_report(struct import *import, const struct packet *packet, const struct polls *polls,
                 uint32_t track, double value);

static inline void poll_end(struct polls *polls, const struct packet *packet)
{
    polls->count++;
    polls->last_ts = packet->ts;
}
