#include "storage/record.h"

#include <math.h>

enum { TYPE_NULL = 0, TYPE_REAL = 7, TYPE_ZERO = 8, TYPE_FIRST_TEXT = 13 };

struct number {
    uint8_t type, size;
    uint64_t bits;
};

/* Free of branches: the sizes in a column of durations or ids are not predictable. */
static ALWAYS_INLINE struct number encode_integer(int64_t value, bool is_null)
{
    static const uint8_t types[] = {1, 2, 3, 4, 5, 5, 6, 6, TYPE_ZERO, TYPE_ZERO + 1, TYPE_NULL};
    static const uint8_t sizes[] = {1, 2, 3, 4, 6, 6, 8, 8, 0, 0, 0};
    uint64_t magnitude = (uint64_t)(value ^ (value >> 63));
    size_t form = (size_t)(63 - __builtin_clzll(magnitude << 1 | 1)) / 8;
    form += ((uint64_t)value < 2) * (8 + (size_t)value);
    form += is_null * (10 - form);
    return (struct number){types[form], sizes[form], (uint64_t)value};
}

static ALWAYS_INLINE struct number encode_real(int64_t cell)
{
    double value;
    memcpy(&value, &cell, sizeof value);
    /* A REAL column turns stored integers back into doubles, and they are shorter. */
    if (fabs(value) < 0x1p47 && value == (double)(int64_t)value)
        return encode_integer((int64_t)value, false);
    return isnan(value) ? encode_integer(0, true) : (struct number){TYPE_REAL, 8, (uint64_t)cell};
}

static ALWAYS_INLINE int64_t null_of(enum column_type type)
{
    return type >= COLUMN_TEXT ? NULL_STRING : NULL_CELL;
}

static ALWAYS_INLINE struct number encode_number(enum column_type type, int64_t cell)
{
    return type == COLUMN_REAL ? encode_real(cell) : encode_integer(cell, cell == null_of(type));
}

static ALWAYS_INLINE void put_number(uint8_t *out, struct number number)
{
    uint64_t bits = __builtin_bswap64(number.bits << ((64 - 8 * number.size) & 63));
    memcpy(out, &bits, sizeof bits);
}

static ALWAYS_INLINE unsigned stored_columns(const struct table_spec *spec, const int64_t *row)
{
    unsigned count = spec->column_count;
    while (count > 1 && row[count - 1] == null_of(spec->columns[count - 1].type))
        count--;
    return count;
}

size_t record_encode_numbers(const struct table_spec *spec, const int64_t *row, uint8_t *out)
{
    const struct column_spec *columns = spec->columns;
    unsigned count = stored_columns(spec, row);
    size_t size = 1 + count;
    out[0] = (uint8_t)size;
    for (unsigned i = 0; i < count; i++) {
        struct number number = encode_number(columns[i].type, row[i]);
        out[1 + i] = number.type;
        put_number(out + size, number);
        size += number.size;
    }
    return size;
}

/* SQLite's functions stop at a NUL, and Perfetto's tables end the text there. */
static struct bytes stored_text(const struct strings *strings, int64_t id)
{
    return bytes_of(strings_text(strings, id).data);
}

static void append_varint(struct buffer *out, uint64_t value)
{
    VEC_RESERVE(out, out->count + 8);
    out->count += put_sqlite_varint((uint8_t *)out->items + out->count, value);
}

static void append_types(const struct table_spec *spec, const int64_t *row, unsigned count,
                         const struct strings *strings, struct buffer *out)
{
    for (unsigned i = 0; i < count; i++) {
        if (i == spec->id_position)
            append_varint(out, TYPE_NULL); /* Its value is the row's key. */
        if (spec->columns[i].type == COLUMN_TEXT && row[i])
            append_varint(out, TYPE_FIRST_TEXT + 2 * stored_text(strings, row[i]).size);
        else
            append_varint(out, encode_number(spec->columns[i].type, row[i]).type);
    }
}

void record_encode(const struct table_spec *spec, const int64_t *row, const struct strings *strings,
                   struct buffer *out)
{
    unsigned count = stored_columns(spec, row);
    out->count = 0;
    append_varint(out, 0);
    append_types(spec, row, count, strings, out);
    if (out->count < 0x80) {
        out->items[0] = (char)out->count;
    } else { /* The header's size counts itself, and needs a second byte. */
        size_t size = out->count + 1;
        out->count = 0;
        append_varint(out, size);
        append_types(spec, row, count, strings, out);
    }
    for (unsigned i = 0; i < count; i++) {
        if (spec->columns[i].type == COLUMN_TEXT) {
            buffer_append(out, stored_text(strings, row[i]));
            continue;
        }
        struct number number = encode_number(spec->columns[i].type, row[i]);
        VEC_RESERVE(out, out->count + 8);
        put_number((uint8_t *)out->items + out->count, number);
        out->count += number.size;
    }
}
