/* A row of cells as a SQLite record:
 *
 *     header size | one type per column | the values, big-endian and as short as they can be
 *
 * Columns missing from the end of a record read as NULL, so trailing NULLs are left out. */
#pragma once

#include "storage/schema.h"
#include "storage/strings.h"

/* What record_encode_numbers() may touch: it stores 8 bytes at a time. */
enum { NUMBER_RECORD_ROOM = 1 + STREAMED_COLUMNS_MAX * 9 + 8 };

/* For streamed tables. Returns the size, which is under 128. */
size_t record_encode_numbers(const struct table_spec *spec, const int64_t *row, uint8_t *out);

/* For any table. Replaces the buffer's content. */
void record_encode(const struct table_spec *spec, const int64_t *row, const struct strings *strings,
                   struct buffer *out);

/* SQLite's varint, for values under 2^56. Returns its size; it may touch 8 bytes. */
static inline size_t put_sqlite_varint(uint8_t *out, uint64_t value)
{
    size_t size = (size_t)(70 - __builtin_clzll(value | 1)) / 7;
    uint64_t spread = (value & 0xfffffff) | (value & 0xfffffff0000000) << 4;
    spread = (spread & 0x3fff00003fff) | (spread & 0xfffc0000fffc000) << 2;
    spread = (spread & 0x7f007f007f007f) | (spread & 0x3f803f803f803f80) << 1;
    spread = __builtin_bswap64((spread | 0x8080808080808000) << (64 - 8 * size));
    memcpy(out, &spread, sizeof spread);
    return size;
}
