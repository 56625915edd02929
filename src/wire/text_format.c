#include "wire/text_format.h"

#include <inttypes.h>

struct printer {
    struct buffer *out;
    const struct descriptor_pool *pool;
    size_t start; /* Where the text begins in `out`. */
    int depth;
};

static void print_fields(struct printer *printer, uint32_t type, struct bytes message);

static void begin_line(const struct printer *printer)
{
    if (printer->out->count > printer->start)
        buffer_printf(printer->out, "\n%*s", 2 * printer->depth, "");
}

static void print_quoted(struct buffer *out, struct bytes text)
{
    static const char escapes[UINT8_MAX + 1] = {
        ['\a'] = 'a', ['\b'] = 'b', ['\f'] = 'f',  ['\n'] = 'n',  ['\r'] = 'r',
        ['\t'] = 't', ['\v'] = 'v', ['\\'] = '\\', ['\''] = '\'', ['"'] = '"'};
    buffer_append(out, BYTES("\""));
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (escapes[byte])
            buffer_printf(out, "\\%c", escapes[byte]);
        else if (byte < ' ' || byte > '~')
            buffer_printf(out, "\\%03o", byte);
        else
            buffer_append(out, (struct bytes){&text.data[i], 1});
    }
    buffer_append(out, BYTES("\""));
}

static void print_unknown(struct buffer *out, struct field field)
{
    buffer_printf(out, "%" PRIu32 ": ", field.number);
    if (field.type == WIRE_BYTES)
        print_quoted(out, field.bytes);
    else if (field.type == WIRE_VARINT)
        buffer_printf(out, "%" PRId64, (int64_t)field.value);
    else
        buffer_printf(out, "0x%0*" PRIx64, field.type == WIRE_FIXED32 ? 8 : 16, field.value);
}

static void print_scalar(const struct printer *printer, const struct field_descriptor *descriptor,
                         struct field field)
{
    struct buffer *out = printer->out;
    const char *name = descriptor->name.data;
    int64_t integer = field_integer(descriptor->kind, field.value);
    switch (descriptor->kind) {
    case FIELD_ENUM: {
        struct bytes value = descriptor_enum_name(
            descriptor_pool_type(printer->pool, descriptor->type), (int32_t)integer);
        if (value.data)
            buffer_printf(out, "%s: %s", name, value.data);
        else
            buffer_printf(out, "%" PRIu32 ": %" PRId64, field.number, integer);
        break;
    }
    case FIELD_STRING:
    case FIELD_BYTES:
    case FIELD_MESSAGE:
        buffer_printf(out, "%s: ", name);
        print_quoted(out, field.bytes);
        break;
    case FIELD_BOOL:
        buffer_printf(out, "%s: %s", name, integer ? "true" : "false");
        break;
    case FIELD_FLOAT:
        buffer_printf(out, "%s: %f", name, field_float(field));
        break;
    case FIELD_DOUBLE:
        buffer_printf(out, "%s: %f", name, field_double(field));
        break;
    case FIELD_UINT64:
    case FIELD_FIXED64:
        buffer_printf(out, "%s: %" PRIu64, name, field.value);
        break;
    default:
        buffer_printf(out, "%s: %" PRId64, name, integer);
    }
}

static void print_leftover(const struct printer *printer, struct cursor cursor)
{
    if (!cursor.malformed)
        return;
    begin_line(printer);
    buffer_append(printer->out, BYTES("# Extra bytes: "));
    print_quoted(printer->out, (struct bytes){(const char *)cursor.at, cursor.end - cursor.at});
    buffer_append(printer->out, BYTES("\n"));
}

static void print_field(struct printer *printer, const struct field_descriptor *descriptor,
                        struct field field)
{
    if (descriptor && field_is_packed(descriptor, field)) {
        struct cursor run = cursor_over(field.bytes);
        for (struct field item; packed_next(&run, descriptor, &item);)
            print_field(printer, descriptor, item);
        print_leftover(printer, run);
        return;
    }
    begin_line(printer);
    if (!descriptor || field_kind_wire_type(descriptor->kind) != field.type) {
        print_unknown(printer->out, field);
    } else if (descriptor->kind == FIELD_MESSAGE && printer->depth < TEXT_FORMAT_MAX_DEPTH) {
        buffer_printf(printer->out, "%s {", descriptor->name.data);
        printer->depth++;
        print_fields(printer, descriptor->type, field.bytes);
        printer->depth--;
        begin_line(printer);
        buffer_append(printer->out, BYTES("}"));
    } else {
        print_scalar(printer, descriptor, field);
    }
}

static void print_fields(struct printer *printer, uint32_t type, struct bytes message)
{
    const struct type_descriptor *descriptor = descriptor_pool_type(printer->pool, type);
    struct cursor cursor = cursor_over(message);
    for (struct field field; cursor_next(&cursor, &field);)
        print_field(printer, descriptor_field(descriptor, field.number), field);
    print_leftover(printer, cursor);
}

void text_format_message(struct buffer *out, const struct descriptor_pool *pool, uint32_t type,
                         struct bytes message)
{
    struct printer printer = {out, pool, out->count};
    print_fields(&printer, type, message);
}
