#include "batch/ledger.h"

#include "base/units.h"
#include "batch/progress.h"
#include "catalog/revision.h"
#include "catalog/store.h"
#include "config.h"

/* Starts a query whose rows suit needs_no_work(). */
#define SELECT_STATE                                                       \
    "SELECT id, source, member NOT NULL, pruned, converter_version, path," \
    "  id IN _no_ftrace_raw, " TRACE_IS_FINAL " "
enum { ID, SOURCE, IS_MEMBER, IS_PRUNED, CONVERTER, PATH, NO_FTRACE_RAW, IS_FINAL };

static const char doubt[] = "its archive's compressed data is corrupt, so its content may be wrong";

void ledger_begin(struct ledger *ledger, struct catalog *catalog,
                  const struct batch_options *options)
{
    catalog_execute(
        catalog,
        "PRAGMA synchronous = %s; CREATE TEMP TABLE seen (id INTEGER PRIMARY KEY, kept);"
        "BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS _no_ftrace_raw (trace_id INTEGER PRIMARY KEY)",
        options->sync ? "FULL" : "OFF");
    revision_make_table(catalog);
    *ledger = (struct ledger){catalog, options, trace_tables(catalog),
                              labeller_begin(&options->labels, catalog)};
}

void ledger_commit(struct ledger *ledger)
{
    catalog_execute(ledger->catalog, "COMMIT; BEGIN IMMEDIATE");
}

/* A failure that needed no new attempt is told again, and does not count as up to date. */
static void sum_up(struct catalog *catalog, struct batch_summary *summary)
{
    static const char sql[] =
        "SELECT status, kept, source, error, format, status IN ('ok', 'damaged') "
        "FROM seen CROSS JOIN trace USING (id)";
    struct progress progress = progress_begin(0);
    for (sqlite3_stmt *row = catalog_query(catalog, sql, NULL, 0); catalog_step(catalog, row);) {
        const char *name = column_text(row, 0);
        for (enum status status = 0; status < STATUS_COUNT; status++)
            summary->by_status[status] += strcmp(name, status_name(status)) == 0;
        summary->by_kind[file_kind_of(column_text(row, 4), NULL, NULL)] +=
            sqlite3_column_int(row, 5);
        if (sqlite3_column_int(row, 1) && strcmp(name, status_name(STATUS_FAILED)) == 0)
            progress_note(&progress, name, column_text(row, 2),
                          column_text(row, 3) ? column_text(row, 3) : "");
        else
            summary->up_to_date += sqlite3_column_int(row, 1);
    }
}

/* A folder that could not be read, or was not there, has been walked if it gave files. */
static void forget_unread_folders(struct catalog *catalog)
{
    catalog_execute(
        catalog,
        "CREATE TEMP TABLE walked AS SELECT id FROM trace AS folder "
        "WHERE content_hash IS NULL AND id NOT IN (SELECT id FROM seen) AND EXISTS "
        "  (SELECT 1 FROM trace CROSS JOIN seen USING (id) "
        "   WHERE %s AND file != folder.file);"
        "DELETE FROM tag WHERE trace_id IN walked; DELETE FROM trace WHERE id IN walked",
        SOURCE_IS_BELOW("folder.source"));
}

void ledger_end(struct ledger *ledger, bool is_complete, struct batch_summary *summary)
{
    struct catalog *catalog = ledger->catalog;
    sum_up(catalog, summary);
    labeller_end(&ledger->labeller);
    if (is_complete) {
        forget_unread_folders(catalog);
        trace_tables_finalize_ids(catalog);
    }
    catalog_execute(catalog, "COMMIT");
    VEC_FREE(&ledger->trace_tables);
}

static bool needs_no_work(const struct ledger *ledger, sqlite3_stmt *row)
{
    if (sqlite3_column_int(row, IS_PRUNED))
        return true;
    const char *converter = column_text(row, CONVERTER), *path = column_text(row, PATH);
    const bool is_final = sqlite3_column_int(row, IS_FINAL);
    if (!converter || strverscmp(converter, PACKAGE_VERSION) < 0)
        return false;
    if (!path)
        return is_final;
    if (sqlite3_column_int(row, NO_FTRACE_RAW) != ledger->options->no_ftrace_raw ||
        !store_has(ledger->catalog, path))
        return false;
    if (is_final)
        return true;
    if (revision_would_add_to(ledger->catalog, path))
        return false;
    revision_note(ledger->catalog, sqlite3_column_int64(row, ID));
    return true;
}

static void see(struct ledger *ledger, int64_t id, const char *source, bool is_kept)
{
    catalog_run(ledger->catalog, "INSERT OR IGNORE INTO seen VALUES (?, ?)",
                CELLS(cell_integer(id), cell_integer(is_kept)));
    labeller_apply(&ledger->labeller, id, source);
}

/* A row without a hash only said that the source could not be read, which is no longer so. */
static void forget_unread(struct ledger *ledger, const char *source)
{
    struct catalog *catalog = ledger->catalog;
    int64_t unread = catalog_run(
        catalog, "DELETE FROM trace WHERE source = ? AND content_hash IS NULL RETURNING id",
        CELLS(cell_text(source)));
    if (unread)
        catalog_run(catalog, "DELETE FROM tag WHERE trace_id = ?", CELLS(cell_integer(unread)));
}

static sqlite3_stmt *rows_of_file(struct ledger *ledger, const char *file, int64_t stamp)
{
    return catalog_query(ledger->catalog,
                         SELECT_STATE "FROM trace WHERE file = ? AND file_stamp = ?",
                         CELLS(cell_text(file), cell_integer(stamp)));
}

bool ledger_keep_file(struct ledger *ledger, const char *file, int64_t stamp)
{
    struct catalog *catalog = ledger->catalog;
    bool is_known = false, is_archive = false, needs_work = false;
    for (sqlite3_stmt *row = rows_of_file(ledger, file, stamp); catalog_step(catalog, row);) {
        is_known = true;
        is_archive |= sqlite3_column_int(row, IS_MEMBER);
        needs_work = needs_work || !needs_no_work(ledger, row);
    }
    if (!is_known || needs_work ||
        (is_archive &&
         !catalog_run(catalog, "SELECT 1 FROM _finished_archive WHERE file = ? AND file_stamp = ?",
                      CELLS(cell_text(file), cell_integer(stamp)))))
        return false;
    for (sqlite3_stmt *row = rows_of_file(ledger, file, stamp); catalog_step(catalog, row);)
        see(ledger, sqlite3_column_int64(row, ID), column_text(row, SOURCE), true);
    forget_unread(ledger, file);
    return true;
}

/* The source holds this row's content now, or with id 0 an archive. */
static void supersede_others(struct ledger *ledger, const char *source, int64_t id)
{
    forget_unread(ledger, source);
    catalog_run(
        ledger->catalog,
        "UPDATE trace SET superseded = id != ?2, file_stamp = iif(id = ?2, file_stamp, NULL) "
        "WHERE source = ?1 AND superseded != (id != ?2)",
        CELLS(cell_text(source), cell_integer(id)));
}

/* The id of the task's row, or 0. */
static int64_t find(struct ledger *ledger, const struct task *task, bool *is_done)
{
    int64_t id = 0;
    for (sqlite3_stmt *row = catalog_query(
             ledger->catalog, SELECT_STATE "FROM trace WHERE source = ? AND content_hash IS ?",
             CELLS(cell_text(task->source), cell_text(task->content_hash)));
         catalog_step(ledger->catalog, row);) {
        id = sqlite3_column_int64(row, ID);
        *is_done = needs_no_work(ledger, row);
    }
    return id;
}

/* A database without raw rows is about to take its place. If the batch is killed before that is
 * recorded, the row must not pass for up to date. */
static void disown_full_database(struct ledger *ledger, int64_t id)
{
    if (ledger->options->no_ftrace_raw &&
        catalog_run(ledger->catalog,
                    "UPDATE trace SET converter_version = NULL "
                    "WHERE id = ? AND path NOT NULL AND id NOT IN _no_ftrace_raw RETURNING id",
                    CELLS(cell_integer(id))))
        ledger_commit(ledger);
}

bool ledger_keep_content(struct ledger *ledger, const struct task *task)
{
    bool is_done = false;
    int64_t id = find(ledger, task, &is_done);
    if (id && !is_done)
        disown_full_database(ledger, id);
    if (!is_done)
        return false;
    catalog_run(ledger->catalog, "UPDATE trace SET file_stamp = ? WHERE id = ?",
                CELLS(cell_integer(task->origin->stamp), cell_integer(id)));
    catalog_run(ledger->catalog,
                "UPDATE trace SET status = 'ok', error = NULL WHERE id = ? AND error = ?",
                CELLS(cell_integer(id), cell_text(doubt)));
    supersede_others(ledger, task->source, id);
    see(ledger, id, task->source, true);
    return true;
}

static int64_t write_row(struct ledger *ledger, int64_t id, const struct task *task,
                         const Batch__Outcome *outcome, const char *path)
{
    static const char sql[] =
        "INSERT INTO trace (id, source, file, member, content_hash, path, status, error, format,"
        "  source_bytes, trace_bytes, database_bytes, row_count, seconds, converter_version,"
        "  file_stamp, recorded_at) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, round(?14, 6), ?15, ?16,"
        "  strftime('%Y-%m-%d %H:%M:%f', nullif(?17, 0) / 1000.0, 'unixepoch')) "
        "ON CONFLICT (id) DO UPDATE SET (path, status, error, format, source_bytes, trace_bytes,"
        "  database_bytes, row_count, seconds, converter_version, file_stamp, recorded_at) = "
        "  (?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, excluded.seconds, ?15, ?16, excluded.recorded_at)";
    const char *file = task->origin->file;
    catalog_run(
        ledger->catalog, sql,
        CELLS(id ? cell_integer(id) : CELL_NULL, cell_text(task->source), cell_text(file),
              cell_text(task->depth ? task->source + strlen(file) + 1 : NULL),
              cell_text(task->content_hash), cell_text(path),
              cell_text(status_name(outcome->status)),
              cell_text(*outcome->error ? outcome->error : NULL), cell_text(outcome->format),
              cell_integer(task->size), path ? cell_integer(outcome->trace_bytes) : CELL_NULL,
              path ? cell_integer(outcome->database_bytes) : CELL_NULL,
              path ? cell_integer(outcome->rows) : CELL_NULL,
              cell_real(monotonic_seconds() - task->began), cell_text(PACKAGE_VERSION),
              cell_integer(task->origin->stamp),
              cell_integer(outcome->recorded_ms ? outcome->recorded_ms : task->modified_ms)));
    return id ? id : sqlite3_last_insert_rowid(ledger->catalog->db);
}

void ledger_record(struct ledger *ledger, const struct task *task, const Batch__Outcome *outcome)
{
    bool has_database = outcome->status == STATUS_OK || outcome->status == STATUS_DAMAGED;
    bool was_done = false;
    int64_t id = find(ledger, task, &was_done);
    char *path = task->content_hash ? store_database_path(task->source, task->content_hash) : NULL;
    if (path && !has_database)
        store_remove(ledger->catalog, path);
    if (id)
        trace_tables_forget(ledger->catalog, &ledger->trace_tables, id);
    id = write_row(ledger, id, task, outcome, has_database ? path : NULL);
    free(path);
    if (has_database && ledger->options->no_ftrace_raw)
        catalog_run(ledger->catalog, "INSERT INTO _no_ftrace_raw VALUES (?)",
                    CELLS(cell_integer(id)));
    /* Any other failure may have been the machine's. */
    if (has_database || (outcome->is_no_trace && !task->damage))
        revision_note(ledger->catalog, id);
    if (task->content_hash)
        supersede_others(ledger, task->source, id);
    for (size_t i = 0; i < outcome->n_facts; i += 2)
        labeller_take_fact(&ledger->labeller, id, outcome->facts[i], outcome->facts[i + 1]);
    see(ledger, id, task->source, false);
}

void ledger_record_archive(struct ledger *ledger, const struct task *task)
{
    supersede_others(ledger, task->source, 0);
}

void ledger_doubt_members(struct ledger *ledger, const struct origin *origin, const char *archive)
{
    catalog_run(
        ledger->catalog,
        "UPDATE trace SET status = 'damaged', error = ? "
        "WHERE file = ? AND file_stamp = ? AND instr(source, ? || '/') = 1 AND status = 'ok' "
        "AND id IN (SELECT id FROM seen)",
        CELLS(cell_text(doubt), cell_text(origin->file), cell_integer(origin->stamp),
              cell_text(archive)));
}

void ledger_finish_archive(struct ledger *ledger, const struct origin *origin)
{
    catalog_run(ledger->catalog, "INSERT OR REPLACE INTO _finished_archive VALUES (?, ?)",
                CELLS(cell_text(origin->file), cell_integer(origin->stamp)));
}
