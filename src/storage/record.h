/* A row as a SQLite record:
 *
 *     header size | one type per column | the values, big-endian and as short as they can be
 *
 * Columns missing from the end of a record read as NULL, so trailing NULLs are left out. */
#pragma once

#include "storage/numbers.h"
#include "storage/strings.h"

static ALWAYS_INLINE struct number number_in_column(struct row_layout layout, size_t column,
                                                    int64_t cell)
{
    if (layout.reals >> column & 1)
        return number_of_real(cell);
    if (layout.not_nulls >> column & 1)
        return number_in_form(leading_zeros(cell), cell);
    return number_of_cell(cell, layout.string_ids >> column & 1 ? NULL_STRING : NULL_CELL);
}

/* How far before its end record_put_numbers() may write. */
enum { NUMBER_RECORD_REACH = 1 + 9 * STREAMED_COLUMNS_MAX + 8 };

/* Stores a row of numbers so that it ends at `end`, and returns its start. Its size is
 * under 128. Going backwards, each value is one store that needs no shift, and the record lands
 * where it belongs in its page. */
static ALWAYS_INLINE uint8_t *record_put_numbers(uint8_t *end, const int64_t *row,
                                                 struct row_layout layout)
{
    const size_t count = layout.width;
    uint64_t types[2] = {0}; /* Of the first eight columns and of the rest, in memory order. */
#pragma GCC unroll 13
    for (size_t left = count; left > 0; left--) {
        size_t i = left - 1;
        struct number number = number_in_column(layout, i, row[i]);
        end = put_before(end, number);
        types[i / 8] = types[i / 8] << 8 | number.type;
    }
    /* The last type that is not NULL is found without a branch, which would be unpredictable. */
    size_t late_count = count > 8 ? (71 - leading_zeros((int64_t)types[1])) / 8 : 0;
    size_t early_count = late_count ? 8 : (71 - leading_zeros((int64_t)(types[0] | 1))) / 8;
    if (count > 8) {
        types[1] <<= (64 - 8 * late_count) % 64;
        memcpy(end - 8, &types[1], 8);
    }
    types[0] <<= 64 - 8 * early_count;
    memcpy(end - late_count - 8, &types[0], 8);
    end -= late_count + early_count + 1;
    *end = (uint8_t)(late_count + early_count + 1);
    return end;
}

/* Both replace the buffer's content. The first is for any table, and the second for one that has an
 * id and then only texts. */
void record_encode(const struct table_spec *spec, const int64_t *row, const struct strings *strings,
                   struct buffer *out);
void record_encode_texts(const struct bytes *texts, size_t count, struct buffer *out);
