#include "archive/health.h"

#include "base/units.h"
#include "catalog/revision.h"
#include "catalog/share_log.h"
#include "catalog/side_files.h"
#include "catalog/status.h"
#include "catalog/store.h"
#include "config.h"
#include "query/output.h"
#include "storage/open.h"

enum { LISTED_MAX = 20 };

#define WITH_STATUS(status)                                                               \
    "SELECT id, source, error FROM trace WHERE status = '" status "' AND NOT superseded " \
    "ORDER BY recorded_at DESC, id LIMIT ?"

static void print_statuses(struct catalog *catalog, FILE *out)
{
    print_printable(out, bytes_of(catalog->folder));
    fprintf(out, ": %s in the catalog\n",
            format_count(catalog_run(catalog, "SELECT count(*) FROM trace", NULL, 0)).text);
    for (enum status status = 0; status < STATUS_COUNT; status++)
        fprintf(out, "  %-10s %s\n", status_name(status),
                format_count(catalog_run(catalog, "SELECT count(*) FROM trace WHERE status = ?",
                                         CELLS(cell_text(status_name(status)))))
                    .text);
}

static void print_kinds(struct catalog *catalog, FILE *out)
{
    int64_t counts[FILE_KINDS] = {0};
    for (sqlite3_stmt *row = catalog_query(
             catalog,
             "SELECT format, count(*) FROM trace WHERE status IN ('ok', 'damaged') GROUP BY 1",
             NULL, 0);
         catalog_step(catalog, row);)
        counts[file_kind_of(column_text(row, 0), NULL, NULL)] += sqlite3_column_int64(row, 1);
    const char *kinds = file_kinds_spell(counts);
    if (kinds)
        fprintf(out, "  %-10s %s\n", "kinds", kinds);
}

static void print_totals(struct catalog *catalog, FILE *out)
{
    enum { DATABASES, SOURCE_BYTES, DATABASE_BYTES, PRUNED, FIRST, LAST };
    for (sqlite3_stmt *row =
             catalog_query(catalog,
                           "SELECT count(path), total(source_bytes) FILTER (WHERE path NOT NULL),"
                           "  total(database_bytes) FILTER (WHERE path NOT NULL), total(pruned),"
                           "  datetime(min(recorded_at)), datetime(max(recorded_at)) "
                           "FROM trace WHERE status IN ('ok', 'damaged')",
                           NULL, 0);
         catalog_step(catalog, row);) {
        fprintf(out, "  %-10s %s (%s, from %s of traces)\n", "databases",
                format_count(sqlite3_column_int64(row, DATABASES)).text,
                format_size((uint64_t)sqlite3_column_int64(row, DATABASE_BYTES)).text,
                format_size((uint64_t)sqlite3_column_int64(row, SOURCE_BYTES)).text);
        if (sqlite3_column_int64(row, PRUNED))
            fprintf(out, "  %-10s %s\n", "pruned",
                    format_count(sqlite3_column_int64(row, PRUNED)).text);
        if (column_text(row, FIRST) && column_text(row, LAST))
            fprintf(out, "  %-10s %s to %s UTC\n", "recorded", column_text(row, FIRST),
                    column_text(row, LAST));
    }
}

static void print_stale(struct catalog *catalog, FILE *out)
{
    int64_t missing = 0, outdated = 0;
    for (sqlite3_stmt *row = catalog_query(
             catalog, "SELECT path, ifnull(converter_version, '') FROM trace WHERE path NOT NULL",
             NULL, 0);
         catalog_step(catalog, row);) {
        missing += !store_has(catalog, column_text(row, 0));
        outdated += strverscmp(column_text(row, 1), PACKAGE_VERSION) < 0;
    }
    if (missing)
        fprintf(out, "  %-10s %s (run the batch again to restore)\n", "missing",
                format_count(missing).text);
    if (outdated)
        fprintf(out, "  %-10s %s (run the batch again to renew)\n", "outdated",
                format_count(outdated).text);
    const int64_t unread = revision_count_unread(catalog);
    if (unread)
        fprintf(out,
                "  %-10s %s (skipped or failed under an earlier release; run the batch again)\n",
                "to retry", format_count(unread).text);
}

static void print_reduced(struct catalog *catalog, FILE *out)
{
    int64_t count =
        database_has_table(catalog->db, "_no_ftrace_raw")
            ? catalog_run(catalog, "SELECT count(path) FROM trace WHERE id IN _no_ftrace_raw", NULL,
                          0)
            : 0;
    if (count)
        fprintf(out, "  %-10s %s (converted with --no-ftrace-raw)\n", "no raw",
                format_count(count).text);
}

/* The query's one parameter is a limit on its rows. */
static bool print_list(struct catalog *catalog, FILE *out, const char *title, const char *sql,
                       struct error *error)
{
    int64_t count = 0;
    for (sqlite3_stmt *row = catalog_query(catalog, sql, CELLS(cell_integer(-1)));
         catalog_step(catalog, row);)
        count++;
    if (count == 0)
        return true;
    fprintf(out, "\n%s", title);
    if (count > LISTED_MAX)
        fprintf(out, " (the latest %d of %s)", LISTED_MAX, format_count(count).text);
    fputs(":\n", out);
    return output_statement(out, OUTPUT_TABLE,
                            catalog_query(catalog, sql, CELLS(cell_integer(LISTED_MAX))), error);
}

bool archive_print_health(const char *folder, FILE *out, struct error *error)
{
    static const char labels[] =
        "SELECT label, datetime(max(recorded_at)) AS recorded_at, count(DISTINCT story) AS stories,"
        "  sum(status = 'ok') AS ok, sum(status = 'damaged') AS damaged,"
        "  sum(status = 'failed') AS failed, count(nullif(had_failures, 0)) AS had_failures "
        "FROM trace WHERE label NOT NULL AND status != 'skipped' AND id NOT IN (SELECT id FROM "
        "side_file) "
        "GROUP BY label ORDER BY max(recorded_at) DESC, label LIMIT ?";
    struct catalog *catalog = catalog_open(folder, CATALOG_READ, error);
    if (!catalog)
        return false;
    print_statuses(catalog, out);
    print_kinds(catalog, out);
    print_totals(catalog, out);
    print_stale(catalog, out);
    print_reduced(catalog, out);
    share_log_print_missing(catalog, out, "  incomplete ");
    side_files_find(catalog, NULL);
    bool is_printed = print_list(catalog, out, "Labels", labels, error) &&
                      print_list(catalog, out, "Failed", WITH_STATUS("failed"), error) &&
                      print_list(catalog, out, "Damaged", WITH_STATUS("damaged"), error);
    catalog_close(catalog);
    return is_printed;
}
