#include "storage/record.h"

/* SQLite's functions stop at a NUL, and Perfetto's tables end the text there. */
static struct bytes before_nul(struct bytes text)
{
    return (struct bytes){text.data, text.data ? strnlen(text.data, text.size) : 0};
}

static ALWAYS_INLINE void append_number(struct buffer *out, struct number number)
{
    uint64_t bytes = __builtin_bswap64(number.bits << (64 - 8 * number.size) % 64);
    VEC_RESERVE(out, out->count + sizeof bytes);
    memcpy(out->items + out->count, &bytes, sizeof bytes);
    out->count += number.size;
}

static ALWAYS_INLINE void append_type(struct buffer *out, uint64_t type)
{
    append_number(out, type < 0x80 ? (struct number){.size = 1, .bits = type} : varint_of(type));
}

static uint64_t text_type(struct bytes text)
{
    return text.data ? TYPE_FIRST_TEXT + 2 * before_nul(text).size : TYPE_NULL;
}

static ALWAYS_INLINE struct number number_of_any(enum column_type type, int64_t cell)
{
    if (type == COLUMN_REAL)
        return number_of_real(cell);
    return cell == null_cell_of(type) ? number_in_form(FORM_NULL, 0) : number_of_integer(cell);
}

static void begin_header(struct buffer *out)
{
    out->count = 0;
    append_type(out, 0); /* In place of its size. */
}

static void end_header(struct buffer *out)
{
    if (out->count < 0x80) {
        out->items[0] = (char)out->count;
        return;
    }
    /* The size counts itself, and needs a second byte. */
    VEC_RESERVE(out, out->count + 1);
    memmove(out->items + 1, out->items, out->count++);
    out->items[0] = (char)(0x80 | out->count >> 7);
    out->items[1] = (char)(out->count & 0x7f);
}

void record_encode(const struct table_spec *spec, const int64_t *row, const struct strings *strings,
                   struct buffer *out)
{
    const struct column_spec *columns = spec->columns;
    unsigned count = spec->column_count;
    while (count > 1 && row[count - 1] == null_cell_of(columns[count - 1].type))
        count--;
    begin_header(out);
    for (unsigned i = 0; i < count; i++) {
        if (i == spec->id_position)
            append_type(out, TYPE_NULL); /* Its value is the row's key. */
        append_type(out, columns[i].type == COLUMN_TEXT
                             ? text_type(strings_text(strings, row[i]))
                             : number_of_any(columns[i].type, row[i]).type);
    }
    end_header(out);
    for (unsigned i = 0; i < count; i++) {
        if (columns[i].type == COLUMN_TEXT)
            buffer_append(out, before_nul(strings_text(strings, row[i])));
        else
            append_number(out, number_of_any(columns[i].type, row[i]));
    }
}

void record_encode_texts(const struct bytes *texts, size_t count, struct buffer *out)
{
    begin_header(out);
    append_type(out, TYPE_NULL);
    for (size_t i = 0; i < count; i++)
        append_type(out, text_type(texts[i]));
    end_header(out);
    for (size_t i = 0; i < count; i++)
        buffer_append(out, before_nul(texts[i]));
}
