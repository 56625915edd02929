#include "support/rows.h"

TestSuite(ftrace_events, .init = enter_test_folder);

#define BUNDLE(content) "packet { ftrace_events { cpu: 1 " content " } }"

static const char fields[] = "SELECT name, key, value_type, display_value FROM ftrace_event "
                             "LEFT JOIN args USING (arg_set_id) ORDER BY ts, key";
static const char slices[] = "SELECT ts, dur, category, s.name, t.name, key, display_value "
                             "FROM slice s JOIN track t ON t.id = track_id "
                             "LEFT JOIN args USING (arg_set_id) ORDER BY ts";

Test(ftrace_events, fields_become_arguments)
{
    const char *db = convert_text(BUNDLE(
        "event { timestamp: 1 pid: 5 sched_wakeup { comm: 'a' prio: -1 40: 3 } }"
        "event { clk_set_rate { rate: 18446744073709551615 name: '' } pid: 5 timestamp: 2 }"));
    expect_rows(db, fields,
                "sched_wakeup|comm|string|a\nsched_wakeup|prio|int|-1\n"
                "clk_set_rate|name|string|\nclk_set_rate|rate|uint|18446744073709551615");
    expect_rows(db, "SELECT DISTINCT cpu, ucpu, tid FROM raw JOIN thread USING (utid)", "1|1|5");
}

Test(ftrace_events, generic_events_name_their_fields)
{
    const char *db = convert_text(
        BUNDLE("event { timestamp: 1 pid: 5 generic { event_name: 'fan' field { name: 'rpm' "
               "uint_value: 900 } field { name: 'side' str_value: 'left' } } }"));
    expect_rows(db, fields, "fan|rpm|int|900\nfan|side|string|left");
}

Test(ftrace_events, descriptors_may_follow_their_events)
{
    const char *db = convert_text(
        BUNDLE("event { timestamp: 1 pid: 5 65536 { 1: 'left' 2: 3 3: 1 } }"
               "event { timestamp: 2 pid: 5 65537 { 1: 1 } }")
            BUNDLE(
                "generic_event_descriptors { field_id: 65536 event_descriptor: DescriptorProto { "
                "name: 'fan' field { name: 'side' number: 1 type: TYPE_STRING } "
                "field { name: 'tilt' number: 2 type: TYPE_SINT32 } } }"));
    expect_rows(db, fields, "fan|side|string|left\nfan|tilt|int|-2");
    expect_stat(db, "ftrace_generic_descriptor_errors", "2");
}

Test(ftrace_events, interrupts_are_slices_of_their_cpu)
{
    const char *db = convert_text(
        BUNDLE("event { timestamp: 10 pid: 0 irq_handler_entry { irq: 4 name: 'eth0' } }"
               "event { timestamp: 15 pid: 0 irq_handler_exit { irq: 4 ret: 1 } }"
               "event { timestamp: 20 pid: 0 softirq_entry { vec: 3 } }"
               "event { timestamp: 27 pid: 0 softirq_exit { vec: 3 } }"
               "event { timestamp: 30 pid: 0 softirq_entry { vec: 99 } }"));
    expect_rows(db, slices,
                "10|5|irq|IRQ (eth0)|Irq Cpu 1|ret|handled\n20|7|irq|NET_RX|SoftIrq Cpu 1|vec|3");
}

#define WORK(symbols, start, end)                                                             \
    "packet { trusted_packet_sequence_id: 2 sequence_flags: 1 interned_data { " symbols " } " \
    "ftrace_events { cpu: 1 event { timestamp: " #start " pid: 5 workqueue_execute_start { "  \
    "function: 26 } } event { timestamp: " #end " pid: 5 workqueue_execute_end { } } } }"

Test(ftrace_events, symbols_last_as_long_as_their_sequence_state)
{
    const char *db = convert_text(WORK("kernel_symbols { iid: 26 str: 'flush' }", 10, 11) WORK(
        "kernel_symbols { iid: 26 str: 'reap' }", 20, 22) WORK("", 30, 33));
    expect_rows(db, slices,
                "10|1|workqueue|flush|NULL|cpu|1\n20|2|workqueue|reap|NULL|cpu|1\n"
                "30|3|workqueue|0x1a|NULL|cpu|1");
}

Test(ftrace_events, signals_are_instants_of_the_receiver)
{
    const char *db =
        convert_text(BUNDLE("event { timestamp: 1 pid: 5 signal_generate { pid: 6 sig: 9 } }"
                            "event { timestamp: 2 pid: 6 signal_deliver { sig: 9 } }"));
    expect_rows(
        db,
        "SELECT s.name, tid, key, int_value FROM slice s JOIN thread_track t "
        "ON t.id = track_id JOIN thread USING (utid) JOIN args ON args.arg_set_id = s.arg_set_id",
        "signal_generate|6|signal.sig|9\nsignal_deliver|6|signal.sig|9");
}

Test(ftrace_events, power_counters_follow_the_named_cpu)
{
    const char *db = convert_text(
        BUNDLE("event { timestamp: 1 pid: 0 cpu_frequency { cpu_id: 3 state: 800 } }"
               "event { timestamp: 2 pid: 0 cpu_idle { cpu_id: 2 state: 4294967295 } }"));
    expect_rows(db,
                "SELECT name, cpu, CAST(value AS INT) FROM counter JOIN cpu_counter_track t "
                "ON t.id = track_id ORDER BY ts",
                "cpufreq|3|800\ncpuidle|2|4294967295");
}

Test(ftrace_events, memory_goes_to_the_owner_of_the_address_space)
{
    const char *db = convert_text(
        BUNDLE("event { timestamp: 1 pid: 5 rss_stat { member: 1 size: 40 mm_id: 77 curr: 1 } }"
               "event { timestamp: 2 pid: 6 rss_stat { member: 2 size: 30 mm_id: 77 curr: 0 } }"
               "event { timestamp: 3 pid: 6 rss_stat { member: 1 size: 20 mm_id: 78 curr: 0 } }"
               "event { timestamp: 4 pid: 5 rss_stat { member: 1 size: -1 } }"
               "event { timestamp: 5 pid: 5 print { buf: 'I|4|late' } }"));
    expect_rows(db,
                "SELECT t.name, pid, CAST(value AS INT) FROM counter JOIN process_counter_track t "
                "ON t.id = track_id JOIN process USING (upid) ORDER BY ts",
                "mem.rss.anon|4|40\nmem.swap|4|30");
    expect_rows(db, "SELECT name FROM stats WHERE name GLOB 'rss_*' AND value = 1 ORDER BY 1",
                "rss_stat_negative_size\nrss_stat_unknown_thread_for_mm_id");
}

Test(ftrace_events, buffer_reports_fill_old_and_new_counters)
{
    const char *db = convert_text(
        "packet { ftrace_stats { phase: START_OF_TRACE unknown_ftrace_events: ['a', 'b'] "
        "cpu_stats { cpu: 2 bytes_read: 10 overrun: 1 oldest_event_ts: 1e30 } } }"
        "packet { ftrace_stats { phase: END_OF_TRACE ftrace_parse_errors: "
        "FTRACE_STATUS_INVALID_EVENT "
        "cpu_stats { cpu: 2 bytes_read: 25 overrun: 1 } } }");
    expect_rows(
        db, "SELECT name, idx, value FROM stats WHERE name GLOB '*ftrace*' AND value ORDER BY 1",
        "ftrace_cpu_bytes_begin|2|10\nftrace_cpu_bytes_delta|2|15\nftrace_cpu_bytes_end|2|25\n"
        "ftrace_cpu_bytes_read_begin|2|10\nftrace_cpu_bytes_read_end|2|25\n"
        "ftrace_cpu_oldest_event_ts_begin|2|9223372036854775807\n"
        "ftrace_cpu_overrun_begin|2|1\nftrace_cpu_overrun_end|2|1\n"
        "ftrace_setup_errors|NULL|2\ntracemill_ftrace_recorder_errors|NULL|1");
}
