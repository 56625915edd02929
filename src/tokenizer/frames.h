/* Splits a Trace message into its packets, without copying, and finds its way past damage. */
#pragma once

#include "tokenizer/envelope.h"
#include "tokenizer/limits.h"

enum { TRACE_PACKET_FIELD = 1, PACKET_TAG = TRACE_PACKET_FIELD << 3 | WIRE_BYTES };

enum frame_kind {
    FRAME_END,
    FRAME_PACKET,
    FRAME_FOREIGN,   /* Another field of Trace, which readers are to pass over. */
    FRAME_MALFORMED, /* One unreadable packet, with sound framing on both sides. */
    FRAME_CORRUPT,   /* Unreadable bytes, up to the next believable packet. */
    FRAME_CUT_OFF,   /* Unreadable bytes up to the end. */
};

struct frame {
    struct bytes framed; /* All that was taken. */
    struct bytes packet;
    struct envelope envelope;
};

enum frame_kind frame_take_unusual(struct bytes *rest, struct frame *frame);

/* Takes the next frame off the front of `rest`. */
static ALWAYS_INLINE enum frame_kind frame_take(struct bytes *rest, struct frame *frame)
{
    struct cursor fields = cursor_over(*rest);
    uint64_t size = 0;
    PREFETCH_BEYOND(fields.at, KIB);
    if (UNLIKELY(!rest->size || *fields.at++ != PACKET_TAG || !cursor_varint(&fields, &size) ||
                 size > MIN((size_t)(fields.end - fields.at), PACKET_BYTES_MAX)))
        return frame_take_unusual(rest, frame);
    const char *start = rest->data, *packet = (const char *)fields.at;
    if (UNLIKELY(!envelope_read(&frame->envelope, (struct bytes){packet, size})))
        return frame_take_unusual(rest, frame);
    frame->packet = (struct bytes){packet, size};
    frame->framed = (struct bytes){start, (size_t)(packet + size - start)};
    *rest = (struct bytes){packet + size, (size_t)((const char *)fields.end - packet) - size};
    return FRAME_PACKET;
}

/* Whether the data begins with packets, beyond reasonable doubt. */
bool frames_start_here(struct bytes data);

/* The offset of the first such place before `limit`, or the size. */
size_t frames_find(struct bytes data, size_t limit);

/* Whether it may be a trace whose start is odd or damaged. */
bool frames_start_nearby(struct bytes data);
