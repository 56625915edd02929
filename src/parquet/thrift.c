#include "parquet/thrift.h"

#include "wire/rewrite.h"

/* A field or a list starts with a byte that has a type in its low half. The high half is the step
 * from the last field's number, or the list's length. */
enum { HALF_BITS = 4, HALF_MAX = 15, STOP = 0 };

static void put_halves(struct thrift_writer *writer, size_t high, unsigned low)
{
    char byte = (char)(high << HALF_BITS | low);
    buffer_append(writer->out, (struct bytes){&byte, 1});
}

static void put_field(struct thrift_writer *writer, int field, enum thrift_type type)
{
    if (field == THRIFT_ITEM)
        return;
    put_halves(writer, (size_t)(field - writer->last_fields[writer->depth]), type);
    writer->last_fields[writer->depth] = field;
}

void thrift_bool(struct thrift_writer *writer, int field, bool value)
{
    put_field(writer, field, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void thrift_i32(struct thrift_writer *writer, int field, int32_t value)
{
    put_field(writer, field, THRIFT_I32);
    proto_append_varint(writer->out, zigzag_of(value));
}

void thrift_i64(struct thrift_writer *writer, int field, int64_t value)
{
    put_field(writer, field, THRIFT_I64);
    proto_append_varint(writer->out, zigzag_of(value));
}

void thrift_binary(struct thrift_writer *writer, int field, struct bytes value)
{
    put_field(writer, field, THRIFT_BINARY);
    proto_append_varint(writer->out, value.size);
    buffer_append(writer->out, value);
}

void thrift_list(struct thrift_writer *writer, int field, enum thrift_type items, size_t count)
{
    put_field(writer, field, THRIFT_LIST);
    put_halves(writer, MIN(count, HALF_MAX), items);
    if (count >= HALF_MAX)
        proto_append_varint(writer->out, count);
}

void thrift_begin(struct thrift_writer *writer, int field)
{
    put_field(writer, field, THRIFT_STRUCT);
    writer->last_fields[++writer->depth] = 0;
}

void thrift_end(struct thrift_writer *writer)
{
    put_halves(writer, 0, STOP);
    writer->depth--;
}

static bool read_value(struct cursor *in, unsigned type, int depth, struct thrift_value *value);

static struct bytes read_since(const struct cursor *in, const uint8_t *start)
{
    return (struct bytes){(const char *)start, (size_t)(in->at - start)};
}

static bool read_fields(struct cursor *in, int depth, struct thrift_struct *value)
{
    *value = (struct thrift_struct){0};
    for (unsigned field = 0; in->at < in->end;) {
        unsigned head = *in->at++, type = head & HALF_MAX;
        if (head == STOP)
            return true;
        if ((field += head >> HALF_BITS) >= THRIFT_FIELDS_MAX)
            return false;
        if (type == THRIFT_TRUE || type == THRIFT_FALSE)
            value->fields[field] = (struct thrift_value){type == THRIFT_TRUE, .is_set = true};
        else if (!read_value(in, type, depth + 1, &value->fields[field]))
            return false;
    }
    return false;
}

static bool read_list(struct cursor *in, int depth, struct thrift_value *list)
{
    unsigned head = *in->at++;
    uint64_t count = head >> HALF_BITS;
    if (count == HALF_MAX && !cursor_varint(in, &count))
        return false;
    const uint8_t *start = in->at;
    for (uint64_t i = 0; i < count; i++)
        if (!read_value(in, head & HALF_MAX, depth + 1, &(struct thrift_value){0}))
            return false;
    *list = (struct thrift_value){(int64_t)count, read_since(in, start), true};
    return true;
}

static bool read_value(struct cursor *in, unsigned type, int depth, struct thrift_value *value)
{
    const uint8_t *start = in->at;
    uint64_t number = 0;
    if (in->at == in->end || depth > 2 * THRIFT_DEPTH_MAX)
        return false;
    if (type == THRIFT_LIST)
        return read_list(in, depth, value);
    if (type == THRIFT_STRUCT ? !read_fields(in, depth, &(struct thrift_struct){0})
                              : !cursor_varint(in, &number))
        return false;
    if (type == THRIFT_BINARY) {
        if (number > (size_t)(in->end - in->at))
            return false;
        start = in->at;
        in->at += number;
    }
    *value = (struct thrift_value){zigzag_value(number), read_since(in, start), true};
    return type == THRIFT_STRUCT || type == THRIFT_BINARY || type == THRIFT_I32 ||
           type == THRIFT_I64;
}

bool thrift_read(struct bytes *rest, struct thrift_struct *value)
{
    struct cursor in = cursor_over(*rest);
    bool is_read = read_fields(&in, 0, value);
    *rest = (struct bytes){(const char *)in.at, (size_t)(in.end - in.at)};
    return is_read;
}
