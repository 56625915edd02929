#include "batch/worker/damage.h"
#include "batch/fixtures.h"
#include "generated/tables/core.h"
#include "sql/statement.h"

/* `rows` are (name, idx, severity, value). */
static const char *damage_of(const char *rows)
{
    static struct error what;
    struct database db;
    database_init(&db, &trace_schema, NULL, NULL);
    struct buffer sql = {0};
    buffer_printf(&sql, "VALUES %s", rows);
    sqlite3 *parser = NULL;
    sqlite3_open(":memory:", &parser);
    sqlite3_stmt *values = statement_prepare(parser, sql.items);
    cr_assert(values);
    while (statement_next(values)) {
        struct stats_row *row = stats_row_add(&db);
        row->name = intern(&db, column_bytes(values, 0));
        row->idx = column_text(values, 1) ? sqlite3_column_int64(values, 1) : NULL_CELL;
        row->severity = intern(&db, column_bytes(values, 2));
        row->value = sqlite3_column_int64(values, 3);
    }
    sqlite3_finalize(values);
    sqlite3_close(parser);
    bool is_damaged = damage_find(&db, &what);
    return is_damaged ? what.message : "none";
}

Test(batch_damage, warnings_and_unmatched_ends_are_not_damage)
{
    cr_expect_str_eq(damage_of("('config_write_into_file_discard', 0, 'data_loss', 1),"
                               "('config_write_into_file_no_flush', NULL, 'error', 1),"
                               "('misplaced_end_event', NULL, 'data_loss', 12),"
                               "('traced_chunks_discarded', NULL, 'info', 8),"
                               "('tracemill_packets_not_imported', 90, 'notice', 2),"
                               "('ftrace_cpu_has_data_loss', 0, 'data_loss', 0)"),
                     "none");
}

Test(batch_damage, losses_are_summed_with_our_own_first)
{
    cr_expect_str_eq(damage_of("('perf_cpu_lost_records', 0, 'data_loss', 1000),"
                               "('perf_cpu_lost_records', 1, 'data_loss', 5),"
                               "('ftrace_bundle_tokenizer_errors', NULL, 'error', 1),"
                               "('tracemill_anything', NULL, 'data_loss', 7)"),
                     "(tracemill_anything = 7); (ftrace_bundle_tokenizer_errors = 1); "
                     "(perf_cpu_lost_records = 1,005)");
}

Test(batch_damage, a_wrap_excuses_only_its_own_buffer_and_no_hole)
{
#define WRAPPED "('traced_buf_chunks_overwritten', 0, 'info', 26),"
    cr_expect_str_eq(damage_of(WRAPPED "('traced_buf_patches_failed', 0, 'data_loss', 1)"), "none");
    cr_expect_str_eq(damage_of(WRAPPED "('traced_buf_patches_failed', 1, 'data_loss', 1)"),
                     "(traced_buf_patches_failed = 1)");
    cr_expect_str_eq(damage_of(WRAPPED "('traced_buf_sequence_packet_loss', 0, 'data_loss', 2)"),
                     "(traced_buf_sequence_packet_loss = 2)");
}

Test(batch_damage, from_real_packets, .init = enter_test_folder)
{
    make_trace_with("in/lost", 1, "packet { ftrace_events { cpu: 0 lost_events: true } }");
    make_trace_with("in/wrapped", 1,
                    "packet { trace_stats { buffer_stats { chunks_overwritten: 9"
                    "  write_wrap_count: 2 trace_writer_packet_loss: 1 } } }");
    run_ok("tracemill batch in -o out");
    expect_rows(CATALOG, "SELECT status, error LIKE '%ftrace_cpu_has_data_loss%' FROM trace",
                "damaged|1\nok|NULL");
}
