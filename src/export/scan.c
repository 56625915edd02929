#include "export/scan.h"

#include "base/alloc.h"
#include "export/scan_args.h"
#include "query/spelling.h"
#include "sql/tables/args.h"
#include "sql/tables/view.h"
#include "storage/open.h"

#include <inttypes.h>

/* What is loaded stays in a core's cache until it has been copied. */
enum { STEP_BLOCKS = 16 };

/* A frame keeps all that it has loaded, so it is replaced after so many. */
enum { FRAME_BLOCKS = 512 };

enum { VIEW_DEPTH_MAX = 8, SHOWN_BYTES_MAX = 60 };

static bool fail_misfit(const struct scan *scan, size_t column, struct cell value,
                        struct error *error)
{
    struct buffer scratch = {0};
    return fail(error, "its column %s is declared %s, but holds the %s %.*s",
                scan->table->column_names.items[column],
                type_name(scan->table->fields.items[column + 1].type), type_name(value.type),
                BYTES_FORMAT(bytes_head(spell_cell(value, &scratch), SHOWN_BYTES_MAX)));
}

bool scan_end_rows(struct scan *scan, size_t count)
{
    if (!count)
        return false;
    int64_t *ids = parquet_column_extend(&scan->rows->columns[0], count);
    const int64_t id = scan->trace_id;
    for (size_t i = 0; i < count; i++)
        ids[i] = id;
    scan->added += (int64_t)count;
    bool is_full = parquet_rows_are_full(scan->rows);
    if (is_full)
        draft_add(scan->draft, scan->rows, &scan->group);
    return is_full;
}

static int find_column(sqlite3_stmt *statement, const char *name)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        if (names_equal(bytes_of(sqlite3_column_name(statement, i)), bytes_of(name)))
            return i;
    return -1;
}

bool scan_statement(struct scan *scan, sqlite3_stmt *statement, struct error *error)
{
    size_t count = scan->table->column_names.count;
    int *places = xcalloc(count, sizeof *places), code = sqlite3_step(statement);
    for (size_t i = 0; i < count && code == SQLITE_ROW; i++)
        places[i] = find_column(statement, scan->table->column_names.items[i]);
    bool fits = true;
    for (; fits && code == SQLITE_ROW; code = sqlite3_step(statement)) {
        for (size_t i = 0; i < count && fits; i++) {
            struct cell cell = places[i] < 0 ? CELL_NULL : cell_of_column(statement, places[i]);
            fits = parquet_rows_add(scan->rows, i + 1, cell) || fail_misfit(scan, i, cell, error);
        }
        scan_end_rows(scan, fits);
    }
    free(places);
    return fits && (code == SQLITE_DONE || fail_statement(error, statement));
}

/* Takes over `why`. */
static bool check(int code, char *why, struct error *error)
{
    bool is_done = code == SQLITE_OK || fail(error, "%s", why ? why : sqlite3_errstr(code));
    sqlite3_free(why);
    return is_done;
}

static bool load_step(struct frame_copier *copier, struct error *error)
{
    struct frame *frame = copier->frame;
    if (!frame->loader)
        return true;
    uint64_t columns = UINT64_MAX >> (LAZY_COLUMNS_MAX - frame->column_count);
    int code =
        frame->loader->load(frame->loader_context, frame, columns, copier->first, copier->end);
    return check(code, frame_take_error(frame), error);
}

static bool copy_step(struct scan *scan, const struct stored *stored, struct error *error)
{
    struct frame_copier *copier = &scan->copier;
    size_t count = frame_copier_rows(copier);
    for (size_t i = 0; count && i < scan->table->column_names.count; i++) {
        int from = stored_find_column(stored, bytes_of(scan->table->column_names.items[i]));
        if (from < 0)
            parquet_column_add_nulls(&scan->rows->columns[i + 1], count);
        else if (!frame_copy(copier, from, scan->rows, i + 1))
            return fail_misfit(scan, i, copier->misfit, error);
    }
    scan_end_rows(scan, count);
    return true;
}

static void close_frame(struct stored *stored)
{
    frame_release(stored->frame);
    stored->frame = NULL;
}

static bool scan_frame(struct scan *scan, struct stored *stored, struct error *error)
{
    struct frame_copier *copier = &scan->copier;
    bool is_done = true;
    for (copier->end = 0; is_done;) {
        char *why = NULL;
        int code = stored_open(stored, &why);
        if (!check(code, why, error))
            return false;
        copier->frame = stored->frame;
        copier->first = copier->end;
        copier->end = MIN(copier->first + STEP_BLOCKS, frame_blocks(copier->frame));
        if (copier->first >= copier->end)
            break;
        is_done = load_step(copier, error) && copy_step(scan, stored, error);
        if (copier->frame->loader && copier->end % FRAME_BLOCKS == 0)
            close_frame(stored);
    }
    if (copier->end >= STEP_BLOCKS)
        close_frame(stored);
    return is_done;
}

/* Gives the rows that are not added yet. */
static bool scan_select(struct scan *scan, sqlite3 *db, const char *schema, struct error *error)
{
    char *sql = xasprintf("SELECT * FROM %s\"%s\" LIMIT -1 OFFSET %" PRId64, schema,
                          scan->table->name, scan->added);
    sqlite3_stmt *rows = statement_prepare(db, sql);
    bool is_done = rows ? scan_statement(scan, rows, error) : fail(error, "%s", sqlite3_errmsg(db));
    sqlite3_finalize(rows);
    free(sql);
    return is_done;
}

/* Most tables of most traces are, and preparing their views would be the larger part of the work.
 */
static bool is_plainly_empty(const struct stored *stored)
{
    struct view view;
    for (int depth = 0; stored && !stored->root && depth < VIEW_DEPTH_MAX; depth++)
        stored = view_parse(stored->sql, &view) ? store_find(stored->store, view.source) : NULL;
    return stored && btree_is_empty(&stored->store->file, stored->root);
}

static bool scan_stored(struct scan *scan, struct sql_session *session, struct error *error)
{
    struct store *store = NULL;
    char *why = NULL;
    int code = store_current(sql_connection(session), &store, &why);
    struct stored *stored = store ? store_find(store, bytes_of(scan->table->name)) : NULL;
    if (code != SQLITE_OK || !stored || is_plainly_empty(stored))
        return check(code, why, error);
    sqlite3 *db = sql_database(session);
    if (names_equal(stored->name, BYTES("args")) && args_are_known(stored))
        return scan_args(scan, store) || scan_select(scan, db, "main.", error);
    if (!stored_guess_base(stored)) /* The session's copy of such a view reads frames. */
        return scan_select(scan, db, "", error);
    code = stored_describe(stored, &why);
    return check(code, why, error) && (stored->is_filtered ? scan_select(scan, db, "main.", error)
                                                           : scan_frame(scan, stored, error));
}

static bool scan_module(struct scan *scan, struct sql_session *session, struct error *error)
{
    char *script = xasprintf("INCLUDE PERFETTO MODULE %s; SELECT * FROM \"%s\"",
                             scan->table->module, scan->table->name);
    sqlite3_stmt *rows = sql_run(session, "<export>", script, error);
    bool is_done = rows && scan_statement(scan, rows, error);
    is_done = rows && sql_finish(session, error) && is_done;
    free(script);
    return is_done;
}

struct sql_session *scan_open(const char *path, const struct sql_options *options,
                              struct error *error)
{
    sqlite3 *db = database_open_readonly(path, error);
    if (!db)
        return NULL;
    /* Else each of several hundred statements would lock the file, and look for a journal. */
    sqlite3_exec(db, "PRAGMA main.locking_mode = EXCLUSIVE", NULL, NULL, NULL);
    return sql_open(db, options, error);
}

bool scan_table(struct scan *scan, struct sql_session *session, struct error *error)
{
    return (scan->table->module ? scan_module : scan_stored)(scan, session, error);
}
