/* Shorthand for the lab's nested JSON. */
#pragma once

#include "query/json.h"

static inline yajl_gen json_open_indented(FILE *out)
{
    yajl_gen json = json_open(out);
    yajl_gen_config(json, yajl_gen_beautify, 1);
    yajl_gen_config(json, yajl_gen_indent_string, "  ");
    return json;
}

/* Both add a key to the open object. The caller closes the array. */
static inline void json_field(yajl_gen json, const char *key, struct cell value)
{
    json_text(json, bytes_of(key));
    json_cell(json, value);
}

static inline void json_array_field(yajl_gen json, const char *key)
{
    json_text(json, bytes_of(key));
    yajl_gen_array_open(json);
}
