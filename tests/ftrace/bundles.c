#include "generated/wire/packet.h"
#include "support/text_trace.h"

TestSuite(ftrace_bundles, .init = enter_test_folder);

#define MARK(ts) "event { timestamp: " #ts " pid: 5 print { buf: 'I|5|x' } } "
#define BUNDLE(content) "packet { trusted_packet_sequence_id: 2 ftrace_events { " content " } } "
#define STARTED(ts) "packet { timestamp: " #ts " service_event { tracing_started: true } } "

static const char times[] = "SELECT group_concat(ts) FROM ftrace_event";
static const char counted[] = "SELECT name, value FROM stats WHERE value AND "
                              "(name GLOB '*ftrace*' OR name GLOB 'compact_*') ORDER BY 1";

Test(ftrace_bundles, early_events_are_dropped_or_only_listed)
{
    const char *db =
        convert_text(BUNDLE("cpu: 0 " MARK(5) MARK(15) MARK(35))
                         BUNDLE("cpu: 1 previous_bundle_end_timestamp: 20 " MARK(25))
                             BUNDLE("cpu: 1 previous_bundle_end_timestamp: 30") STARTED(10));
    expect_rows(db, times, "15,25,35");
    expect_rows(db, "SELECT group_concat(ts) FROM slice", "25,35");
    expect_rows(db, counted, "ftrace_packet_before_tracing_start|1");
    expect_rows(db, "SELECT int_value FROM metadata WHERE name = 'ftrace_latest_data_start_ns'",
                "20");
}

Test(ftrace_bundles, preserved_buffer_keeps_early_events)
{
    expect_rows(
        convert_text(STARTED(10) BUNDLE("cpu: 0 " MARK(
            5)) "packet { ftrace_stats { phase: START_OF_TRACE preserve_ftrace_buffer: true } }"),
        times, "5");
}

Test(ftrace_bundles, kernel_clocks_are_converted)
{
    const char *db =
        convert_text(BUNDLE("cpu: 0 " MARK(
            10) "ftrace_clock: FTRACE_CLOCK_GLOBAL ftrace_timestamp: 100 boot_timestamp: 1100")
                         BUNDLE("cpu: 1 ftrace_clock: FTRACE_CLOCK_GLOBAL " MARK(20))
                             BUNDLE("cpu: 2 ftrace_clock: FTRACE_CLOCK_MONO_RAW ftrace_timestamp: "
                                    "7 boot_timestamp: 2007 " MARK(30)));
    expect_rows(db, times, "1010,1020,2030");
    expect_rows(db, "SELECT count(DISTINCT snapshot_id) FROM clock_snapshot", "2");
}

Test(ftrace_bundles, faults_are_counted_and_spare_other_events)
{
    static const char *const cases[][2] = {
        {MARK(1), "ftrace_bundle_tokenizer_errors|1"},
        {"cpu: 4096 " MARK(1), "tracemill_ftrace_cpu_out_of_range|1"},
        {"cpu: 0 ftrace_clock: FTRACE_CLOCK_UNKNOWN " MARK(1), "tracemill_ftrace_unknown_clock|1"},
        {"cpu: 0 event { pid: 5 print { } }", "ftrace_bundle_tokenizer_errors|1"},
        {"cpu: 0 event { timestamp: 1 pid: 5 }", "ftrace_missing_event_id|1"},
        {"cpu: 0 event { timestamp: 1 print { } }", "tracemill_ftrace_missing_pid|1"},
        {"cpu: 0 event { timestamp: 1 pid: 5 60000 { } }", "tracemill_ftrace_unknown_events|1"},
        {"cpu: 0 event: '\\x08\\x01\\x10\\x05\\x1a\\x7f'",
         "ftrace_missing_event_id|1\ntracemill_ftrace_malformed|1"},
        {"cpu: 0 compact_sched { switch_timestamp: [1] }", "compact_sched_has_parse_errors|1"},
        {"cpu: 0 compact_sched { waking_pid: [1] }", "compact_sched_has_parse_errors|1"},
        {"cpu: 0 compact_sched { switch_timestamp: [1] switch_prev_state: [0] switch_next_pid: [5] "
         "switch_next_prio: [1] switch_next_comm_index: [0] }",
         "compact_sched_has_parse_errors|1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer text = {0};
        buffer_printf(&text, BUNDLE("%s") BUNDLE(MARK(50) "cpu: 4095"), cases[i][0]);
        const char *db = convert_text(text.items);
        expect_rows(db, counted, cases[i][1]);
        expect_rows(db, "SELECT ts, cpu FROM ftrace_event", "50|4095");
    }
}

enum { CPUS = 3, ROUNDS = 20, BUNDLES = CPUS * ROUNDS, THREADS = 7 };

/* Compact and plain events of a few threads. No two in a trace have the same time. */
static struct bytes random_bundle(uint64_t *seed, unsigned number)
{
    unsigned cpu = number % CPUS, ts = 1000 * (number / CPUS + 1) + cpu, tids[3];
    for (size_t i = 0; i < COUNT_OF(tids); i++)
        tids[i] = 10 + (unsigned)(random_next(seed) % THREADS);
    struct buffer text = {0};
    buffer_printf(
        &text,
        "ftrace_events { cpu: %u compact_sched { intern_table: ['a', 'b'] "
        "switch_timestamp: [%u, 500] switch_prev_state: [1, 0] switch_next_pid: [%u, %u] "
        "switch_next_prio: [120, 100] switch_next_comm_index: [0, 1] waking_timestamp: [%u] "
        "waking_pid: [%u] waking_target_cpu: [0] waking_prio: [120] waking_comm_index: [0] } ",
        cpu, ts, tids[0], tids[1], ts + 100, tids[2]);
    static const char *const marks[] = {"B|9|a",   "B|9|b",   "E|9",    "E|9",
                                        "C|9|n|4", "S|9|s|1", "F|9|s|1"};
    for (unsigned i = 0; i < 4; i++)
        buffer_printf(&text, "event { timestamp: %u pid: %u print { buf: '%s' } } ",
                      ts + 200 + 10 * i, tids[0], marks[random_next(seed) % COUNT_OF(marks)]);
    buffer_printf(&text, "}");
    return text_message(MESSAGE_TracePacket, text.items);
}

static struct buffer random_trace(uint64_t seed, bool reversed)
{
    struct bytes packets[BUNDLES];
    for (unsigned i = 0; i < BUNDLES; i++)
        packets[reversed ? BUNDLES - 1 - i : i] = random_bundle(&seed, i);
    struct buffer trace = {0};
    for (unsigned i = 0; i < BUNDLES; i++)
        put_bytes_field(&trace, Trace_packet, packets[i]);
    return trace;
}

Test(ftrace_bundles, order_and_workers_change_no_row)
{
    static const char *const tables[] = {"ftrace_event", "sched",   "thread_state",
                                         "slice",        "counter", "args"};
    for (uint64_t seed = 1; seed <= 3; seed++) {
        struct buffer forward = random_trace(seed, false), backward = random_trace(seed, true);
        write_file("forward", buffer_bytes(&forward));
        write_file("backward", buffer_bytes(&backward));
        run_ok("tracemill convert forward -o forward.db -j 1 --no-sync && "
               "tracemill convert backward -o backward.db -j 3 --no-sync");
        expect_rows("forward.db", "SELECT count(*) FROM sched", "117");
        for (size_t i = 0; i < COUNT_OF(tables); i++)
            cr_expect_str_eq(query("forward.db", "SELECT * FROM %s", tables[i]),
                             query("backward.db", "SELECT * FROM %s", tables[i]), "%s", tables[i]);
    }
}

Test(ftrace_bundles, damaged_bytes_still_give_a_sound_database)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        uint64_t random = seed;
        struct buffer trace = {0};
        for (unsigned i = 0; i < BUNDLES; i++) {
            struct bytes packet = pool_copy(random_bundle(&random, i));
            /* The first packet and every envelope stay whole, so that the file is still a trace. */
            enum { ENVELOPE = 3 };
            size_t at = ENVELOPE + random_next(&random) % (packet.size - ENVELOPE);
            if (i > 0)
                ((char *)packet.data)[at] = (char)random_next(&random);
            put_bytes_field(&trace, Trace_packet, packet);
        }
        const char *db = convert_bytes(buffer_bytes(&trace));
        expect_rows(db, "PRAGMA integrity_check", "ok");
        expect_rows(db, "SELECT count(*) > 100 FROM ftrace_event", "1");
    }
}
