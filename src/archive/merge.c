/* Each part is attached as `part`, and merged in one transaction. The temporary table `ids` maps
 * the id of each of its traces to the id here, and says whether its row is `taken`. */
#include "archive/merge.h"

#include "base/alloc.h"
#include "base/file.h"
#include "catalog/metric_store.h"
#include "catalog/revision.h"
#include "catalog/share_log.h"
#include "catalog/store.h"
#include "catalog/trace_tables.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

static bool copy_file(const char *from, const char *to)
{
    int in = open(from, O_RDONLY | O_CLOEXEC);
    int out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    ssize_t sent = out < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(out, in, NULL, GIB);
    bool is_copied = sent == 0 && fsync(out) == 0;
    int cause = errno;
    if (in >= 0)
        close(in);
    if (out >= 0)
        close(out);
    errno = cause;
    return is_copied;
}

/* A database is never changed in place, so two archives can share one file. */
static bool bring_database(const struct catalog *catalog, const char *part, const char *path,
                           struct error *error)
{
    char *from = xasprintf("%s/%s", part, path), *to = xasprintf("%s/%s", catalog->folder, path);
    char *draft = xasprintf("%s/" STORE_SCRATCH "/merged", catalog->folder);
    bool is_here = ((link(from, draft) == 0 || copy_file(from, draft)) && rename(draft, to) == 0) ||
                   fail_errno(error, "cannot copy %s to %s", from, catalog->folder);
    unlink(draft);
    free(draft);
    free(from);
    free(to);
    return is_here;
}

/* The columns of a part's trace beside the same trace here. */
enum { ID, PATH, ID_HERE, PATH_HERE, IS_READ_AT_LAST, CONVERTER, CONVERTER_HERE, ROWS_DIFFER };

static bool is_improvement(const struct catalog *catalog, sqlite3_stmt *row)
{
    if (sqlite3_column_type(row, ID_HERE) == SQLITE_NULL ||
        sqlite3_column_int(row, IS_READ_AT_LAST))
        return true;
    if (!column_text(row, PATH) || !column_text(row, PATH_HERE))
        return false;
    /* One version makes other rows only if the part was converted again, with other options or
     * under a later revision. */
    int newer = strverscmp(column_text(row, CONVERTER), column_text(row, CONVERTER_HERE));
    return newer > 0 || (newer == 0 && sqlite3_column_int(row, ROWS_DIFFER)) ||
           !store_has(catalog, column_text(row, PATH_HERE));
}

static bool choose_rows(struct catalog *catalog, const struct catalog *part,
                        struct merge_summary *summary, struct error *error)
{
    int64_t last_id =
        catalog_run(catalog,
                    "SELECT max(last_final_id, (SELECT ifnull(max(id), 0) FROM main.trace)) "
                    "FROM main._numbering",
                    NULL, 0);
    sqlite3_stmt *row = catalog_query(
        catalog,
        "SELECT there.id, there.path, here.id, here.path,"
        "  here.status = 'failed' AND there.status != 'failed'"
        "    OR here.status = 'skipped' AND there.status IN ('ok', 'damaged'),"
        "  ifnull(there.converter_version, ''), ifnull(here.converter_version, ''),"
        "  there.row_count != here.row_count"
        "    AND (SELECT total(revision) FROM part_revision WHERE trace_id = there.id)"
        "      >= (SELECT total(revision) FROM main._revision WHERE trace_id = here.id) "
        "FROM part.trace AS there LEFT JOIN main.trace AS here "
        "ON here.source = there.source AND here.content_hash IS there.content_hash "
        "ORDER BY there.id",
        NULL, 0);
    while (catalog_step(catalog, row)) {
        const char *path = column_text(row, PATH);
        int64_t id = sqlite3_column_int64(row, ID_HERE);
        bool is_taken = is_improvement(catalog, row);
        if (is_taken && path && !(store_owns(path) && store_has(part, path))) {
            summary->missing++;
            is_taken = id == 0;
        } else if (is_taken && path && !bring_database(catalog, part->folder, path, error)) {
            sqlite3_reset(row);
            return false;
        }
        last_id += !id;
        summary->added += !id;
        summary->replaced += id && is_taken;
        summary->kept += !is_taken;
        catalog_run(catalog, "INSERT OR IGNORE INTO ids VALUES (?, ?, ?)",
                    CELLS(cell_of_column(row, ID), cell_integer(id ? id : last_id),
                          cell_integer(is_taken)));
    }
    return true;
}

/* Copies the rows of a table that is keyed by trace. A trace that is taken loses the rows it had
 * here; any other gets the part's only if it has none, as when metrics were computed there. */
static void copy_trace_rows(struct catalog *catalog, const char *table, const char *key)
{
    for (sqlite3_stmt *row =
             catalog_query(catalog,
                           "SELECT group_concat(printf('\"%w\"', name)),"
                           "  group_concat(iif(name = ?2, 'ids.here', printf('t.\"%w\"', name))) "
                           "FROM pragma_table_info(?1, 'part')",
                           CELLS(cell_text(table), cell_text(key)));
         catalog_step(catalog, row);)
        catalog_execute(catalog,
                        "DELETE FROM main.\"%w\" WHERE %s IN (SELECT here FROM ids WHERE taken);"
                        "INSERT OR IGNORE INTO main.\"%w\" (%s) SELECT %s "
                        "FROM part.\"%w\" AS t JOIN ids ON ids.there = t.%s "
                        "WHERE ids.here NOT IN (SELECT %s FROM main.\"%w\" WHERE %s NOT NULL)",
                        table, key, table, column_text(row, 0), column_text(row, 1), table, key,
                        key, table, key);
}

/* The tables of metric_store.h have ids of their own, so their rows cannot just be copied. */
#define NOT_OF_METRICS "tbl_name != 'metric' AND tbl_name NOT GLOB '_metric_*' "

static void copy_metrics(struct catalog *catalog)
{
    struct metric_writer writer = metric_writer_open(catalog);
    for (sqlite3_stmt *row = catalog_query(
             catalog,
             "SELECT there, here FROM ids "
             "WHERE NOT EXISTS (SELECT 1 FROM main._metric_sheet WHERE trace_id = here) "
             "AND NOT EXISTS (SELECT 1 FROM main._metric_row WHERE trace_id = here)",
             NULL, 0);
         catalog_step(catalog, row);) {
        metric_writer_stage(&writer, "part", sqlite3_column_int64(row, 0));
        metric_writer_store(&writer, sqlite3_column_int64(row, 1));
    }
    metric_writer_close(&writer);
}

static void create_missing_tables(struct catalog *catalog)
{
    struct name_list definitions = catalog_list(
        catalog, "SELECT sql FROM part.sqlite_schema WHERE " NOT_OF_METRICS
                 "AND type IN ('table', 'index', 'view') AND name NOT LIKE 'sqlite%' "
                 "AND name NOT IN (SELECT name FROM main.sqlite_schema) ORDER BY rowid");
    VEC_FOR_EACH (definition, &definitions)
        catalog_execute(catalog, "%s", *definition);
    VEC_FREE(&definitions);
}

static bool has_name(const struct name_list *list, const char *name)
{
    VEC_FOR_EACH (item, list)
        if (strcmp(*item, name) == 0)
            return true;
    return false;
}

static void copy_tables(struct catalog *catalog)
{
    create_missing_tables(catalog);
    struct name_list by_trace = trace_tables(catalog);
    struct name_list tables = catalog_list(
        catalog, "SELECT name FROM part.sqlite_schema WHERE type = 'table' AND " NOT_OF_METRICS
                 "AND name NOT IN ('trace', '_numbering') AND name NOT LIKE 'sqlite%'");
    copy_trace_rows(catalog, "trace", "id");
    VEC_FOR_EACH (table, &by_trace)
        if (!has_name(&tables, *table))
            catalog_execute(catalog,
                            "DELETE FROM main.\"%w\" "
                            "WHERE trace_id IN (SELECT here FROM ids WHERE taken)",
                            *table);
    VEC_FOR_EACH (table, &tables) {
        if (has_name(&by_trace, *table))
            copy_trace_rows(catalog, *table, "trace_id");
        else
            catalog_execute(catalog,
                            "INSERT OR IGNORE INTO main.\"%w\" "
                            "SELECT * FROM part.\"%w\" EXCEPT SELECT * FROM main.\"%w\"",
                            *table, *table, *table);
    }
    if (metric_store_exists(catalog, "part"))
        copy_metrics(catalog);
    VEC_FREE(&by_trace);
    VEC_FREE(&tables);
}

/* A source may go back to earlier content, which adds no row. The part decides which is current,
 * if it knows the one that is current here. */
static void follow_returns(const struct catalog *catalog)
{
    catalog_execute(
        catalog,
        "UPDATE main.trace SET superseded = known.superseded, file_stamp = known.file_stamp "
        "FROM ids JOIN part.trace AS known ON known.id = ids.there "
        "WHERE trace.id = ids.here AND trace.superseded != known.superseded AND trace.source IN "
        "  (SELECT source FROM main.trace WHERE NOT superseded AND id IN (SELECT here FROM ids))");
}

/* What a batch does when a source's content changes, or it can be read at last. */
static void supersede_earlier_rows(const struct catalog *catalog)
{
    catalog_execute(
        catalog,
        "CREATE TEMP TABLE current AS SELECT source, id FROM main.trace "
        "WHERE id IN (SELECT here FROM ids WHERE taken) AND content_hash NOT NULL "
        "AND NOT superseded;"
        "UPDATE main.trace SET superseded = 1, file_stamp = NULL "
        "WHERE source IN (SELECT source FROM current) AND id NOT IN (SELECT id FROM current);"
        "UPDATE main.trace AS unread SET superseded = 1 "
        "WHERE content_hash IS NULL AND id NOT IN (SELECT here FROM ids) "
        "AND EXISTS (SELECT 1 FROM part.trace WHERE %s);"
        "DELETE FROM main.tag WHERE trace_id IN "
        "  (SELECT id FROM main.trace WHERE superseded AND content_hash IS NULL);"
        "DELETE FROM main.trace WHERE superseded AND content_hash IS NULL;"
        "DROP TABLE current",
        SOURCE_IS_BELOW("unread.source"));
}

static void copy_revisions(struct catalog *catalog)
{
    revision_make_table(catalog);
    catalog_execute(catalog,
                    "CREATE TEMP TABLE part_revision (trace_id INTEGER PRIMARY KEY, revision)");
    if (catalog_run(catalog, "SELECT 1 FROM part.sqlite_schema WHERE name = '_revision'", NULL, 0))
        catalog_execute(catalog, "INSERT INTO part_revision SELECT * FROM part._revision");
}

static bool merge_part(struct catalog *catalog, const char *folder, struct merge_summary *summary,
                       struct error *error)
{
    struct catalog *part = catalog_open(folder, CATALOG_READ, error);
    if (!part)
        return false;
    catalog_execute(catalog,
                    "ATTACH %Q AS part; BEGIN;"
                    "CREATE TEMP TABLE ids (there INTEGER PRIMARY KEY, here INTEGER, taken)",
                    sqlite3_db_filename(part->db, "main"));
    copy_revisions(catalog);
    bool is_merged = choose_rows(catalog, part, summary, error);
    if (is_merged) {
        copy_tables(catalog);
        supersede_earlier_rows(catalog);
        follow_returns(catalog);
    }
    catalog_execute(catalog, "%s; DETACH part",
                    is_merged ? "DROP TABLE ids; DROP TABLE part_revision; COMMIT" : "ROLLBACK");
    catalog_close(part);
    return is_merged;
}

/* A shard that is absent or still running would otherwise go missing without a word. */
static bool check_part(const char *folder, struct error *error)
{
    struct catalog *part = catalog_open(folder, CATALOG_READ, error);
    bool is_ready =
        part && (!catalog_is_being_written(part) ||
                 fail(error, "%s is in use: another tracemill is still writing to it", folder));
    catalog_close(part);
    return is_ready;
}

bool archive_merge(char *const *parts, size_t count, const char *folder,
                   struct merge_summary *summary, struct error *error)
{
    *summary = (struct merge_summary){0};
    for (size_t i = 0; i < count; i++)
        if (!check_part(parts[i], error))
            return false;
    struct catalog *catalog = store_open(folder, CATALOG_CREATE, error);
    if (!catalog)
        return false;
    bool is_merged = true;
    for (size_t i = 0; i < count && is_merged; i++)
        is_merged = path_is_same(parts[i], folder) || merge_part(catalog, parts[i], summary, error);
    if (is_merged) {
        catalog_execute(catalog, "BEGIN");
        trace_tables_finalize_ids(catalog);
        catalog_execute(catalog, "COMMIT");
        summary->lacks_shares = share_log_print_missing(catalog, stderr, "tracemill: warning: ");
    }
    store_close(catalog, true, is_merged);
    return is_merged;
}
