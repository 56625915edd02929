/* The packets of a protobuf trace in file order, with compressed packets replaced by those inside
 * them. These are decompressed ahead, several at a time, on other threads. All bytes that it
 * gives out stay where they are until the pool scope ends. */
#pragma once

#include "tokenizer/frames.h"
#include "tokenizer/input.h"

enum stream_fault {
    STREAM_MALFORMED_PACKET,
    STREAM_CORRUPT,
    STREAM_CUT_OFF,
    STREAM_BAD_COMPRESSED_PACKET,
    STREAM_PAST_LIMIT,
};

struct packet_stream_options {
    uv_loop_t *loop;
    size_t memory;
    uint64_t expansion_left;
    /* The offset is in the trace: for a fault inside a compressed packet, that packet's. */
    void (*fault)(void *context, enum stream_fault fault, uint64_t offset, uint64_t size);
    void *context;
};

struct packet_stream {
    struct bytes rest; /* Of the innermost layer. */
    size_t depth;
    struct bytes outer[COMPRESSION_DEPTH_MAX];
    bool outer_is_damaged[COMPRESSION_DEPTH_MAX]; /* Told after what could be read of the layer. */
    struct bytes trace;
    uint64_t outermost_offset;
    struct packet_stream_options options;
    struct expansions *expansions;
};

void packet_stream_open(struct packet_stream *stream, struct bytes trace,
                        const struct packet_stream_options *options);
void packet_stream_close(struct packet_stream *stream);

/* Deals with a frame that is no plain packet. False at the end of the trace. */
bool packet_stream_step(struct packet_stream *stream, enum frame_kind kind,
                        const struct frame *frame);

static inline bool frame_is_compressed(const struct frame *frame)
{
    const struct payload *first = &frame->envelope.payloads[0];
    return frame->envelope.payload_count && (first->field == TracePacket_compressed_packets ||
                                             first->field == TracePacket_zstd_compressed_packets);
}

static ALWAYS_INLINE bool packet_stream_next(struct packet_stream *stream, struct frame *frame)
{
    for (;;) {
        enum frame_kind kind = frame_take(&stream->rest, frame);
        if (LIKELY(kind == FRAME_PACKET && !frame_is_compressed(frame)))
            return true;
        if (!packet_stream_step(stream, kind, frame))
            return false;
    }
}

/* How far into the trace it has come. */
static inline uint64_t packet_stream_offset(const struct packet_stream *stream)
{
    return stream->depth ? stream->outermost_offset
                         : (uint64_t)(stream->rest.data - stream->trace.data);
}
