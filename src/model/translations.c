#include "model/translations.h"

struct translations {
    struct map of[TRANSLATED_NAME_COUNT];
};

IMPORT_STATE(translations_of, struct translations)

void translation_add(struct import *import, enum translated_name what, string_id raw,
                     string_id readable)
{
    *map_slot(&translations_of(import)->of[what], raw) = readable;
}

string_id translate(struct import *import, enum translated_name what, string_id raw)
{
    const uint64_t *readable = map_find(&translations_of(import)->of[what], raw);
    return readable ? (string_id)*readable : raw;
}
