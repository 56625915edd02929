#include "parser/json_args.h"

#include "base/alloc.h"

#include <yajl/yajl_parse.h>

static int add_leaf(struct json_args *reader, enum arg_type type, int64_t value)
{
    json_args_add(reader, type, value);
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
    struct json_args *reader = context;
    return add_leaf(reader, ARG_STRING,
                    args_text(reader->walker->args, (struct bytes){(const char *)text, size}));
}

static int on_key(void *reader, const unsigned char *text, size_t size)
{
    json_args_key(reader, (struct bytes){(const char *)text, size});
    return true;
}

static int on_object(void *reader)
{
    json_args_open(reader, false);
    return true;
}

static int on_array(void *context)
{
    struct json_args *reader = context;
    reader->has_arrays = true;
    json_args_open(reader, true);
    return true;
}

static int on_close(void *reader)
{
    json_args_close(reader);
    return true;
}

bool json_args_walk(struct walker *walker, struct bytes json)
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
    struct json_args reader;
    json_args_begin(&reader, walker);
    uint32_t key = walker->key;
    yajl_handle parser = allocated(yajl_alloc(&callbacks, NULL, &reader));
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_parse(parser, (const unsigned char *)json.data, json.size);
    yajl_free(parser);
    json_args_end(&reader);
    walker_leave(walker, key);
    return reader.has_arrays;
}
