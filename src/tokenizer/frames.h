/* Splits a Trace message into its packets, without copying, and finds its way past damage. */
#pragma once

#include "tokenizer/envelope.h"
#include "tokenizer/limits.h"

enum { TRACE_PACKET_FIELD = 1 };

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
    struct field field;
    if (UNLIKELY(!cursor_next(&fields, &field) || field.number != TRACE_PACKET_FIELD ||
                 field.type != WIRE_BYTES || field.bytes.size > PACKET_BYTES_MAX ||
                 !envelope_read(&frame->envelope, field.bytes)))
        return frame_take_unusual(rest, frame);
    frame->packet = field.bytes;
    frame->framed = (struct bytes){rest->data, (size_t)((const char *)fields.at - rest->data)};
    *rest = (struct bytes){(const char *)fields.at, rest->size - frame->framed.size};
    return FRAME_PACKET;
}

/* Whether the data begins with packets, beyond reasonable doubt. */
bool frames_start_here(struct bytes data);

/* Whether it may be a trace whose start is odd or damaged. */
bool frames_start_nearby(struct bytes data);
