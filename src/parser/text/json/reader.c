#include "parser/text/json/reader.h"

#include "base/alloc.h"

#include <yajl/yajl_parse.h>

enum { EVENT_DEPTH = 1, MEMBER_DEPTH = 2 /* Directly inside "args" or "id2". */ };

static void add_arg(struct json_reader *reader, struct json_value value)
{
    struct json_fields *fields = &reader->fields;
    struct json_args *writer = &reader->args_writer;
    if (value.type == JSON_STRING)
        json_args_add(writer, ARG_STRING, pack_text(reader->decoder->store, value.text));
    else if (value.type == JSON_NUMBER && !value.number.is_whole)
        json_args_add(writer, ARG_REAL, real_bits(value.number.real));
    else if (value.type != JSON_OTHER)
        json_args_add(writer, value.type == JSON_BOOL ? ARG_BOOL : ARG_INT, value.number.whole);
    if (reader->depth != MEMBER_DEPTH)
        return;
    if (value.type == JSON_STRING || value.type == JSON_NUMBER)
        VEC_PUSH(&fields->top_level_args, (uint32_t)fields->args.count - 1);
    else
        fields->other_top_level_args++;
}

static ALWAYS_INLINE int on_value(struct json_reader *reader, const struct json_value *value)
{
    if (reader->in_args)
        add_arg(reader, *value);
    else if (reader->depth == EVENT_DEPTH)
        json_fields_set(&reader->fields, reader->field, value);
    else if (reader->depth == MEMBER_DEPTH && reader->field == FIELD_ID2)
        json_fields_set(&reader->fields, reader->id2_field, value);
    return reader->depth != 0;
}

static int on_null(void *reader)
{
    return on_value(reader, &(struct json_value){JSON_OTHER});
}

static int on_boolean(void *reader, int value)
{
    return on_value(reader, &(struct json_value){JSON_BOOL, .number.whole = value != 0});
}

static int on_number(void *reader, const char *digits, size_t size)
{
    struct json_value value = {JSON_NUMBER, {digits, size}};
    if (!text_to_number(value.text, &value.number))
        value.type = JSON_STRING; /* Hundreds of digits. */
    return on_value(reader, &value);
}

static int on_string(void *reader, const unsigned char *text, size_t size)
{
    return on_value(reader, &(struct json_value){JSON_STRING, {(const char *)text, size}});
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    struct json_reader *reader = context;
    struct bytes key = {(const char *)text, size};
    if (reader->in_args)
        json_args_key(&reader->args_writer, key);
    else if (reader->depth == EVENT_DEPTH)
        reader->field = json_fields_find(&reader->fields, key);
    else if (reader->depth == MEMBER_DEPTH)
        reader->id2_field = bytes_equal(key, BYTES("local"))    ? FIELD_LOCAL_ID
                            : bytes_equal(key, BYTES("global")) ? FIELD_GLOBAL_ID
                                                                : FIELD_IGNORED;
    return true;
}

static void begin_args(struct json_reader *reader)
{
    json_fields_begin_args(&reader->fields);
    walker_start_row(&reader->walker);
    walker_enter(&reader->walker, BYTES("args"));
    json_args_begin(&reader->args_writer, &reader->walker);
    reader->in_args = true;
}

static int open_container(struct json_reader *reader, bool is_array)
{
    if (!reader->depth) {
        if (is_array) /* Only the one that json_reader_read() supplies is in order. */
            return !reader->parser;
        reader->event_start = yajl_get_bytes_consumed(reader->parser) - 1;
        json_fields_clear(&reader->fields);
    } else if (reader->depth == EVENT_DEPTH && reader->field == FIELD_ARGS && !is_array) {
        begin_args(reader);
    } else {
        reader->id2_field = FIELD_IGNORED;
        on_null(reader);
    }
    if (reader->in_args)
        json_args_open(&reader->args_writer, is_array);
    reader->depth++;
    return true;
}

static int on_object(void *reader)
{
    return open_container(reader, false);
}

static int on_array(void *reader)
{
    return open_container(reader, true);
}

/* False for an object that is not taken for an event. */
static bool end_event(struct json_reader *reader)
{
    if (reader->is_wary && !reader->fields.event.phase)
        return false;
    reader->is_wary = false;
    if (reader->whole_start == reader->whole_end)
        reader->whole_start = reader->event_start;
    reader->whole_end = yajl_get_bytes_consumed(reader->parser);
    json_fields_emit(&reader->fields,
                     bytes_after(bytes_head(reader->text, reader->whole_end), reader->event_start));
    return true;
}

static int on_close(void *context)
{
    struct json_reader *reader = context;
    if (!reader->depth)
        return false;
    if (reader->in_args)
        json_args_close(&reader->args_writer);
    reader->in_args = --reader->depth > EVENT_DEPTH && reader->in_args;
    return reader->depth || end_event(reader);
}

bool json_reader_read(struct json_reader *reader, struct bytes text)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_map_key = on_key,
        .yajl_start_map = on_object,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    reader->whole_start = reader->whole_end = reader->event_start = reader->depth = 0;
    reader->in_args = false;
    reader->text = text;
    yajl_handle parser = allocated(yajl_alloc(&callbacks, NULL, reader));
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_parse(parser, (const unsigned char *)"[", 1);
    reader->parser = parser;
    yajl_status status = yajl_parse(parser, (const unsigned char *)text.data, text.size);
    reader->stopped_at = yajl_get_bytes_consumed(parser);
    reader->parser = NULL;
    yajl_free(parser);
    json_args_end(&reader->args_writer);
    return status == yajl_status_ok;
}

void json_reader_init(struct json_reader *reader, struct decoder *decoder,
                      const struct json_lanes *lanes)
{
    *reader = (struct json_reader){
        .decoder = decoder,
        .fields = {.decoder = decoder,
                   .lanes = lanes,
                   .args = pack_args_new(decoder->store),
                   .held.args = pack_args_new(decoder->store)},
        .walker = {.args = &reader->fields.args},
    };
}

void json_reader_finish(struct json_reader *reader)
{
    stats_add(reader->decoder->stats, STAT_tracemill_json_too_deep, reader->walker.too_deep);
    walker_free(&reader->walker);
    json_fields_finish(&reader->fields);
}
