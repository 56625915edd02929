/* A worker's way through the packets of one sequence that are marked `decoded`.
 *
 *     for each span of sequence->spans:
 *         span_reader_open(&reader, decoder, span);
 *         while (span_reader_next(&reader)) ... reader.packet ...
 *
 * Packets that need state which their sequence has lost are in no span. Spans can be read alone, so
 * a family may cut a sequence into tasks wherever its own state allows. */
#pragma once

#include "parser/proto/packet.h"
#include "wire/cursor.h"

/* Neighbours in the file that share their sequence state. */
struct packet_span {
    struct bytes packets; /* With their framing. */
    const struct sequence_state *state;
    uint32_t first_ordinal, horizon, epoch;
    uint32_t implied_clock;     /* Of packets that name none. */
    uint32_t incremental_clock; /* The one incremental clock that its packets use, or 0, */
    int64_t incremental_ns;     /* and its reading before the first of them. */
};

struct span_clock {
    uint32_t id;
    int64_t unit_ns;
    struct clock_converter converter;
};

struct span_reader {
    struct packet packet;
    struct decoder *decoder;
    const struct packet_span *span;
    struct bytes rest;
    int64_t incremental_ns;
    struct span_clock clocks[2]; /* The incremental one, and the last other. */
};

/* Start with a zeroed reader and keep it from span to span: it remembers clock conversions. */
void span_reader_open(struct span_reader *reader, struct decoder *decoder,
                      const struct packet_span *span);

/* Skips and counts packets whose time cannot be converted. At the end of the span it calls
 * packet_note_latest() for what was emitted. */
bool span_reader_next(struct span_reader *reader);

/* Every sequence, in order of first appearance. Complete at HOOK_SCANNED. */
size_t proto_sequence_count(struct import *import);
const struct sequence *proto_sequence_at(struct import *import, size_t index);
