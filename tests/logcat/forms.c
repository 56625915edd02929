#include "formats/fixtures.h"

TestSuite(logcat_forms, .init = enter_test_folder);

#define ENTRIES                                                                          \
    "SELECT pid, tid, prio, tag, msg FROM android_logs l LEFT JOIN thread USING (utid) " \
    "LEFT JOIN process USING (upid) ORDER BY l.id"
#define TIMES                                                                                     \
    "SELECT strftime('%Y-%m-%d %H:%M:%S', ts / 1000000000, 'unixepoch') FROM android_logs ORDER " \
    "BY id"
#define NOTES "SELECT name, value FROM stats WHERE value AND severity != 'info' ORDER BY name"
#define AT(time) time "  1  2 I tag: text\n"

Test(logcat_forms, each_form_gives_the_fields_that_it_has)
{
    static const char *const whole = "12|34|5|a:b c|f(1): d", *const no_tid =
                                                                  "12|12|5|a:b c|f(1): d";
    const struct {
        const char *line, *row;
    } forms[] = {
        {"07-19 13:29:22.804    12    34 W a:b c   : f(1): d\n", whole},
        {"07-19 13:29:22.804  root    12    34 W a:b c   : f(1): d\n", whole},
        {"07-19 13:29:22.804 10123    12    34 W a:b c   : f(1): d\n", whole},
        {"\033[38;5;166m07-19 13:29:22.804    12    34 W a:b c   : f(1): d\033[0m\n", whole},
        {"07-19 13:29:22.804 W/a:b c   (   12): f(1): d\n", no_tid},
        {"07-19 13:29:22.804: W/a:b c(12): f(1): d\n", no_tid},
        {"07-19 13:29:22.804 W/a:b c   (radio:   12): f(1): d\n", no_tid},
        {"[ 07-19 13:29:22.804    12:   34 W/a:b c    ]\nf(1): d\n\n", whole},
        {"[ 07-19 13:29:22.804    12:0x22 W/a:b c    ]\nf(1): d\n\n", whole},
        {"\033[33m[ 51.804  root:   12:   34 W/a:b c    ]\nf(1): d\033[0m\n\n", whole},
        {"W/a:b c   (   12): f(1): d\n", no_tid},
        {"W(   12) f(1): d  (a:b c)\n", no_tid},
        {"\033[33mW( root:   12) f(1): d\033[0m  (a:b c)\n", no_tid},
        {"W(   12:   34) f(1): d\n", "12|34|5|NULL|f(1): d"},
        {"W( root:   12:   34) f  (1)\n", "12|34|5|NULL|f  (1)"},
        {"--------- beginning of main\nW/a:b c   : f(1): d\n", "NULL|NULL|5|a:b c|f(1): d"},
        {"2021-07-19 13:29:22.804 12-34/com.app W/a:b c: f(1): d", whole},
        {"2023-07-19 13:29:22.804    12-34    a:b c      com.app      W  f(1): d", whole},
        {"07-19 13:29:22.804    12    34 F empty   :\n", "12|34|7|empty|"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *db = convert_string(forms[i].line);
        cr_expect_str_eq(query(db, ENTRIES), forms[i].row, "%s", forms[i].line);
        expect_rows(db, LOSSES, "");
    }
}

Test(logcat_forms, each_way_to_print_a_time)
{
    const struct {
        const char *line, *time_and_clock;
    } times[] = {
        {AT("01-02 00:00:01.002"), "86401002000000|1"},
        {AT("2023-07-19 13:29:22.804123"), "1689773362804123000|1"},
        {AT("2023-07-19 15:59:22.804123456 +0230"), "1689773362804123456|1"},
        {AT("2023-07-19 06:29:22.804 -0700"), "1689773362804000000|1"},
        {AT("1689773362.804"), "1689773362804000000|1"},
        {AT("                 51.804"), "51804000000|1"},
        {AT("    51.804001"), "51804001000|3"},
        {"I/tag(1): text\n", "0|11"},
    };
    for (size_t i = 0; i < COUNT_OF(times); i++)
        expect_rows(convert_string(times[i].line),
                    "SELECT ts, int_value FROM android_logs, metadata "
                    "WHERE name = 'trace_time_clock_id'",
                    times[i].time_and_clock);
}

Test(logcat_forms, what_the_file_does_not_give_is_stated)
{
    write_file("log", BYTES(AT("07-19 13:29:22.804")));
    const char *said = run("tracemill convert log -o log.db --strict").err;
    expect_contains(said, "no year. The first was put in 1970");
    expect_contains(said, "no zone. They were read as UTC+00:00");
    expect_contains(run_ok("tracemill info log.db"), "no year");
    expect_rows(convert_string(AT("2023-07-19 13:29:22.804 +0000")), NOTES, "");
    expect_rows(convert_string("I/tag(1): a\nI/tag(1): b\n"), NOTES,
                "tracemill_log_entries_untimed|2\ntracemill_log_threads_unknown|2");
}

Test(logcat_forms, the_user_may_give_the_year_and_the_zone)
{
    write_file("log", BYTES(AT("12-31 20:00:00.000") AT("01-01 01:00:00.000")
                                AT("2025-01-01 00:00:00.000 +0000")));
    run_ok("tracemill convert log -o log.db --log-year 2023 --log-zone -03:30");
    expect_rows("log.db", TIMES, "2023-12-31 23:30:00\n2024-01-01 04:30:00\n2025-01-01 00:00:00");
    cr_expect_eq(run("tracemill convert log -o log.db --log-zone Paris").status, 2);
}

Test(logcat_forms, the_year_turns_only_at_new_year)
{
    expect_rows(
        convert_string(AT("12-31 23:59:58.000") AT("01-01 00:00:01.000") AT("12-31 23:59:59.000")
                           AT("01-01 00:00:02.000")),
        TIMES,
        "1970-12-31 23:59:58\n1970-12-31 23:59:59\n1971-01-01 00:00:01\n1971-01-01 00:00:02");
    /* Two starts of a device, whose clock is set each time. */
    expect_rows(
        convert_string(AT("01-01 00:00:05.000") AT("11-15 10:00:00.000") AT("01-01 00:00:06.000")),
        TIMES, "1970-01-01 00:00:05\n1970-01-01 00:00:06\n1970-11-15 10:00:00");
}

Test(logcat_forms, an_assumed_year_has_all_of_the_logs_days)
{
    expect_rows(
        convert_string(AT("12-31 10:00:00.000") AT("01-20 10:00:00.000") AT("02-29 10:00:00.000")),
        TIMES, "1971-12-31 10:00:00\n1972-01-20 10:00:00\n1972-02-29 10:00:00");
    expect_rows(convert_string(AT("01-01 00:30:00.000 +0100")), TIMES, "1970-12-31 23:30:00");
    cr_expect_eq(
        stat_of(convert_string(AT("2023-02-29 10:00:00.000")), "tracemill_log_dates_impossible"),
        1);
}

Test(logcat_forms, a_message_of_several_lines_is_one_row)
{
    expect_rows(convert_bytes(as_saved_on_windows(
                    "[ 07-19 13:29:22.804 1: 2 E/a ]\nOops\n\n\tat b\nI/c(1): quoted\n\n"
                    "--------- beginning of system\n[ 07-19 13:29:22.805 1: 2 I/d ]\n\n\n")),
                ENTRIES, "1|2|6|a|Oops\n\n\tat b\nI/c(1): quoted\n1|2|4|d|");
    expect_rows(convert_string("07-19 13:29:22.804 1-2/? E/a: Oops\n        at b\n"), ENTRIES,
                "1|2|6|a|Oops\n    at b");
    expect_rows(
        convert_string("---------------------------- PROCESS STARTED (1) for package p ------\n"
                       "2023-07-19 13:29:22.804  1-2  a        p    E  Oops\n"
                       "                                               \tat b\n"
                       "2023-07-19 13:29:22.805  1-2           p    A  Again\n"),
        ENTRIES, "1|2|6|a|Oops\n\tat b\n1|2|7|a|Again");
}

#define EXPORTED(time, level, message)                                                \
    "{'header': {'logLevel': '" level "', 'pid': 1, 'tid': 2, 'processName': 'app', " \
    "'tag': 't', 'timestamp': {'seconds': " #time ", 'nanos': 0}}, 'message': '" message "'}"
#define EXPORT                                                             \
    "{'metadata': {'device': {'tag': 'x'}}, 'logcatMessages': [" EXPORTED( \
        0, "INFO", "--------- beginning of main") "," EXPORTED(5, "ASSERT", "a\\nb")

Test(logcat_forms, android_studios_export)
{
    const char *db = convert_json(EXPORT "]}");
    expect_rows(db, ENTRIES, "1|2|7|t|a\nb");
    expect_rows(db, "SELECT ts, name FROM android_logs, process WHERE pid = 1", "5000000000|app");
    expect_rows(db, NOTES, "");
    db = convert_json(EXPORT ", {'header': {'pid'");
    expect_rows(db, ENTRIES, "1|2|7|t|a\nb");
    cr_expect_gt(stat_of(db, "tracemill_truncated_at"), 0);
}

Test(logcat_forms, zeros_that_join_two_entries_are_damage)
{
    const char *db = convert_bytes(BYTES(AT("07-19 13:29:22.804") //
                                         "07-19 13:29:22.805  1  2 I tag: one\0\0\0\0other\n"));
    expect_rows(db, ENTRIES, "1|2|4|tag|text");
    cr_expect_gt(stat_of(db, "tracemill_corrupt_bytes"), 0);
    db = convert_bytes(BYTES("[ 07-19 13:29:22.804 1: 2 E/a ]\nOops\nat\0\0\0\0other\n\n"));
    expect_rows(db, ENTRIES, "1|2|6|a|Oops");
    cr_expect_gt(stat_of(db, "tracemill_corrupt_bytes"), 0);
}

Test(logcat_forms, damage_costs_only_its_lines)
{
    const char *db = convert_bytes(BYTES("* daemon started successfully\nend of a line\n" AT(
        "07-19 13:29:22.804") "\0\0\0\n" AT("07-19 13:29:22.805") AT("07-19 13:29:22.806")
                                             AT("07-19 13:29:22.807") "07-19 13:2"));
    expect_rows(db, "SELECT count(*) FROM android_logs", "4");
    cr_expect_eq(stat_of(db, "tracemill_log_lines_skipped"), 3);
    cr_expect_eq(stat_of(db, "tracemill_corrupt_bytes"), 3);
    cr_expect_gt(stat_of(db, "tracemill_truncated_at"), 0);
}

Test(logcat_forms, a_stray_first_line_with_no_time_costs_no_entry)
{
    const char *db = convert_bytes(
        BYTES("W/linker( 7): unused DT entry\n" AT("07-19 13:29:22.804") AT("07-19 13:29:23.805")));
    expect_rows(db, TIMES, "1970-07-19 13:29:22\n1970-07-19 13:29:23");
    cr_expect_eq(stat_of(db, "tracemill_log_lines_skipped"), 1);
}

Test(logcat_forms, entries_from_before_1970_are_a_loss)
{
    write_file("log", BYTES(AT("1969-12-31 16:00:05.000") AT("1970-01-01 00:00:05.000")));
    run_ok("tracemill convert log -o t.db");
    cr_expect_eq(stat_of("t.db", "tracemill_many_events_skipped"), 1);
    run_ok("tracemill convert log -o t.db --log-zone -08:00 --strict");
    expect_rows("t.db", TIMES, "1970-01-01 00:00:05\n1970-01-01 08:00:05");
}

Test(logcat_forms, comments_in_front_are_no_loss)
{
    const char *db = convert_bytes(as_saved_on_windows("# Pixel 8\n\n" AT("07-19 13:29:22.804")));
    expect_rows(db, TIMES, "1970-07-19 13:29:22");
    expect_rows(db, LOSSES, "");
}

Test(logcat_forms, the_long_form_may_start_inside_a_message)
{
#define ENTRY "[ 07-19 13:29:22.804  7: 8 I/tag ]\none\ntwo\n\n"
    const char *db = convert_string("\tat a.B.c\n\tat a.B.d\n\n" ENTRY ENTRY ENTRY);
    expect_rows(db, "SELECT count(*), max(msg) FROM android_logs", "3|one\ntwo");
    cr_expect_eq(stat_of(db, "tracemill_log_lines_skipped"), 2);
}

Test(logcat_forms, other_text_is_no_log)
{
    expect_refused(BYTES("I/O: failed\n"), "not a trace");
    expect_refused(BYTES("2023-07-19 13:29:22.804 INFO started\n"), "not a trace");
    expect_refused(BYTES("# Notes\nIt printed:\n" AT("07-19 13:29:22.804")), "not a trace");
}
