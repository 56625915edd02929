#include "storage/record.h"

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
            append_varint(out, number_encode(spec->columns[i].type, row[i]).type);
    }
}

void record_encode(const struct table_spec *spec, const int64_t *row, const struct strings *strings,
                   struct buffer *out)
{
    unsigned count = spec->column_count;
    while (count > 1 && row[count - 1] == null_cell_of(spec->columns[count - 1].type))
        count--;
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
        struct number number = number_encode(spec->columns[i].type, row[i]);
        VEC_RESERVE(out, out->count + 8);
        memcpy(out->items + out->count, &number.bytes, sizeof number.bytes);
        out->count += number.size;
    }
}
