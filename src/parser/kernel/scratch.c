#include "parser/kernel/scratch.h"

struct scratch {
    struct map texts; /* string_id by address. */
    struct arg_list args;
};

IMPORT_STATE(scratch, struct scratch)

string_id static_text(struct import *import, const char *text)
{
    if (!text)
        return NULL_STRING;
    uint64_t *const id = map_slot(&scratch(import)->texts, (uintptr_t)text);
    if (UNLIKELY(!*id))
        *id = intern_c(import->db, text);
    return (string_id)*id;
}

struct arg_list *scratch_args(struct import *import)
{
    struct arg_list *const args = &scratch(import)->args;
    if (UNLIKELY(!args->add_text))
        *args = args_new(import->db);
    return args;
}

void scratch_put(struct import *import, const char *key, enum arg_type type, int64_t value)
{
    const string_id text = static_text(import, key);
    args_put(scratch_args(import), text, text, type, value);
}
