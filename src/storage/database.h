/* A database under construction: its tables, strings and argument sets.
 *
 * Call order: database_init(); add rows; database_write_pages(); database_finish(). It lives in
 * pool memory. */
#pragma once

#include "base/error.h"
#include "storage/arg_block.h"
#include "storage/strings.h"
#include "storage/table.h"

struct arg_sets {
    struct map ids; /* By the hash of their arguments. */
    int64_t count, first_remembered;
    struct arg_block *block; /* The one being filled. */
    VEC(struct arg_block *) spare_blocks;
    struct arg_writer *writers[HELPERS_MAX + 1]; /* Each is made by its thread. */
};

struct database {
    struct table *tables; /* In the schema's order. */
    struct strings strings;
    struct arg_sets arg_sets;
    const struct schema *schema;
    struct page_jobs jobs;
};

void database_init(struct database *db, const struct schema *schema, struct page_file *file,
                   struct helpers *helpers);

/* Optional, after the last argument set: writes them all, so that their texts have been seen. */
void database_write_args(struct database *db);

/* Writes all remaining pages, and the schema. A table named _string is first filled
 * with the strings. */
void database_write_pages(struct database *db);

/* Its first step: hands all remaining rows to the page writers. */
void database_submit_rest(struct database *db);

/* Has libsqlite3 make the late changes, if any, in the file at `path`. Errors call it `name`.
 */
bool database_finish(const struct database *db, const char *path, const char *name,
                     struct error *error);

/* The rows in all tables, once they are written. */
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

NOINLINE string_id intern_printf(struct database *db, const char *format, ...) PRINTF_LIKE(2, 3);

static inline struct bytes text_of(const struct database *db, int64_t string)
{
    return strings_text(&db->strings, string);
}
