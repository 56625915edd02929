#include "query/summary.h"

#include "base/units.h"
#include "generated/wire/packet.h"
#include "sql/statement.h"
#include "wire/descriptor.h"

enum { INDEXES_SHOWN_MAX = 4, FILES_SHOWN_MAX = 8, NAMED_FILES_MAX = 3 };

static void print_facts(sqlite3 *db, FILE *out)
{
    sqlite3_stmt *fact = statement_prepare(
        db, "WITH shown(place, name, label) AS (VALUES (1, 'trace_type', 'format'),"
            " (2, 'trace_uuid', 'uuid'), (3, 'system_name', 'system'),"
            " (4, 'system_release', 'release'), (5, 'android_build_fingerprint', 'build'),"
            " (6, 'benchmark_name', 'benchmark'), (7, 'benchmark_story_name', 'story'),"
            " (8, 'benchmark_label', 'label')) "
            "SELECT label, str_value FROM shown JOIN metadata USING (name) WHERE machine_id IS "
            "NULL OR machine_id = 0"
            " GROUP BY place, str_value ORDER BY place, min(id)");
    while (statement_next(fact)) {
        fprintf(out, "%-10s ", column_text(fact, 0));
        print_printable(out, column_bytes(fact, 1));
        fputc('\n', out);
    }
    sqlite3_finalize(fact);
    sqlite3_stmt *extent = statement_prepare(
        db, "SELECT (end_ts - start_ts) / 1e9, (SELECT sum(int_value) FROM metadata"
            " WHERE name = 'trace_size_bytes') FROM trace_bounds");
    if (statement_next(extent))
        fprintf(out, "%-10s %s\n%-10s %s\n", "duration",
                format_seconds(sqlite3_column_double(extent, 0)).text, "trace size",
                format_size((uint64_t)sqlite3_column_int64(extent, 1)).text);
    sqlite3_finalize(extent);
}

static void print_guests(sqlite3 *db, FILE *out)
{
    sqlite3_stmt *guest = statement_prepare(
        db, "SELECT id || ', id ' || raw_id || ' in the trace' || ifnull(', ' || name, '')"
            " || ifnull(', ' || sysname || ifnull(' ' || [release], ''), '')"
            " || ifnull(', ' || android_build_fingerprint, '') FROM machine WHERE id > 0");
    while (statement_next(guest)) {
        fprintf(out, "%-10s ", "machine");
        print_printable(out, column_bytes(guest, 0));
        fputc('\n', out);
    }
    sqlite3_finalize(guest);
}

/* Databases of earlier releases lack these tables, and then nothing is printed. */
static void print_sums(sqlite3 *db, FILE *out)
{
    sqlite3_stmt *sum = statement_prepare(
        db, "SELECT printf('%s: %s %s', sample_type_type, iif(total = round(total),"
            "  printf('%,d', total), total), sample_type_unit) FROM aggregate_profile JOIN"
            "  (SELECT aggregate_profile_id AS id, total(value) AS total FROM aggregate_sample"
            "   GROUP BY 1) USING (id) ORDER BY id");
    while (statement_next(sum)) {
        fprintf(out, "%-10s ", "sum of");
        print_printable(out, column_bytes(sum, 0));
        fputc('\n', out);
    }
    sqlite3_finalize(sum);
}

/* NULL for a database that is older than the table. */
static sqlite3_stmt *prepare_for_merged(sqlite3 *db, const char *select)
{
    char *sql =
        sqlite3_mprintf("WITH merged AS (SELECT * FROM trace_file WHERE processing_order >= 0"
                        " AND EXISTS (SELECT 1 FROM trace_file WHERE processing_order > 0)) %s",
                        select);
    sqlite3_stmt *statement = statement_prepare(db, sql);
    sqlite3_free(sql);
    return statement;
}

void summary_print_files(sqlite3 *db, FILE *out)
{
    sqlite3_stmt *file =
        prepare_for_merged(db, "SELECT name, trace_type, count(*) OVER () FROM merged ORDER BY id");
    for (int shown = 0; shown < FILES_SHOWN_MAX && statement_next(file); shown++) {
        const int count = sqlite3_column_int(file, 2);
        if (!shown)
            fprintf(out, "Merged %s files: ", format_count(count).text);
        print_printable(out, column_bytes(file, 0));
        fputs(" (", out);
        print_printable(out, column_bytes(file, 1));
        fputs(shown + 1 == count             ? ").\n"
              : shown + 1 == FILES_SHOWN_MAX ? "), and more that trace_file lists.\n"
                                             : "), ",
              out);
    }
    sqlite3_finalize(file);
}

static bool print_row_count(sqlite3 *db, struct bytes table, FILE *out)
{
    char *sql = sqlite3_mprintf("SELECT count(*) FROM \"%w\"", table.data);
    sqlite3_stmt *count = statement_prepare(db, sql);
    bool done = statement_next(count);
    if (done && sqlite3_column_int64(count, 0)) {
        fprintf(out, "%14s  ", format_count(sqlite3_column_int64(count, 0)).text);
        print_printable(out, table);
        fputc('\n', out);
    }
    sqlite3_finalize(count);
    sqlite3_free(sql);
    return done;
}

bool summary_print_contents(sqlite3 *db, FILE *out)
{
    print_facts(db, out);
    print_guests(db, out);
    print_sums(db, out);
    summary_print_files(db, out);
    fprintf(out, "\n%14s  table\n", "rows");
    /* Leaves out the views that only repeat other tables' rows. */
    sqlite3_stmt *table = statement_prepare(
        db,
        "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB '_*'"
        " AND name NOT GLOB '*_track' AND name NOT IN ('counters', 'instant', 'raw', 'sched_slice',"
        " 'slices', 'thread_slice', 'process_slice', 'thread_or_process_slice') ORDER BY name");
    bool done = table;
    while (done && statement_next(table))
        done = print_row_count(db, column_bytes(table, 0), out);
    return sqlite3_finalize(table) == SQLITE_OK && done;
}

static void print_index(FILE *out, struct bytes counter, int64_t index, int64_t value)
{
    const struct field_descriptor *packet =
        descriptor_field(builtin_type(MESSAGE_TracePacket), (uint32_t)index);
    if (bytes_equal(counter, BYTES("tracemill_packets_not_imported")) && packet)
        fprintf(out, "%s %s", format_count(value).text, packet->name.data);
    else if (bytes_equal(counter, BYTES("tracemill_corrupt_bytes")) && index >= 0)
        fprintf(out, "%s bytes at offset %lld", format_count(value).text, (long long)index);
    else if (bytes_equal(counter, BYTES("tracemill_compressed_data_damaged")))
        fprintf(out, "at offset %lld", (long long)index);
    else
        fprintf(out, "[%lld] = %s", (long long)index, format_count(value).text);
}

static void print_values(sqlite3 *db, struct bytes counter, int64_t file, FILE *out)
{
    sqlite3_stmt *row = statement_prepare(
        db,
        "SELECT idx, value, machine_id FROM stats WHERE name = ? AND trace_id = ? AND value != 0"
        " ORDER BY machine_id, idx");
    sqlite3_bind_int64(row, 2, file);
    sqlite3_bind_text(row, 1, counter.data, (int)counter.size, SQLITE_STATIC);
    bool names_all = bytes_equal(counter, BYTES("tracemill_packets_not_imported"));
    int count = 0, shown_max = names_all ? 16 * INDEXES_SHOWN_MAX : INDEXES_SHOWN_MAX;
    for (; statement_next(row); count++) {
        if (bytes_equal(counter, BYTES("tracemill_log_year_assumed"))) {
            fprintf(out, " = %lld", sqlite3_column_int64(row, 1));
        } else if (sqlite3_column_type(row, 0) == SQLITE_NULL && count < shown_max) {
            fprintf(out, "%s%s", count ? ", " : " = ",
                    format_count(sqlite3_column_int64(row, 1)).text);
        } else if (count < shown_max) {
            fputs(count ? ", " : ": ", out);
            print_index(out, counter, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1));
        }
        if (count < shown_max && sqlite3_column_int(row, 2))
            fprintf(out, " on machine %d", sqlite3_column_int(row, 2));
    }
    if (count > shown_max)
        fprintf(out, " and %d more", count - shown_max);
    sqlite3_finalize(row);
}

/* Where there are several, and the counter is not about them all. */
static void print_file_name(sqlite3 *db, struct bytes counter, int64_t id, FILE *out)
{
    if (bytes_start_with(counter, BYTES("tracemill_files_")) ||
        bytes_start_with(counter, BYTES("tracemill_manifest_")) ||
        bytes_equal(counter, BYTES("tracemill_invalid_utf8_bytes")))
        return;
    sqlite3_stmt *file = prepare_for_merged(db, "SELECT name FROM merged WHERE id = ?");
    sqlite3_bind_int64(file, 1, id);
    if (statement_next(file)) {
        print_printable(out, column_bytes(file, 0));
        fputs(": ", out);
    }
    sqlite3_finalize(file);
}

static void print_wrapped_buffers(sqlite3 *db, FILE *out)
{
    sqlite3_stmt *buffer = statement_prepare(
        db,
        "SELECT idx, value, (SELECT value FROM stats w WHERE w.name = 'traced_buf_bytes_written'"
        "  AND w.idx = o.idx AND w.trace_id = o.trace_id), trace_id "
        "FROM stats o WHERE name = 'traced_buf_bytes_overwritten' AND value > 0");
    while (statement_next(buffer)) {
        fputs("note: ", out);
        print_file_name(db, NO_BYTES, sqlite3_column_int64(buffer, 3), out);
        fprintf(out,
                "Ring buffer %lld wrapped and overwrote the oldest %s of the %s written to it.\n",
                sqlite3_column_int64(buffer, 0),
                format_size((uint64_t)sqlite3_column_int64(buffer, 1)).text,
                format_size((uint64_t)sqlite3_column_int64(buffer, 2)).text);
    }
    sqlite3_finalize(buffer);
}

int summary_print_problems(sqlite3 *db, FILE *out)
{
    /* Our own counters come first: a truncated file explains much of the rest. */
    sqlite3_stmt *counter = statement_prepare(
        db,
        "SELECT *, count(*) OVER same, min(trace_id) OVER same FROM ("
        "SELECT DISTINCT name, description, severity != 'notice', CASE severity"
        "  WHEN 'data_loss' THEN 'data loss' WHEN 'error' THEN 'error' ELSE 'note' END AS kind,"
        " trace_id "
        "FROM stats WHERE value != 0 AND severity != 'info' "
        /* As in Perfetto, a sound perf.data raises these two. Damage has counters of ours. */
        "  AND name != 'perf_record_skipped' AND (name != 'clock_sync_unrelatable_clock_domains'"
        "    OR value > (SELECT count(*) FROM metadata m"
        "      WHERE m.name = 'trace_type' AND str_value = 'perf' AND m.trace_id = "
        "stats.trace_id))) "
        "WINDOW same AS (PARTITION BY name, description) "
        "ORDER BY kind, name NOT GLOB 'tracemill_*', name, trace_id");
    int problems = 0;
    while (statement_next(counter)) {
        problems += sqlite3_column_int(counter, 2);
        const int64_t file = sqlite3_column_int64(counter, 4),
                      files = sqlite3_column_int64(counter, 5);
        const bool is_common = files > NAMED_FILES_MAX;
        if (!out || (is_common && file != sqlite3_column_int64(counter, 6)))
            continue;
        fprintf(out, "%s: ", column_text(counter, 3));
        print_file_name(db, column_bytes(counter, 0), file, out);
        print_printable(out, column_bytes(counter, 1));
        fputs(" (", out);
        print_printable(out, column_bytes(counter, 0));
        print_values(db, column_bytes(counter, 0), file, out);
        if (is_common)
            fprintf(out, "; also in %s more files", format_count(files - 1).text);
        fputs(")\n", out);
    }
    sqlite3_finalize(counter);
    if (out)
        print_wrapped_buffers(db, out);
    return problems;
}
