#include "model/fixtures.h"

#include "generated/tables/core.h"
#include "storage/arg_sets.h"

struct import *current;

static struct arg_list args;
static struct buffer text;

static int64_t *acquire_block(void *context)
{
    (void)context;
    return pool_alloc(STREAMED_BLOCK_BYTES);
}

void begin_import(void)
{
    static const struct block_exchange exchange = {.acquire = acquire_block};
    pool_begin(GIB, ".");
    current = pool_alloc(sizeof *current);
    current->db = pool_alloc(sizeof *current->db);
    current->stats = pool_alloc(sizeof *current->stats);
    database_init(current->db, &trace_schema, &exchange);
    model_begin(current);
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
    struct database *db = current->db;
    text.count = 0;
    buffer_append(&text, NO_BYTES);
    for (int64_t id = 0; id < arg_row_count(db); id++) {
        const struct arg_row *arg = arg_row_at(db, id);
        if (arg->arg_set_id == arg_set_id)
            buffer_printf(&text, "%s%s=%lld", text.count ? " " : "",
                          text_of(db, arg_key_row_at(db, arg->typed_key >> 3)->key).data,
                          (long long)arg->whole);
    }
    return text.items;
}
