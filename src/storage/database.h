/* A database under construction: its tables, strings and argument sets.
 *
 * Call order: database_init(); add rows; database_finish(). It lives in pool memory. */
#pragma once

#include "base/error.h"
#include "storage/strings.h"
#include "storage/table.h"

struct page_file;

struct arg_sets {
    struct map ids;  /* By the hash of their arguments. */
    struct map keys; /* _arg_key.id + 1, by key and flat key. */
    int64_t count, first_remembered;
};

struct database {
    struct table *tables; /* In the schema's order. */
    struct strings strings;
    struct arg_sets arg_sets;
    const struct schema *schema;
    const struct block_exchange *exchange;
};

void database_init(struct database *db, const struct schema *schema,
                   const struct block_exchange *exchange);

/* Writes the remaining pages to `file`, which is open at `path`, and has libsqlite3 add the schema
 * and the late changes. A table named _string is filled with the strings. */
bool database_finish(struct database *db, const struct page_file *file, const char *path,
                     struct error *error);

/* The rows in all tables. */
int64_t database_row_count(const struct database *db);

static inline string_id intern(struct database *db, struct bytes text)
{
    return strings_intern(&db->strings, text);
}

/* NULL gives NULL_STRING. */
static inline string_id intern_c(struct database *db, const char *text)
{
    return intern(db, bytes_of(text));
}

string_id intern_printf(struct database *db, const char *format, ...) PRINTF_LIKE(2, 3);

static inline struct bytes text_of(const struct database *db, int64_t string)
{
    return strings_text(&db->strings, string);
}
