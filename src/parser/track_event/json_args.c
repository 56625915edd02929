/* A JSON value in a debug annotation as args. Nulls are left out, and what precedes an error stays.
 */
#include "parser/track_event/shaper.h"

#include <yajl/yajl_parse.h>

struct json_reader {
    struct walker *walker;
    size_t depth;
    size_t skipped_depth; /* How far the reader is inside a container that is too deep. */
    struct {
        uint32_t key;
        bool is_array;
    } open[WALKER_MAX_DEPTH];
};

/* Moves to the key of the next value. An object's key has been entered already. */
static void start_value(struct json_reader *reader)
{
    if (!reader->depth || !reader->open[reader->depth - 1].is_array)
        return;
    walker_leave(reader->walker, reader->open[reader->depth - 1].key);
    walker_enter_index(reader->walker, (*walker_array_length(reader->walker))++);
}

static int add_leaf(struct json_reader *reader, enum arg_type type, int64_t value)
{
    if (!reader->skipped_depth) {
        start_value(reader);
        walker_add(reader->walker, type, value);
    }
    return true;
}

static int on_boolean(void *reader, int value)
{
    return add_leaf(reader, ARG_BOOL, value != 0);
}

static int on_number(void *reader, const char *digits, size_t size)
{
    int64_t whole = 0;
    double real = 0;
    if (bytes_to_int((struct bytes){digits, size}, 10, &whole))
        return add_leaf(reader, ARG_INT, whole);
    return bytes_to_double((struct bytes){digits, size}, &real) &&
           add_leaf(reader, ARG_REAL, real_bits(real));
}

static int on_string(void *context, const unsigned char *text, size_t size)
{
    struct json_reader *reader = context;
    return add_leaf(reader, ARG_STRING,
                    args_text(reader->walker->args, (struct bytes){(const char *)text, size}));
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    struct json_reader *reader = context;
    if (!reader->skipped_depth) {
        walker_leave(reader->walker, reader->open[reader->depth - 1].key);
        walker_enter(reader->walker, (struct bytes){(const char *)text, size});
    }
    return true;
}

static int open_container(struct json_reader *reader, bool is_array)
{
    if (reader->skipped_depth || !walker_descend(reader->walker)) {
        reader->skipped_depth++;
        return true;
    }
    start_value(reader);
    reader->open[reader->depth].key = reader->walker->key;
    reader->open[reader->depth++].is_array = is_array;
    return true;
}

static int on_object(void *reader)
{
    return open_container(reader, false);
}

static int on_array(void *context)
{
    struct json_reader *reader = context;
    ((struct shaper *)reader->walker->context)->has_arrays = true;
    return open_container(reader, true);
}

static int on_close(void *context)
{
    struct json_reader *reader = context;
    if (reader->skipped_depth) {
        reader->skipped_depth--;
    } else {
        reader->depth--;
        walker_ascend(reader->walker);
    }
    return true;
}

void add_json(struct walker *walker, struct bytes json)
{
    static const yajl_callbacks callbacks = {
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_map_key = on_key,
        .yajl_start_map = on_object,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    struct json_reader reader;
    reader.walker = walker;
    reader.depth = reader.skipped_depth = 0;
    uint32_t key = walker->key;
    yajl_handle parser = allocated(yajl_alloc(&callbacks, NULL, &reader));
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_parse(parser, (const unsigned char *)json.data, json.size);
    yajl_free(parser);
    while (reader.depth--)
        walker_ascend(walker);
    walker_leave(walker, key);
}
