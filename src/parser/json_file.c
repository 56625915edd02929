#include "parser/json_file.h"

#include "parser/text.h"

struct bytes json_file_find(struct bytes content, const char *const *keys)
{
    struct bytes text = skip_spaces(bytes_skip_bom(content)), key;
    if (!take_char(&text, '{'))
        return NO_BYTES;
    while (json_take_key(&text, &key) == MEMBER_FOUND &&
           !bytes_equal(json_unquoted(key), BYTES("traceEvents"))) {
        for (size_t i = 0; keys[i]; i++)
            if (bytes_equal(json_unquoted(key), bytes_of(keys[i])))
                return text;
        if (!json_take_value(&text).size)
            break;
    }
    return NO_BYTES;
}

/* JSON has none, so they stand where something else was. Quotes and brackets may still match. */
static void count_control_characters(struct import *import, struct bytes text)
{
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        if (UNLIKELY((uint8_t)text.data[i] < ' ') && !is_space(text.data[i]) && !count++)
            first = text.data + i;
    if (count)
        import_count_corrupt(import, import->stats, (struct bytes){first, count});
}

void json_file_members(struct import *import, struct bytes content, const char *const *keys,
                       struct bytes *values)
{
    struct bytes text = skip_spaces(bytes_skip_bom(content));
    const enum member_status status = json_take_members(&text, keys, values);
    text = skip_spaces(text);
    count_control_characters(import, text_before(content, text));
    if (status == OBJECT_CUT)
        mark_truncated(import, import->stats, text.data);
    else if (text.size)
        import_count_corrupt(import, import->stats, text);
}

void json_object_members(struct import *import, struct bytes object, const char *const *keys,
                         struct bytes *values)
{
    if (object.size && json_take_members(&object, keys, values) == OBJECT_BROKEN)
        import_count_corrupt(import, import->stats, object);
}
