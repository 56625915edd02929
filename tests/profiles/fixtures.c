#include "profiles/fixtures.h"

#include "generated/wire/packet.h"

#include <stdarg.h>

const char *convert_pieces(const char *first, ...)
{
    struct buffer text = {0};
    va_list pieces;
    va_start(pieces, first);
    for (const char *piece = first; piece; piece = va_arg(pieces, const char *))
        buffer_append(&text, bytes_of(piece));
    va_end(pieces);
    return convert_text(text.items);
}

void put_nested(struct buffer *out, uint32_t field, struct buffer *inner)
{
    put_bytes_field(out, field, buffer_bytes(inner));
    VEC_FREE(inner);
}

const char *convert_payload(uint32_t field, struct buffer *payload)
{
    struct buffer trace = {0}, packet = {0};
    put_varint_field(&packet, TracePacket_timestamp, 1);
    put_varint_field(&packet, TracePacket_trusted_packet_sequence_id, 1);
    put_nested(&packet, field, payload);
    put_nested(&trace, Trace_packet, &packet);
    const char *db = convert_bytes(buffer_bytes(&trace));
    VEC_FREE(&trace);
    return db;
}
