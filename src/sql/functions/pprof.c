#include "sql/functions/pprof.h"

#include "sql/functions/pprof_fields.h"

static void append_varint(sqlite3_str *out, uint64_t value)
{
    char bytes[10];
    int size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (char)(value | 0x80);
    bytes[size++] = (char)value;
    sqlite3_str_append(out, bytes, size);
}

void proto_append_number(sqlite3_str *out, int field, uint64_t value)
{
    append_varint(out, (uint64_t)field << 3);
    append_varint(out, value);
}

void proto_append_bytes(sqlite3_str *out, int field, struct bytes content)
{
    append_varint(out, (uint64_t)field << 3 | 2);
    append_varint(out, content.size);
    sqlite3_str_append(out, content.data ? content.data : "", (int)content.size);
}

struct writer {
    const struct call_tree *tree;
    sqlite3_str *out, *message, *inner;
    struct id_map functions, mappings;
    int code;
};

/* Moves what has been written to `from` into a field of `to`. */
static void nest(struct writer *writer, sqlite3_str *to, int field, sqlite3_str *from)
{
    proto_append_bytes(to, field,
                       (struct bytes){sqlite3_str_value(from), (size_t)sqlite3_str_length(from)});
    if (sqlite3_str_errcode(from) != SQLITE_OK)
        writer->code = sqlite3_str_errcode(from);
    sqlite3_str_reset(from);
}

/* Ids start at 1. True if the key is new. */
static bool take_id(struct writer *writer, struct id_map *ids, uint64_t key, uint64_t *id)
{
    size_t known = ids->count;
    uint32_t number = id_map_number(ids, key);
    if (number == ID_NONE)
        writer->code = SQLITE_NOMEM;
    *id = (uint64_t)number + 1;
    return ids->count > known;
}

static uint64_t mapping_id(struct writer *writer, uint32_t path)
{
    uint64_t id = 0;
    if (take_id(writer, &writer->mappings, path, &id)) {
        proto_append_number(writer->message, MAPPING_ID, id);
        proto_append_number(writer->message, MAPPING_FILENAME, path);
        /* Or else pprof goes looking for the binary. */
        proto_append_number(writer->message, MAPPING_HAS_FUNCTIONS, true);
        nest(writer, writer->out, PROFILE_MAPPING, writer->message);
    }
    return id;
}

static uint64_t function_key(struct call_frame frame)
{
    return (uint64_t)frame.mapping << 32 | frame.name;
}

static void append_function(struct writer *writer, struct call_frame frame)
{
    uint64_t id = 0;
    if (!take_id(writer, &writer->functions, function_key(frame), &id))
        return;
    proto_append_number(writer->message, FUNCTION_ID, id);
    proto_append_number(writer->message, FUNCTION_NAME, frame.name);
    proto_append_number(writer->message, FUNCTION_FILENAME, frame.file);
    nest(writer, writer->out, PROFILE_FUNCTION, writer->message);

    proto_append_number(writer->message, LOCATION_MAPPING, mapping_id(writer, frame.mapping));
    proto_append_number(writer->message, LOCATION_ID, id);
    proto_append_number(writer->inner, LINE_FUNCTION, id);
    nest(writer, writer->message, LOCATION_LINE, writer->inner);
    nest(writer, writer->out, PROFILE_LOCATION, writer->message);
}

static void append_sample(struct writer *writer, size_t node, const int64_t *values, size_t count)
{
    const struct call_tree *tree = writer->tree;
    bool counts = false;
    for (size_t i = 0; i < count; i++)
        counts |= values[i] != 0;
    if (!counts)
        return;
    for (size_t i = 0; i < count; i++)
        append_varint(writer->inner, (uint64_t)values[i]);
    nest(writer, writer->message, SAMPLE_VALUES, writer->inner);
    for (; node != CALL_ROOT; node = tree->nodes.items[node].parent)
        append_varint(writer->inner,
                      id_map_find(&writer->functions, function_key(tree->nodes.items[node].frame)) +
                          1);
    nest(writer, writer->message, SAMPLE_LOCATIONS, writer->inner);
    nest(writer, writer->out, PROFILE_SAMPLE, writer->message);
}

int pprof_append(sqlite3_str *out, const struct call_tree *tree, const struct pprof_value *kinds,
                 size_t count, const int64_t *values)
{
    struct writer writer = {tree, out, sqlite3_str_new(NULL), sqlite3_str_new(NULL)};
    LIST_FOR_EACH (text, &tree->texts)
        proto_append_bytes(out, PROFILE_STRING, bytes_of(*text));
    for (size_t i = 0; i < count; i++) {
        proto_append_bytes(out, PROFILE_STRING, bytes_of(kinds[i].type));
        proto_append_bytes(out, PROFILE_STRING, bytes_of(kinds[i].unit));
        proto_append_number(writer.message, VALUE_TYPE, tree->texts.count + 2 * i);
        proto_append_number(writer.message, VALUE_UNIT, tree->texts.count + 2 * i + 1);
        nest(&writer, out, PROFILE_SAMPLE_TYPE, writer.message);
    }
    for (size_t node = 0; node < tree->nodes.count && sqlite3_str_errcode(out) == SQLITE_OK;
         node++) {
        if (node != CALL_ROOT)
            append_function(&writer, tree->nodes.items[node].frame);
        append_sample(&writer, node, values + node * count, count);
    }
    sqlite3_free(sqlite3_str_finish(writer.message));
    sqlite3_free(sqlite3_str_finish(writer.inner));
    id_map_free(&writer.functions);
    id_map_free(&writer.mappings);
    return writer.code != SQLITE_OK ? writer.code : sqlite3_str_errcode(out);
}
