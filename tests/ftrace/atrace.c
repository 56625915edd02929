#include "base/linux.h"
#include "parser/kernel/atrace_text.h"
#include "support/rows.h"

#include <inttypes.h>

TestSuite(ftrace_atrace, .init = enter_test_folder);

static const char *parsed(struct bytes text)
{
    struct buffer out = {0};
    struct atrace_text mark = atrace_parse(text);
    buffer_printf(&out, "%c %u %.*s/%.*s %" PRId64, mark.phase ? mark.phase : '?', mark.tgid,
                  BYTES_FORMAT(mark.track), BYTES_FORMAT(mark.name), mark.value);
    return out.items;
}

Test(ftrace_atrace, parses_each_phase)
{
    static const char *const cases[][2] = {
        {"B|12|draw|more\n", "B 12 /draw|more 0"},
        {"B|12|", "B 12 /[empty slice name] 0"},
        {"E", "E 0 / 0"},
        {"E|12\n", "E 12 / 0"},
        {"C|12|queue|-3|group", "C 12 /queue -3"},
        {"C|12|big|99999999999999999999", "C 12 /big 9223372036854775807"},
        {"S|12|load|7", "S 12 /load 7"},
        {"N|12|track|now", "N 12 track/now 0"},
        {"G|12|track|load|7", "G 12 track/load 7"},
        {"H|12|track|7", "H 12 track/ 7"},
        {"H|12|track|load|7", "H 12 track/ 7"},
        {"trace_event_clock_sync: parent_ts=1.5", "- 0 / 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(parsed(bytes_of(cases[i][0])), cases[i][1]);
}

Test(ftrace_atrace, rejects_incomplete_marks)
{
    static const char *const cases[] = {
        "",       "|",    "hello",     "B|x|name", "B", "C|1|name", "C|1|name|1.5",
        "S|1||3", "I|1|", "N|1|track",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(parsed(bytes_of(cases[i])), "? 0 / 0", "%s", cases[i]);
}

Test(ftrace_atrace, reads_printed_task_states)
{
    cr_expect_eq(linux_state_bits(BYTES("R")), 0);
    cr_expect_eq(linux_state_bits(BYTES("R+")), 0x800);
    cr_expect_eq(linux_state_bits(BYTES("D|K")), 0x82);
    cr_expect_eq(linux_state_bits(BYTES("I")), 0x402);
    cr_expect_eq(linux_state_bits(BYTES("S?")), UINT16_MAX);
    cr_expect_eq(linux_state_bits(BYTES("")), UINT16_MAX);
}

/* Thread 11 writes the marks, 10 ns apart, hopping between two CPUs. */
static const char *convert_marks(const char *const *marks)
{
    struct buffer text = {0};
    for (int i = 0; marks[i]; i++)
        buffer_printf(&text,
                      "packet { ftrace_events { cpu: %d event { timestamp: %d pid: 11 "
                      "print { buf: '%s' } } } }",
                      i % 2, 10 * (i + 1), marks[i]);
    return convert_text(text.items);
}

#define CONVERT_MARKS(...) convert_marks((const char *const[]){__VA_ARGS__, NULL})

Test(ftrace_atrace, slices_nest_across_cpus)
{
    const char *db =
        CONVERT_MARKS("B|10|outer", "B|10|inner", "I|10|now", "E|10", "E", "B|10|open", "what");
    expect_rows(db,
                "SELECT ts, dur, depth, s.name, tid, pid FROM slice s JOIN thread_track t "
                "ON t.id = track_id JOIN thread USING (utid) JOIN process USING (upid) ORDER BY ts",
                "10|40|0|outer|11|10\n20|20|1|inner|11|10\n30|0|2|now|11|10\n60|-1|0|open|11|10");
    expect_stat(db, "systrace_parse_failure", "1");
}

Test(ftrace_atrace, async_slices_pair_by_cookie)
{
    const char *db = CONVERT_MARKS("S|10|load|1", "S|10|load|2", "F|10|load|1", "F|10|load|2",
                                   "G|10|jobs|sync|5", "N|10|alarms|ring", "H|10|jobs|5");
    expect_rows(
        db,
        "SELECT ts, dur, s.name, t.name, group_concat(key) FROM slice s JOIN process_track t "
        "ON t.id = track_id JOIN args USING (arg_set_id) WHERE key NOT GLOB 'legacy*' "
        "GROUP BY ts",
        "10|20|load|load|cookie\n20|20|load|load|cookie\n50|20|sync|jobs|utid,end_utid\n"
        "60|0|ring|alarms|utid");
    expect_rows(db, "SELECT count(DISTINCT track_id) FROM slice WHERE name = 'load'", "2");
}

Test(ftrace_atrace, counters_belong_to_the_named_process)
{
    const char *db = CONVERT_MARKS("C|20|queue|3", "C|20|queue|4", "C|20|ScreenState|2",
                                   "C|20|battery_stats.wifi|1");
    expect_rows(db,
                "SELECT t.name, type, CAST(value AS INT) FROM counter JOIN track t "
                "ON t.id = track_id ORDER BY ts",
                "queue|atrace_counter|3\nqueue|atrace_counter|4\nScreenState|screen_state|2\n"
                "battery_stats.wifi|battery_stats|1");
    expect_rows(db, "SELECT pid FROM process_counter_track JOIN process USING (upid)", "20");
}

Test(ftrace_atrace, low_memory_kills_become_instants)
{
    const char *db =
        CONVERT_MARKS("C|1|kill_one_process|30", "C|1|kill_one_process|0", "B|1|lmk,31,2,900,5");
    expect_rows(db,
                "SELECT ts, pid FROM slice s JOIN process_track t ON t.id = track_id "
                "JOIN process USING (upid) WHERE s.name = 'mem.lmk'",
                "10|30\n30|31");
    expect_rows(db, "SELECT CAST(value AS INT) FROM counters WHERE name = 'oom_score_adj'", "900");
}

Test(ftrace_atrace, drivers_write_the_same_marks_in_fields)
{
    const char *db = convert_text(
        "packet { ftrace_events { cpu: 0 "
        "event { timestamp: 1 pid: 5 sde_tracing_mark_write { pid: 4 trace_name: 'a' trace_begin: "
        "1 } }"
        "event { timestamp: 2 pid: 5 dpu_tracing_mark_write { pid: 9 name: 'b' type: 66 } }"
        "event { timestamp: 3 pid: 5 zero { pid: 4 flag: 2 } }"
        "event { timestamp: 4 pid: 5 tracing_mark_write { pid: 4 trace_begin: 0 } }"
        "event { timestamp: 5 pid: 5 dpu_tracing_mark_write { pid: 9 name: 'c' type: 67 value: -2 "
        "} }"
        "event { timestamp: 6 pid: 5 mali_tracing_mark_write { pid: 4 name: 'd' type: 83 } } } }");
    expect_rows(db,
                "SELECT ts, dur, s.name, pid FROM slice s JOIN thread_track t ON t.id = track_id "
                "JOIN thread USING (utid) JOIN process USING (upid) ORDER BY ts",
                "1|3|a|4\n2|1|b|4");
    expect_rows(db,
                "SELECT t.name, pid, CAST(value AS INT) FROM counter JOIN process_counter_track t "
                "ON t.id = track_id JOIN process USING (upid)",
                "c|9|-2");
    expect_stat(db, "systrace_parse_failure", "1");
}
