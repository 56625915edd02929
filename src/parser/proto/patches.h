/* Packets that hold only what has changed. A trace gives, for the producers that write them, a
 * first state and a program that applies each patch to it. The whole state then stands for the
 * patch. */
#pragma once

#include "parser/proto/packet.h"
#include "tokenizer/frames.h"

struct patches {
    struct map sequences_by_producer, patchers_by_sequence;
    uint64_t work; /* In bytes, and limited like decompression. */
};

/* The file's. */
struct patches *patches_of(struct import *import);

packet_handler patches_scan_provenance;
packet_handler patches_scan_programs;

static inline bool patches_may_be_in(const struct patches *patches, uint32_t sequence)
{
    return UNLIKELY(patches->patchers_by_sequence.count) &&
           map_find(&patches->patchers_by_sequence, sequence);
}

/* If the packet is a patch, appends the packet that it stands for and returns true. */
bool patches_apply(struct import *import, const struct frame *frame, struct buffer *packet);
