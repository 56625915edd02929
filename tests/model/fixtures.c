#include "model/fixtures.h"

#include "model/imports.h"
#include "storage/arg_sets.h"

struct import *current;

static struct arg_list args;
static struct buffer text;

void begin_import(void)
{
    pool_begin(GIB, ".");
    struct database *db = pool_alloc(sizeof *db);
    database_init(db, &trace_schema, NULL, NULL); /* Too few rows for any to be written. */
    current = imports_add_file(imports_new(db, 0, GIB), NO_BYTES, (struct file_machines){0});
    args = args_new(current->db);
    text = (struct buffer){0};
}

void end_import(void)
{
    pool_end();
}

string_id name(const char *content)
{
    return intern_c(current->db, content);
}

struct arg_list *one_arg(const char *key, int64_t value)
{
    args_add(&args, key, ARG_INT, value);
    return &args;
}

const char *stored_args(int64_t arg_set_id)
{
    const struct arg_block *block = current->db->arg_sets.block;
    const struct spelled_arg *arg = block ? block->kept.items : NULL;
    text.count = 0;
    buffer_append(&text, NO_BYTES);
    for (int64_t id = 0; id < current->db->arg_sets.next_id; id++)
        for (size_t left = block->sources.items[id].kept_count; left > 0; left--, arg++)
            if (id == arg_set_id)
                buffer_printf(&text, "%s%s=%lld", text.count ? " " : "", arg->key->bytes,
                              (long long)arg->value);
    return text.items;
}
