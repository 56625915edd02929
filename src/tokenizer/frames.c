#include "tokenizer/frames.h"

#include "wire/descriptor.h"

#include <ctype.h>

enum {
    /* Packets in a row that make a place believable. Events inside a packet can look like one. */
    WITNESSES = 3,
    /* Bounds on the work done at one place, which keep the search linear. */
    FIELDS_EXAMINED_MAX = 24,
    FOREIGN_FIELDS_MAX = 16,
};

#define DAMAGED_START_MAX MIB

static bool is_packet(struct field field)
{
    return field.number == TRACE_PACKET_FIELD && field.type == WIRE_BYTES;
}

/* Only fields that TracePacket declares, each in its declared form, and some of them content. */
static bool is_believable(struct bytes packet)
{
    struct cursor fields = cursor_over(packet);
    size_t count = 0;
    bool has_content = false;
    for (struct field field; cursor_next(&fields, &field);) {
        const struct field_descriptor *declared =
            descriptor_field(builtin_type(MESSAGE_TracePacket), field.number);
        if (!declared || ++count > FIELDS_EXAMINED_MAX)
            return false;
        bool is_content = declared->kind == FIELD_MESSAGE || declared->kind == FIELD_BYTES;
        if (field.type != (is_content ? WIRE_BYTES : WIRE_VARINT))
            return false;
        has_content |= is_content;
    }
    return has_content && !fields.malformed && packet.size <= PACKET_BYTES_MAX;
}

bool frames_start_here(struct bytes data)
{
    struct cursor fields = cursor_over(data);
    int seen = 0;
    for (struct field field; seen < WITNESSES && cursor_next(&fields, &field); seen++)
        if (!is_packet(field) || !is_believable(field.bytes))
            return false;
    return seen == WITNESSES ||
           (seen > 0 && (!fields.malformed || (seen > 1 && *fields.at == PACKET_TAG)));
}

size_t frames_find(struct bytes data, size_t limit)
{
    limit = MIN(limit, data.size);
    for (size_t at = 0; at < limit; at++) {
        const char *tag = memchr(data.data + at, PACKET_TAG, limit - at);
        if (!tag)
            break;
        at = (size_t)(tag - data.data);
        if (frames_start_here(bytes_after(data, at)))
            return at;
    }
    return data.size;
}

/* Whether the next packet, after any foreign fields, is believable, or the data ends cleanly. */
static bool goes_on_soundly(struct cursor fields)
{
    struct field field;
    for (int i = 0; i < FOREIGN_FIELDS_MAX && cursor_next(&fields, &field); i++)
        if (is_packet(field) && field.bytes.size)
            return is_believable(field.bytes);
    return fields.at == fields.end;
}

static bool is_printable(struct bytes data)
{
    for (size_t i = 0; i < data.size; i++)
        if (!isprint((unsigned char)data.data[i]) && !isspace((unsigned char)data.data[i]))
            return false;
    return true;
}

bool frames_start_nearby(struct bytes data)
{
    struct frame frame;
    struct cursor fields = cursor_over(data);
    struct field first;
    /* A blank line and the top of a C comment can be one sound packet. */
    if (cursor_next(&fields, &first) && is_packet(first) && !is_printable(first.bytes) &&
        envelope_read(&frame.envelope, first.bytes) &&
        (is_believable(first.bytes) || (first.bytes.size && goes_on_soundly(fields))))
        return true;
    return frames_find(data, DAMAGED_START_MAX) < data.size;
}

enum frame_kind frame_take_unusual(struct bytes *rest, struct frame *frame)
{
    if (!rest->size)
        return FRAME_END;
    struct cursor fields = cursor_over(*rest);
    struct field field;
    bool is_framed = cursor_next(&fields, &field) && goes_on_soundly(fields);
    size_t size = is_framed ? (size_t)((const char *)fields.at - rest->data) : rest->size;
    /* Junk can be framed by chance, with a length that would swallow sound packets. */
    size_t resume = 1 + frames_find(bytes_after(*rest, 1), size - 1);
    enum frame_kind kind = resume < size                        ? FRAME_CORRUPT
                           : !is_framed                         ? FRAME_CUT_OFF
                           : field.number == TRACE_PACKET_FIELD ? FRAME_MALFORMED
                                                                : FRAME_FOREIGN;
    frame->framed = bytes_head(*rest, MIN(resume, size));
    *rest = bytes_after(*rest, frame->framed.size);
    return kind;
}
