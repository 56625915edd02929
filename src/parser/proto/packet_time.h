/* Which clock a packet's timestamp is on, for the scan. */
#pragma once

#include "parser/proto/packet.h"

struct packet_time {
    uint32_t default_clock; /* Of packets that name none and have no default. 0: trace time. */
    bool is_settled;
    struct clock_converter converter;
};

struct packet_time *packet_time_of(struct import *import);

/* Must precede the first conversion, wherever that happens. */
void packet_time_settle(struct import *import);

/* Like packet_convert_time(), but it counts nothing, and a failure moves no incremental clock. */
enum clock_fault packet_time_try(struct import *import, const struct packet *packet, uint32_t clock,
                                 int64_t *ts);

/* Counts a packet that was dropped because its time could not be converted. */
void packet_time_count_loss(struct stats *stats, enum clock_fault fault);

packet_handler packet_time_read_snapshot;
