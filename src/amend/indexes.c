/* Every public table gets an index on each key that it has. For a view, the index is on the table
 * under it, and on the very expression that the view has for the column. One that cannot be indexed
 * is first replaced in the view, by one that gives the same values. */
#include "amend/indexes.h"

#include "base/alloc.h"
#include "base/vec.h"
#include "sql/statement.h"
#include "sql/tables/stored.h"
#include "sql/tables/view.h"

#include <stdarg.h>

static const struct key {
    const char *column;
    bool is_then_by_time;
} keys[] = {{"ts"},   {"track_id", true}, {"utid", true}, {"upid", true},
            {"name"}, {"parent_id"},      {"slice_in"},   {"slice_out"}};

struct indexer {
    sqlite3 *db;
    struct error *error; /* NULL to change nothing, and only tell whether there is work. */
    bool has_stopped;
};

static bool stop(struct indexer *indexer)
{
    if (indexer->error && !indexer->has_stopped)
        fail(indexer->error, "%s", sqlite3_errmsg(indexer->db));
    indexer->has_stopped = true;
    return false;
}

/* Gives the first value of the first row from the heap, or NULL. */
static char *run(struct indexer *indexer, const char *format, va_list values)
{
    if (indexer->has_stopped)
        return NULL;
    char *sql = allocated(sqlite3_vmprintf(format, values));
    sqlite3_stmt *row = statement_prepare(indexer->db, sql);
    char *value = statement_next(row) && column_text(row, 0) ? xstrdup(column_text(row, 0)) : NULL;
    if (!row || sqlite3_finalize(row) != SQLITE_OK)
        stop(indexer);
    sqlite3_free(sql);
    return value;
}

static char *ask(struct indexer *indexer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *value = run(indexer, format, values);
    va_end(values);
    return value;
}

static bool has_row(char *value)
{
    bool exists = value;
    free(value);
    return exists;
}

static void change(struct indexer *indexer, const char *format, ...)
{
    indexer->has_stopped |= !indexer->error;
    va_list values;
    va_start(values, format);
    free(run(indexer, format, values));
    va_end(values);
}

/* A table, or a view of one. */
struct relation {
    const char *name;
    char *sql; /* NULL for a table. */
    char *table, *alias;
};

/* Where the view computes a column. It is empty if the view has no such column. */
static struct bytes find_expression(const struct relation *view, const char *column)
{
    struct view parts;
    view_parse(bytes_of(view->sql), &parts);
    for (struct bytes name, expression; (expression = view_take_item(&parts.items, &name)).size;)
        if (names_equal(name, bytes_of(column)))
            return expression;
    return NO_BYTES;
}

/* Takes over `text`. Dropping the view instead would drop its user's triggers too. */
static void replace(struct indexer *indexer, struct relation *view, struct bytes part, char *text)
{
    char *sql =
        xasprintf("%.*s%s%s", (int)(part.data - view->sql), view->sql, text, part.data + part.size);
    change(indexer, "UPDATE sqlite_master SET sql = %Q WHERE name = %Q", sql, view->name);
    free(text);
    free(view->sql);
    view->sql = sql;
}

static void spell_out_origin(struct indexer *indexer, struct relation *view,
                             struct bytes expression)
{
    struct bytes origin = BYTES(VIEW_ORIGIN);
    ptrdiff_t at = bytes_find(expression, origin);
    char *time = at < 0 ? NULL : ask(indexer, "SELECT quote(" VIEW_ORIGIN ")");
    if (time)
        replace(indexer, view, bytes_head(bytes_after(expression, (size_t)at), origin.size), time);
}

/* A join would do without the copy, but SQLite then copies the whole view for each LEFT JOIN. */
static void store_column(struct indexer *indexer, struct relation *view, const char *column,
                         struct bytes expression)
{
    char *type =
        ask(indexer, "SELECT type FROM pragma_table_info(%Q) WHERE name = %Q", view->name, column);
    char *copy = xasprintf("%s_%s", view->name, column);
    change(indexer, "ALTER TABLE \"%w\" ADD COLUMN \"%w\" %s", view->table, copy, type);
    change(indexer, "UPDATE \"%w\" AS \"%w\" SET \"%w\" = %.*s", view->table, view->alias, copy,
           BYTES_FORMAT(expression));
    replace(indexer, view, expression, xasprintf("\"%s\"", copy));
    free(copy);
    free(type);
}

/* What to index for a column, from the heap. NULL if there is no such column, or it is the id. */
static char *indexable(struct indexer *indexer, struct relation *relation, const char *column)
{
    if (!relation->sql)
        return ask(indexer, "SELECT name FROM pragma_table_info(%Q) WHERE name = %Q AND NOT pk",
                   relation->name, column);
    spell_out_origin(indexer, relation, find_expression(relation, column));
    struct bytes expression = find_expression(relation, column), names[2];
    if (!expression.size || names_equal(expression, BYTES("id")))
        return NULL;
    if (token_named(expression, BYTES("SELECT")).kind != TOKEN_END)
        store_column(indexer, relation, column, expression);
    else if (expression_matches(expression, "? - ?", names))
        /* Without an affinity, its index could not be compared with a column. */
        replace(indexer, relation, expression,
                xasprintf("CAST(%.*s AS BIGINT)", BYTES_FORMAT(expression)));
    expression = find_expression(relation, column);
    bool is_qualified = bytes_find(expression, BYTES(".")) >= 0; /* No index may be. */
    return is_qualified ? NULL : xasprintf("%.*s", BYTES_FORMAT(expression));
}

static void add_index(struct indexer *indexer, struct relation *relation, struct key key)
{
    char *first = indexable(indexer, relation, key.column);
    char *time = first && key.is_then_by_time ? indexable(indexer, relation, "ts") : NULL;
    char *target = allocated(
        sqlite3_mprintf(" ON \"%w\" (%s%s%s)", relation->table, first, time ? ", " : "", time));
    if (first && !has_row(ask(indexer, "SELECT 1 FROM sqlite_master WHERE instr(sql, %Q)", target)))
        change(indexer, "CREATE INDEX \"" STORED_INDEX_PREFIX "%w_%s\"%s", relation->name,
               key.column, target);
    sqlite3_free(target);
    free(time);
    free(first);
}

static bool find_table(struct indexer *indexer, struct relation *relation)
{
    struct view view = {.source = bytes_of(relation->name)};
    if (relation->sql && !view_parse(bytes_of(relation->sql), &view))
        return false;
    relation->table = xasprintf("%.*s", BYTES_FORMAT(view.source));
    relation->alias = xasprintf("%.*s", BYTES_FORMAT(view.alias));
    if (!relation->sql) /* Most tables of a trace are empty, and each index takes a page. */
        return has_row(ask(indexer, "SELECT 1 FROM \"%w\"", relation->name));
    /* Views of public tables and views are served by their indexes. */
    return has_row(
        ask(indexer, "SELECT 1 FROM sqlite_master WHERE name = %Q AND name GLOB '_*' AND rootpage",
            relation->table));
}

static void add_indexes(struct indexer *indexer)
{
    VEC(char *) names = {0};
    sqlite3_stmt *row = statement_prepare(
        indexer->db,
        "SELECT name FROM sqlite_master WHERE name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*' "
        "AND (type = 'view' OR type = 'table' AND rootpage)");
    while (statement_next(row))
        VEC_PUSH(&names, xstrdup(column_text(row, 0)));
    if (!row || sqlite3_finalize(row) != SQLITE_OK)
        stop(indexer);
    VEC_FOR_EACH (name, &names) {
        struct relation relation = {
            *name,
            ask(indexer, "SELECT sql FROM sqlite_master WHERE name = %Q AND type = 'view'", *name)};
        bool is_indexed = find_table(indexer, &relation);
        for (size_t i = 0; is_indexed && i < COUNT_OF(keys); i++)
            add_index(indexer, &relation, keys[i]);
        free(relation.sql);
        free(relation.table);
        free(relation.alias);
        free(*name);
    }
    VEC_FREE(&names);
}

static bool is_done(void *context, sqlite3 *original)
{
    (void)context;
    struct indexer indexer = {original};
    add_indexes(&indexer);
    return !indexer.has_stopped;
}

static bool apply(void *context, const char *path, sqlite3 *copy, struct error *error)
{
    (void)context, (void)path;
    struct indexer indexer = {copy, error};
    change(&indexer, "PRAGMA cache_size = -32768");
    change(&indexer, "PRAGMA writable_schema = ON");
    change(&indexer, "BEGIN");
    add_indexes(&indexer);
    change(&indexer, "ANALYZE"); /* Lets SQLite choose between them. */
    change(&indexer, "COMMIT");
    return !indexer.has_stopped;
}

struct amendment indexing(unsigned jobs, bool sync)
{
    return (struct amendment){is_done, apply, .jobs = jobs, .sync = sync};
}
