#include "formats/fixtures.h"

TestSuite(logcat_report, .init = enter_test_folder);

#define REPORT                                                                          \
    "========================================================\n"                        \
    "== dumpstate: 2023-01-01 00:10:00\n"                                               \
    "------ SYSTEM LOG (logcat -v threadtime -v printable -v uid -d *:v) ------\n"      \
    "--------- beginning of main\n"                                                     \
    "12-31 23:59:59.000  1000    10    11 I old     : year\n"                           \
    "01-01 00:00:01.000  root     1     1 W new     : year\n"                           \
    "------ 0.1s was the duration of 'SYSTEM LOG' ------\n"                             \
    "------ EVENT LOG (logcat -b events) ------\n"                                      \
    "12-31 23:00:00.000  1000    10    12 I am_kill : [0,1]\n"                          \
    "------ BLOCK STAT (/sys/block/sda/stat) ------\n"                                  \
    "01-01 00:00:02.000  root     1     1 W not     : a log\n"                          \
    "------ DUMPSYS (/system/bin/dumpsys) ------\n"                                     \
    "-------------------------------------------------------------------------------\n" \
    "DUMP OF SERVICE HIGH alarm:\n"                                                     \
    "  nowRTC=1672528200000=2023-01-01 00:10:00.000 nowELAPSED=403532\n"                \
    "--------- 0.0s was the duration of dumpsys alarm, ending at: 2023-01-01 00:10:00\n"
#define LOGS "SELECT datetime(ts / 1000000000, 'unixepoch'), tag FROM android_logs ORDER BY id"
#define EXPECTED "2022-12-31 22:00:00|am_kill\n2022-12-31 22:59:59|old\n2022-12-31 23:00:01|new"

Test(logcat_report, logs_take_the_reports_year_and_zone)
{
    const char *db = convert_bytes(as_saved_on_windows(REPORT));
    expect_rows(db, LOGS, EXPECTED);
    expect_rows(db, LOSSES, "");
    expect_contains(query(db, "SELECT description FROM stats WHERE name GLOB '*_zone_assumed'"),
                    "UTC+01:00, the zone of the bug report");
}

Test(logcat_report, it_may_follow_what_adb_says_of_itself)
{
    const char *db = convert_string("$ adb bugreport\n* daemon not running; starting now\n"
                                    "* daemon started successfully\n\n" REPORT);
    expect_rows(db, LOGS, EXPECTED);
    expect_rows(db, LOSSES, "");
    expect_rows(convert_string("\n# Idle\n9,0,i,vers,36\n9,h,0:RESET:TIME:5000\n9,h,0,Bl=90\n"),
                "SELECT value FROM counter", "90.0");
}

Test(logcat_report, one_that_ends_between_two_lines_of_a_section_is_cut_off)
{
#define VERSIONED "== dumpstate: 2023-01-01 00:10:00\nBugreport format version: 2.0\n" REPORT
    const char *db = convert_string(VERSIONED);
    expect_rows(db, LOGS, EXPECTED);
    cr_expect_eq(stat_of(db, "tracemill_truncated_at"), (int64_t)strlen(VERSIONED));
    expect_rows(convert_string(VERSIONED "== dumpstate: done (id 1)\n"), LOSSES, "");
}

Test(logcat_report, each_line_is_filed_under_its_section_and_service)
{
    expect_rows(convert_string(REPORT),
                "SELECT substr(section, 1, 11), service, count(*) FROM android_dumpstate "
                "GROUP BY 1, 2 ORDER BY min(id)",
                "NULL|NULL|2\nSYSTEM LOG |NULL|3\nEVENT LOG (|NULL|1\nBLOCK STAT|NULL|1\n"
                "DUMPSYS (/s|alarm|2");
}

Test(logcat_report, the_logs_that_logd_kept_add_only_what_the_report_lacks)
{
    run_ok("mkdir -p FS/data/misc/logd && echo 2.0 >version.txt");
    write_file("bugreport-a-2023-01-01-00-10-00.txt", BYTES(REPORT));
    write_file("FS/data/misc/logd/logcat.01",
               BYTES("12-30 12:00:00.000123    10    11 I kept    : line\n"
                     "12-31 23:59:59.000456    10    11 I old     : year\n"));
    run_ok("zip -qr report.zip FS version.txt bugreport-* && "
           "tracemill convert report.zip -o t.db --strict");
    expect_rows("t.db", LOGS, "2022-12-30 11:00:00|kept\n" EXPECTED);
    cr_expect_eq(stat_of("t.db", "tracemill_log_entries_repeated"), 1);
}

Test(logcat_report, the_batterys_history_becomes_counters_and_slices)
{
    const char *db = convert_string("9,0,i,vers,36,214,A,A\n"
                                    "9,hsp,0,1000,\"a, b\"\n"
                                    "9,h,0:RESET:TIME:5000\n"
                                    "9,h,0,Bl=90,Bs=d,Bp=w,Bv=4,+S,Pcn=lte,+w=0,Zz=1\n"
                                    "9,h,1000,-w=0,+Ejb=0,Eal=-1\n");
    expect_rows(db, "SELECT name, value FROM counters ORDER BY id",
                "batt.capacity_pct|90.0\nBatteryStatus|3.0\nPlugType|4.0\nbatt.voltage_uv|4000.0\n"
                "battery_stats.screen|1.0\nScreenState|2.0\nbattery_stats.data_conn|13.0");
    expect_rows(db, SLICES,
                "5000000000|1000000000|0|a, b\n6000000000|0|0|+job=1000:\"a, b\"\n"
                "6000000000|0|0|alarm=-1:\"\"");
    cr_expect_eq(stat_of(db, "tracemill_battery_history_skipped"), 1);
}

Test(logcat_report, its_zip_gives_logs_and_traces_and_nothing_else)
{
    run_ok("mkdir -p proto FS/data/tombstones FS/data/misc/perfetto-traces && : >FS/empty");
    write_file("bugreport-a.txt", BYTES(REPORT));
    write_file("proto/activity.proto", BYTES("\n\4\10\1\20\2"));
    write_file("FS/data/tombstones/tombstone_00.pb", BYTES("\10\1\22\1a"));
    write_file(
        "FS/data/misc/perfetto-traces/t",
        text_trace("packet { clock_snapshot { clocks { clock_id: 6 timestamp: 7200000000000 } "
                   "clocks { clock_id: 1 timestamp: 1672528200000000000 } } }"));
    run_ok("zip -qr r.zip proto FS bugreport-a.txt && tracemill convert r.zip -o t.db --strict && "
           "tracemill batch r.zip -o archive");
    expect_rows("t.db", "SELECT ts / 1000000000, tag FROM android_logs",
                "3000|am_kill\n6599|old\n6601|new");
    expect_rows("t.db", "SELECT trace_type FROM trace_file WHERE processing_order >= 0",
                "proto\nandroid_dumpstate");
    expect_rows("archive/catalog.db",
                "SELECT status, format, count(*) FROM trace GROUP BY 1, 2 ORDER BY 1, 2",
                "ok|android_dumpstate|1\nok|proto|1\nskipped|NULL|3");
    run_ok(
        "mkdir again && mv proto FS *.txt again && gzip again/*.txt && tar cf again.tar again && "
        "tracemill convert again.tar -o t.db --strict");
    expect_rows("t.db", "SELECT trace_type FROM trace_file WHERE processing_order >= 0",
                "proto\nandroid_dumpstate");
    run_ok("mv again bugreport-a && gzip <r.zip >bugreport-b.zip.gz && "
           "tracemill batch bugreport-* -o unpacked");
    expect_rows("unpacked/catalog.db", "SELECT status, count(*) FROM trace GROUP BY 1 ORDER BY 1",
                "ok|4\nskipped|6");
}
