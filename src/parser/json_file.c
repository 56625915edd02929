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

void json_file_members(struct import *import, struct bytes content, const char *const *keys,
                       struct bytes *values)
{
    struct bytes text = skip_spaces(bytes_skip_bom(content));
    const enum member_status status = json_take_members(&text, keys, values);
    text = skip_spaces(text);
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
