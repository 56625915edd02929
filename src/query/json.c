#include "query/json.h"

#include "base/alloc.h"
#include "query/spelling.h"

#include <math.h>

static void print(void *out, const char *text, size_t size)
{
    fwrite(text, 1, size, out);
}

yajl_gen json_open(FILE *out)
{
    yajl_gen json = allocated(yajl_gen_alloc(NULL));
    yajl_gen_config(json, yajl_gen_print_callback, print, out);
    yajl_gen_config(json, yajl_gen_beautify, 1);
    yajl_gen_config(json, yajl_gen_indent_string, "  ");
    return json;
}

void json_text(yajl_gen json, struct bytes text)
{
    struct buffer valid = {0};
    while (text.size) {
        size_t size = utf8_character_size(text);
        buffer_append(&valid, size ? bytes_head(text, size) : BYTES("\xef\xbf\xbd"));
        text = bytes_after(text, MAX(size, 1));
    }
    yajl_gen_string(json, (const unsigned char *)buffer_bytes(&valid).data, valid.count);
    VEC_FREE(&valid);
}

void json_cell(yajl_gen json, struct cell cell)
{
    struct buffer scratch = {0};
    struct bytes text = spell_cell(cell, &scratch);
    if (!text.data || (cell.type == SQLITE_FLOAT && !isfinite(cell.real)))
        yajl_gen_null(json);
    else if (cell_is_number(cell))
        yajl_gen_number(json, text.data, text.size);
    else
        json_text(json, text);
    VEC_FREE(&scratch);
}

void json_field(yajl_gen json, const char *key, struct cell value)
{
    json_text(json, bytes_of(key));
    json_cell(json, value);
}

void json_array_field(yajl_gen json, const char *key)
{
    json_text(json, bytes_of(key));
    yajl_gen_array_open(json);
}
