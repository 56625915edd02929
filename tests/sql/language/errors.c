#include "sql/language/script.h"

TestSuite(sql_errors, .init = start_session, .fini = end_session);

Test(sql_errors, the_line_is_shown_whatever_the_file_looks_like)
{
    expect_result("\xef\xbb\xbfSELECT 1;\r\n\tSELECT '\xc3\xa9', nme\r\nFROM slice;",
                  "q.sql:2:14: no such column: nme\n"
                  "   SELECT '\xc3\xa9', nme\n"
                  "               ^");
    expect_mistake("SELECT 1;\nSELECT * FROM slice JOIN nowhere",
                   "q.sql:2:26: no such table: nowhere");
    expect_mistake("SELECT 1 +", "q.sql:1:11: incomplete input");
    const char *story = run_script("SELECT %1000s oops, %1000s 1", "", "");
    expect_contains(story, "q.sql:1:1009: ");
    cr_expect_lt(strlen(story), 300);
}

Test(sql_errors, the_way_leads_back_through_macros_views_and_functions)
{
    expect_result("CREATE PERFETTO MACRO m() RETURNS Expr AS length(nme);\n"
                  "CREATE VIEW v AS SELECT m!() AS nme2 FROM slice;\n"
                  "SELECT 1 AS nme FROM v",
                  "q.sql:1:50: no such column: nme\n"
                  "  CREATE PERFETTO MACRO m() RETURNS Expr AS length(nme);\n"
                  "                                                   ^\n"
                  "in macro m, called at q.sql:2:25\n"
                  "  CREATE VIEW v AS SELECT m!() AS nme2 FROM slice;\n"
                  "                          ^\n"
                  "in view v, read at q.sql:3:22\n"
                  "  SELECT 1 AS nme FROM v\n"
                  "                       ^");
    const char *story =
        run_script("CREATE PERFETTO FUNCTION f(x LONG) RETURNS LONG AS\nSELECT abs($x);\n"
                   "CREATE VIEW w AS SELECT f(-9223372036854775807 - 1);\nSELECT * FROM w");
    expect_contains(story, "q.sql:2:1: integer overflow");
    expect_contains(story, "in function f, called at q.sql:3:25");
    expect_contains(story, "in view w, read at q.sql:4:15");
}

Test(sql_errors, a_mistake_in_an_argument_is_shown_where_it_was_written)
{
    expect_mistake("SELECT cast_int!(1 + nme)", "q.sql:1:22: no such column: nme");
}

Test(sql_errors, hints_say_what_is_missing)
{
    expect_mistake("SELECT * FROM slice_self_dur", "INCLUDE PERFETTO MODULE slices.self_dur;");
    expect_mistake("SELECT time_to_ms(1)", "INCLUDE PERFETTO MODULE time.conversion;");
    expect_mistake("SELECT * FROM android_freezer_events",
                   "android.freezer, which is not built in");
    expect_mistake("SELECT * FROM __intrinsic_nothing", "Perfetto's internals");
    if (sqlite3_libversion_number() < 3044000)
        expect_mistake("SELECT json_group_array(name ORDER BY ts) FROM slice", "needs SQLite 3.44");
}

Test(sql_errors, a_date_format_that_sqlite_lacks_is_not_null_in_silence)
{
    expect_result("SELECT strftime('%F %T %%R %R', 86461, 'unixepoch')",
                  "1970-01-02 00:01:01 %R 00:01");
    if (sqlite3_libversion_number() >= 3046000)
        return;
    expect_mistake("SELECT strftime('%I', 'now')", "q.sql:1:18: %I needs a newer SQLite");
    expect_mistake("SELECT datetime(1.5, 'unixepoch', 'subsec')", "'subsec' needs a newer SQLite");
}

#define FOR_EVER \
    "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT max(x) FROM n"

Test(sql_errors, a_runaway_query_is_stopped_and_the_session_goes_on)
{
    restart_session(&(struct sql_options){.timeout = 0.5});
    expect_mistake("CREATE PERFETTO FUNCTION f() RETURNS LONG AS " FOR_EVER "; SELECT f()",
                   "stopped at the time limit of 0.5 s");
    static volatile sig_atomic_t stop = 1;
    restart_session(&(struct sql_options){.stop = &stop});
    expect_mistake(FOR_EVER, "interrupted");
    stop = 0;
    expect_result("SELECT 2", "2");
}

Test(sql_errors, the_command_stops_at_ctrl_c_and_at_its_timeout)
{
    struct run result = run("tracemill query demo.db '" FOR_EVER "' --timeout 0.05");
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "<query>:1:1: stopped at the time limit");
    cr_expect_eq(
        run("timeout --preserve-status -s INT 0.5 tracemill query demo.db '" FOR_EVER "'").status,
        130);
}

Test(sql_errors, a_script_cannot_drive_the_terminal)
{
    write_file("bad.sql", BYTES("SELECT [a\033[2Jb]"));
    struct run result = run("tracemill query demo.db -f bad.sql");
    expect_contains(result.err, "tracemill: bad.sql:1:8: no such column: a\\x1b[2Jb\n");
    cr_expect_null(strchr(result.err, '\033'));
}
