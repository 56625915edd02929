/* A database under construction: its tables, strings and argument sets.
 *
 * Call order: database_init(); add rows; database_write_pages(); database_finish(). It lives in
 * pool memory. */
#pragma once

#include "base/error.h"
#include "storage/arg_block.h"
#include "storage/strings.h"
#include "storage/table.h"

/* One thread's means of numbering argument sets: see arg_sets.h. */
struct arg_sets {
    struct database *db;
    struct map ids; /* By the hash of their arguments. */
    int64_t next_id, first_remembered;
    unsigned number;         /* 0, or for a branch 1 more than its place in `arg_branches`. */
    bool is_sharing;         /* There is a branch. */
    struct arg_block *block; /* The one being filled. */
    VEC(struct arg_block *) spare_blocks;
    struct page_queue queue;
    VEC(struct arg_pages) written;
};

enum { ARG_BRANCHES_MAX = 2 };

struct database {
    struct table *tables; /* In the schema's order. */
    const struct schema *schema;
    struct page_jobs jobs;
    struct arg_writer *arg_writers[HELPERS_MAX + 1]; /* Each is made by its thread. */
    struct arg_sets *arg_branches[ARG_BRANCHES_MAX];
    struct strings strings;
    struct arg_sets arg_sets;
};

void database_init(struct database *db, const struct schema *schema, struct page_file *file,
                   struct helpers *helpers);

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
