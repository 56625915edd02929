/* A row of cells as a SQLite record:
 *
 *     header size | one type per column | the values, big-endian and as short as they can be
 *
 * Columns missing from the end of a record read as NULL, so trailing NULLs are left out. */
#pragma once

#include "storage/numbers.h"
#include "storage/strings.h"

/* For a row of the batch, with `columns` columns. Returns the size, which is under 128; it may
 * touch 16 bytes beyond. */
static ALWAYS_INLINE size_t record_assemble(const struct number_batch *batch, size_t row,
                                            size_t columns, uint8_t *out)
{
    size_t first = row * columns;
    uint64_t types[2];
    memcpy(types, batch->types + first, sizeof types);
    memcpy(out + 1, types, sizeof types);
    /* Counts to the last type that is not NULL without a branch, which would be unpredictable. */
    uint64_t low = columns < 8 ? types[0] & ((UINT64_C(1) << 8 * columns) - 1) : types[0];
    uint64_t high = columns > 8 ? types[1] & ((UINT64_C(1) << 8 * (columns - 8)) - 1) : 0;
    size_t size = (high ? 10 : 2) + (size_t)(63 - __builtin_clzll((high ? high : low) | 1)) / 8;
    out[0] = (uint8_t)size;
#pragma GCC unroll 13
    for (size_t i = 0; i < columns; i++) {
        memcpy(out + size, &batch->bytes[first + i], sizeof *batch->bytes);
        size += batch->sizes[first + i];
    }
    return size;
}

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
