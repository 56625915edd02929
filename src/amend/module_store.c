#include "amend/module_store.h"

#include "base/alloc.h"
#include "config.h"
#include "query/open.h"
#include "query/rows.h"
#include "sql/language/outline.h"
#include "storage/schema.h"

#define STAGING "temp.staging"

static bool is_in_every_database(struct bytes name)
{
    for (size_t i = 0; i < trace_schema.view_count; i++)
        if (names_equal(name, bytes_of(trace_schema.views[i].name)))
            return true;
    return false;
}

bool module_table_is_storable(const struct outline *outline)
{
    return outline_is_public(outline) &&
           (strcmp(outline_kind(outline), "table") == 0 ||
            strcmp(outline_kind(outline), "view") == 0) &&
           !is_in_every_database(token_name(outline->head.name));
}

static int64_t count_storable(const struct sql_module *module)
{
    int64_t count = 0;
    for (struct outline outline = {module}; outline_next(&outline);)
        count += module_table_is_storable(&outline);
    return count;
}

bool module_store_choose(struct module_store *store, const char *pattern, struct error *error)
{
    bool is_known = false, has_tables = false;
    LIST_FOR_EACH (module, &store->sql.library->modules) {
        if (!sql_module_matches(bytes_of(pattern), bytes_of(module->name)))
            continue;
        is_known = true;
        if (sql_module_is_public(module) && count_storable(module)) {
            has_tables = true;
            VEC_PUSH(&store->modules, module);
        }
    }
    if (!is_known)
        return sql_library_fail_unknown(store->sql.library, bytes_of(pattern), error);
    return has_tables ||
           fail(error, "%s has no tables to store, but for those that every database has", pattern);
}

static bool is_current(const struct module_store *store, const struct sql_module *module,
                       sqlite3 *db)
{
    sqlite3_stmt *row = statement_prepare(db, "SELECT count(*) FROM " SQL_STORED_MODULES
                                              " WHERE module = ? AND fingerprint = ? "
                                              "AND name IN (SELECT name FROM sqlite_master)");
    if (row)
        cells_bind(row, CELLS(cell_text(module->name),
                              cell_integer(outline_fingerprint(store->sql.library, module))));
    bool is_whole = statement_next(row) && sqlite3_column_int64(row, 0) == count_storable(module);
    sqlite3_finalize(row);
    return is_whole;
}

static bool are_all_current(void *context, sqlite3 *db)
{
    const struct module_store *store = context;
    VEC_FOR_EACH (module, &store->modules)
        if (!is_current(store, *module, db))
            return false;
    return true;
}

/* Also whatever another module stored under one of its names. */
static bool drop_earlier(sqlite3 *db, const struct sql_module *module, struct bytes name,
                         struct error *error)
{
    sqlite3_stmt *row = statement_prepare(
        db, "SELECT group_concat(printf('DROP TABLE IF EXISTS main.\"%w\"; DELETE "
            "FROM " SQL_STORED_MODULES " WHERE name = %Q;', name, name), '') "
            "FROM " SQL_STORED_MODULES " WHERE iif(?2 IS NULL, module = ?1, name = ?2)");
    if (!row)
        return fail(error, "%s", sqlite3_errmsg(db));
    cells_bind(row, CELLS(cell_text(module->name), name.data ? cell_bytes(name) : CELL_NULL));
    char *sql = xstrdup(statement_next(row) && column_text(row, 0) ? column_text(row, 0) : "");
    sqlite3_finalize(row);
    bool is_done = statements_run(db, error, "%s", sql);
    free(sql);
    return is_done;
}

/* Copies the rows as they are, and notes a bit for each type that each column holds. */
static bool stage_rows(sqlite3_stmt *rows, sqlite3 *db, unsigned *types, struct error *error)
{
    int count = sqlite3_column_count(rows);
    struct buffer columns = {0}, insert = {0};
    buffer_append(&insert, BYTES("INSERT INTO " STAGING " VALUES ("));
    for (int i = 0; i < count; i++) {
        buffer_printf(&columns, "%sc%d", i ? ", " : "", i);
        buffer_append(&insert, i + 1 < count ? BYTES("?, ") : BYTES("?)"));
    }
    bool is_done = statements_run(db, error, "CREATE TABLE " STAGING " (%s)", columns.items);
    sqlite3_stmt *statement = is_done ? statement_prepare(db, insert.items) : NULL;
    while (is_done && statement_next(rows)) {
        for (int i = 0; i < count; i++) {
            types[i] |= 1U << sqlite3_column_type(rows, i);
            sqlite3_bind_value(statement, i + 1, sqlite3_column_value(rows, i));
        }
        is_done = sqlite3_step(statement) == SQLITE_DONE || fail(error, "%s", sqlite3_errmsg(db));
        sqlite3_reset(statement);
    }
    sqlite3_finalize(statement);
    VEC_FREE(&columns);
    VEC_FREE(&insert);
    return is_done;
}

/* Readers such as DuckDB go by the declared type, so it must be true of every value. */
static const char *column_type(unsigned types, const struct field *field)
{
    types &= ~(1U << SQLITE_NULL);
    types = types || !field ? types : 1U << field->storage;
    return types == 1U << SQLITE_INTEGER                             ? "BIGINT"
           : (types & ~(1U << SQLITE_INTEGER)) == 1U << SQLITE_FLOAT ? "DOUBLE"
           : types == 1U << SQLITE_TEXT                              ? "TEXT"
                                                                     : "";
}

static bool copy_table(const struct outline *table, const char *name, sqlite3_stmt *rows,
                       sqlite3 *db, struct error *error)
{
    int count = sqlite3_column_count(rows);
    unsigned *types = xcalloc((size_t)count, sizeof *types);
    bool is_staged = stage_rows(rows, db, types, error);
    sqlite3_str *columns = sqlite3_str_new(NULL);
    for (int i = 0; i < count; i++) {
        const char *column = sqlite3_column_name(rows, i);
        sqlite3_str_appendf(
            columns, "%s\"%w\" %s", i ? ", " : "", column,
            column_type(types[i], fields_find(&table->head.columns, bytes_of(column))));
    }
    char *list = allocated(sqlite3_str_finish(columns));
    bool is_done =
        is_staged &&
        statements_run(
            db, error,
            "CREATE TABLE main.\"%w\" (%s); INSERT INTO main.\"%w\" SELECT * FROM " STAGING
            "; DROP TABLE " STAGING,
            name, list, name);
    sqlite3_free(list);
    free(types);
    return is_done;
}

static bool store_table(const struct outline *table, int64_t fingerprint,
                        struct sql_session *session, sqlite3 *db, struct error *error)
{
    const char *module = table->module->name;
    char *name = xasprintf("%.*s", BYTES_FORMAT(token_name(table->head.name)));
    char *script = xasprintf("INCLUDE PERFETTO MODULE %s; SELECT * FROM %.*s", module,
                             BYTES_FORMAT(table->head.name.text));
    sqlite3_stmt *rows = drop_earlier(db, table->module, bytes_of(name), error)
                             ? sql_run(session, "<store>", script, error)
                             : NULL;
    bool is_done =
        rows && copy_table(table, name, rows, db, error) && sql_finish(session, error) &&
        statements_run(db, error, "INSERT INTO " SQL_STORED_MODULES " VALUES (%Q, %Q, %Q, %lld)",
                       name, module, PACKAGE_VERSION, (long long)fingerprint);
    free(script);
    free(name);
    return is_done;
}

static bool store_module(const struct module_store *store, const struct sql_module *module,
                         struct sql_session *session, sqlite3 *db, struct error *error)
{
    bool is_done = drop_earlier(db, module, NO_BYTES, error);
    int64_t fingerprint = outline_fingerprint(store->sql.library, module);
    for (struct outline table = {module}; outline_next(&table);)
        is_done = is_done && (!module_table_is_storable(&table) ||
                              store_table(&table, fingerprint, session, db, error));
    return is_done || fail(error, "cannot store %s: %s", module->name, error->message);
}

static bool store_all(void *context, const char *path, sqlite3 *db, struct error *error)
{
    const struct module_store *store = context;
    struct sql_session *session = query_open_database(path, &store->sql, error);
    bool is_done =
        session &&
        statements_run(
            db, error,
            "BEGIN; CREATE TABLE IF NOT EXISTS " SQL_STORED_MODULES
            " (name TEXT COLLATE NOCASE, module TEXT, version TEXT, fingerprint BIGINT)");
    VEC_FOR_EACH (module, &store->modules)
        is_done = is_done && (is_current(store, *module, db) ||
                              store_module(store, *module, session, db, error));
    sql_close(session);
    return is_done && statements_run(db, error, "COMMIT");
}

struct amendment module_store_amendment(struct module_store *store)
{
    return (struct amendment){
        .is_done = are_all_current, .apply = store_all, .context = store, .sync = true};
}
