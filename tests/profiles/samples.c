#include "profiles/fixtures.h"

TestSuite(profiles_samples, .init = enter_test_folder);

Test(profiles_samples, perf_samples_have_a_counter_for_each_event)
{
    const char *db = CONVERT(
        STACKS_PACKET,
        "trace_packet_defaults { perf_sample_defaults {"
        "  timebase { counter: HW_CPU_CYCLES modifiers: [1, 2] }"
        "  followers { tracepoint { name: 'sched:wakeup' } }"
        "  followers { raw_event { type: 4 config: 17 } } } } }",
        ON_SEQUENCE(5, "perf_sample { cpu: 2 pid: 7 tid: 8 callstack_iid: 2 cpu_mode: MODE_USER"
                       "  timebase_count: 100 follower_counts: [3, 4, 5] }"),
        ON_SEQUENCE(6, "perf_sample { cpu: 2 pid: 7 tid: 8 timebase_count: 200"
                       "  unwind_error: UNWIND_ERROR_INVALID_MAP }"));
    expect_rows(db,
                "SELECT ts, tid, cpu, cpu_mode, unwind_error, " LEAF
                " FROM perf_sample JOIN thread USING (utid) ORDER BY ts",
                "5|8|2|user|NULL|work\n6|8|2|unknown|invalid_map|NULL");
    expect_rows(db,
                "SELECT name, cpu, is_timebase, value FROM counter"
                " JOIN perf_counter_track t ON t.id = track_id ORDER BY counter.id",
                "cpu-cycles:uk|2|1|100.0\nsched:wakeup|2|0|3.0\nraw.0x4.0x11.0x0.0x0|2|0|4.0\n"
                "cpu-cycles:uk|2|1|200.0");
    expect_rows(db, "SELECT ts, source FROM stack_sample", "5|linux.perf");
    expect_rows(db, "SELECT count(*) FROM stack_sample_counter", "3");
    expect_rows(db, "SELECT timebase_unit FROM stack_sample_session", "cycles");
}

Test(profiles_samples, perf_losses_are_counted)
{
    const char *db = CONVERT(
        ON_SEQUENCE(1, "perf_sample { cpu: 1 kernel_records_lost: 9 }"),
        ON_SEQUENCE(2, "perf_sample { sample_skipped_reason: PROFILER_SKIP_READ_STAGE }"),
        ON_SEQUENCE(3, "perf_sample { sample_skipped_reason: PROFILER_SKIP_UNWIND_ENQUEUE }"),
        ON_SEQUENCE(4, "perf_sample { producer_event { source_stop_reason: 1 } }"),
        ON_SEQUENCE(5, "perf_sample { cpu: 4000000000 }"));
    expect_rows(db, "SELECT ts, cpu FROM perf_sample", "2|NULL\n3|NULL\n5|NULL");
    expect_rows(db, RAISED_AMONG("perf_*"),
                "perf_cpu_lost_records|9\nperf_guardrail_stop_ts|4\nperf_samples_skipped|1\n"
                "perf_samples_skipped_dataloss|1");
    expect_rows(db, RAISED_AMONG("tracemill_sample*"), "tracemill_sample_cpu_out_of_range|1");
}

Test(profiles_samples, stack_samples_take_parts_from_defaults)
{
    const char *db =
        CONVERT(STACKS_PACKET,
                "trace_packet_defaults { stack_sample_defaults { source: 'pyspy'"
                "  primary_descriptor { name: 'wall' unit: UNIT_NANOSECONDS }"
                "  follower_descriptors { name: 'misses' scope: SCOPE_CPU } } } }",
                ON_SEQUENCE(1, "stack_sample { task_context { pid: 7 tid: 8 } callstack_iid: 2"
                               "  execution_context { cpu: 3 mode: MODE_KERNEL }"
                               "  primary_weight: 10 follower_weights: 20 }"),
                ON_SEQUENCE(2, "stack_sample { callstack { frames { function_name: 'f' } }"
                               "  primary_weight: 11 follower_weights: 21 }"));
    expect_rows(db, "SELECT ts, source, " LEAF " FROM stack_sample", "1|pyspy|work\n2|pyspy|f");
    expect_rows(db, "SELECT ucpu, cpu_mode FROM stack_sample_execution_context", "3|kernel");
    expect_rows(db,
                "SELECT stack_sample_id, name, unit, cpu, value FROM stack_sample_counter c"
                " JOIN stack_sample_counter_track t ON t.id = track_id ORDER BY c.id",
                "0|wall|ns|NULL|10.0\n0|misses|NULL|3|20.0\n1|wall|ns|NULL|11.0");
    expect_rows(db, RAISED_AMONG("tracemill_sample*"), "tracemill_sample_weights_unattributed|1");
    expect_rows(db, "SELECT count(*) FROM perf_sample", "0");
}

Test(profiles_samples, a_cycle_of_async_contexts_is_cut)
{
    const char *db = CONVERT(
        STACKS,
        ON_SEQUENCE(1, "interned_data {"
                       "  stack_sample_async_context_descriptors { iid: 1 name: 'a' parent_iid: 2 }"
                       "  stack_sample_async_context_descriptors { iid: 2 name: 'b' parent_iid: 1 }"
                       "  stack_sample_async_context_descriptors { iid: 3 name: 'stackless' } }"
                       "stack_sample { task_context { async_id: 1 } callstack_iid: 1 }"),
        ON_SEQUENCE(2, "stack_sample { task_context { async_id: 3 } }"));
    expect_rows(db, "SELECT id, name, parent_id FROM stack_sample_async_context",
                "0|a|1\n1|b|NULL");
}

Test(profiles_samples, chrome_samples_count_from_their_thread_descriptor)
{
    const char *db = CONVERT(
        CLOCKS, STACKS_PACKET, "thread_descriptor { pid: 7 tid: 8 reference_timestamp_us: 10 } }",
        ON_SEQUENCE(0, "streaming_profile_packet { callstack_iid: [1, 2]"
                       "  timestamp_delta_us: [1, 2, 3] process_priority: -5 }"),
        ON_SEQUENCE(0, "streaming_profile_packet { callstack_iid: [2, 1] timestamp_delta_us: 4 }"),
        ON_SEQUENCE(0, "streaming_profile_packet { callstack_iid: 1 timestamp_delta_us: -99 }"));
    expect_rows(db,
                "SELECT ts, tid, process_priority, " LEAF
                " FROM cpu_profile_stack_sample JOIN thread USING (utid) ORDER BY ts",
                "12000|8|-5|main\n14000|8|-5|work\n21000|8|0|work");
    expect_rows(db, RAISED_AMONG("st*profile*"),
                "stackprofile_parser_error|1\nstreaming_profile_invalid_timestamp|1");
}

#define V8_EVENT(ts, json)                                                    \
    "packet { trusted_packet_sequence_id: 1 timestamp: " #ts " track_event {" \
    "  legacy_event { phase: 80 unscoped_id: 1 }"                             \
    "  debug_annotations { name: 'data' legacy_json_value: '" json "' } } }"

Test(profiles_samples, v8_samples_follow_their_tree_across_chunks)
{
    const char *db = convert_text(
        "packet { clock_snapshot { clocks { clock_id: 3 } clocks { clock_id: 6 timestamp: 50 } } }"
        "packet { trusted_packet_sequence_id: 1 sequence_flags: 1 thread_descriptor { pid: 5 tid: "
        "6 } }" V8_EVENT(1000, "{\"startTime\":1}")
            V8_EVENT(8000, "{\"cpuProfile\":{\"nodes\":["
                           "{\"id\":1,\"callFrame\":{\"functionName\":\"root\"},\"children\":[2]},"
                           "{\"id\":2,\"callFrame\":{\"functionName\":\"f\"}}],"
                           "\"samples\":[2,7]},\"timeDeltas\":[2,1]}")
                V8_EVENT(9000, "{\"cpuProfile\":{\"nodes\":["
                               "{\"callFrame\":{\"functionName\":\"g\"},\"id\":3,\"parent\":2}],"
                               "\"samples\":[3]},\"timeDeltas\":[4]}"));
    expect_rows(
        db,
        "SELECT ts, tid, depth, f.name FROM cpu_profile_stack_sample JOIN thread USING (utid) "
        "JOIN stack_profile_callsite c ON c.id = callsite_id "
        "JOIN stack_profile_frame f ON f.id = frame_id ORDER BY ts",
        "3050|6|1|f\n8050|6|2|g");
    expect_rows(db, "SELECT name, value FROM stats WHERE name GLOB 'legacy_v8*' AND value",
                "legacy_v8_cpu_profile_invalid_sample|1");
}
