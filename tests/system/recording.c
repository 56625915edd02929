#include "support/rows.h"

TestSuite(system_recording, .init = enter_test_folder);

#define METADATA(pattern)                                                               \
    "SELECT name, ifnull(int_value, str_value) FROM metadata WHERE name GLOB '" pattern \
    "' ORDER BY name, id"

Test(system_recording, all_of_a_benchmarks_metadata_is_kept)
{
    const char *db =
        convert_text("packet { chrome_benchmark_metadata { benchmark_start_time_us: 1 "
                     "story_run_time_us: 2 benchmark_name: 'n'"
                     "  benchmark_description: 'd' label: '' story_name: 's' story_tags: ['x', "
                     "'y'] story_run_index: 0 had_failures: true } }");
    expect_rows(
        db, METADATA("benchmark_*"),
        "benchmark_description|d\nbenchmark_had_failures|1\nbenchmark_label|\nbenchmark_name|n\n"
        "benchmark_start_time_us|1\nbenchmark_story_name|s\nbenchmark_story_run_index|0\n"
        "benchmark_story_run_time_us|2\nbenchmark_story_tags|x\nbenchmark_story_tags|y");
}

Test(system_recording, the_config_is_kept_as_text)
{
    const char *db =
        convert_text("packet { trace_config { duration_ms: 5 unique_session_name: 'night' } }"
                     "packet { trace_attributes { attribute { key: 'run' long_value: 3 } } }"
                     "packet { ui_state { timeline_start_ts: 1 } }");
    expect_rows(
        db, METADATA("trace_[ac]*"),
        "trace_attribute.run|3\ntrace_config_pbtxt|duration_ms: 5\nunique_session_name: \"night\"");
    expect_rows(db, METADATA("u*"), "ui_state|CAE=\nunique_session_name|night");
}

Test(system_recording, the_uuid_comes_from_its_packet_the_config_or_the_content)
{
    expect_rows(convert_text("packet { trace_config { trace_uuid_lsb: 1 } } packet { trace_uuid { "
                             "msb: 2 lsb: -1 } }"),
                METADATA("trace_uuid"), "trace_uuid|00000000-0000-0002-ffff-ffffffffffff");
    expect_rows(convert_text("packet { trace_config { trace_uuid_lsb: 1 } }"),
                METADATA("trace_uuid"), "trace_uuid|00000000-0000-0000-0000-000000000001");
    const char *made =
        query(convert_text("packet { trace_config { duration_ms: 1 } }"), METADATA("trace_uuid"));
    expect_rows(convert_text("packet { trace_config { duration_ms: 1 } }"), METADATA("trace_uuid"),
                made);
    cr_expect_str_neq(
        query(convert_text("packet { trace_config { duration_ms: 2 } }"), METADATA("trace_uuid")),
        made);
}

#define STREAMING                                                                                 \
    "packet { trace_config { write_into_file: true buffers { } buffers { fill_policy: DISCARD } " \
    "} }"

Test(system_recording, risky_streaming_is_counted)
{
    expect_rows(convert_text(STREAMING), RAISED,
                "config_write_into_file_discard|1\nconfig_write_into_file_no_flush|1");
    expect_rows(
        convert_text(STREAMING
                     "packet { system_info { tracing_service_version: 'Perfetto v54.0' } }"),
        RAISED, "config_write_into_file_discard|1");
}

Test(system_recording, the_service_reports_its_milestones_and_counters)
{
    const char *db = convert_text(
        "packet { timestamp: 1 service_event { tracing_started: true } }"
        "packet { timestamp: 2 service_event { all_data_sources_flushed: true } }"
        "packet { timestamp: 3 service_event { all_data_sources_flushed: true } }"
        "packet { service_event { slow_starting_data_sources { data_source { producer_name: 'p' "
        "data_source_name: 'd' } } } }"
        "packet { trace_stats { producers_seen: 9 buffer_stats { bytes_written: 1 } } }"
        "packet { trace_stats { buffer_stats { } buffer_stats { chunks_overwritten: 4 }"
        "  filter_stats { errors: 2 } final_flush_outcome: FINAL_FLUSH_FAILED } }");
    expect_rows(db, METADATA("*_ns"),
                "all_data_source_flushed_ns|2\nall_data_source_flushed_ns|3\ntracing_started_ns|1");
    expect_rows(db, METADATA("slow*"), "slow_start_data_source|p d");
    expect_rows(db, RAISED,
                "filter_errors|2\ntraced_buf_chunks_overwritten|4\ntraced_final_flush_failed|1");
    expect_rows(db, "SELECT idx FROM stats WHERE name = 'traced_buf_chunks_overwritten' AND value",
                "1");
}

Test(system_recording, the_first_clone_trigger_names_the_trace)
{
    const char *db =
        convert_text("packet { timestamp: 1 trigger { trigger_name: 'stop' producer_name: 'app' } }"
                     "packet { timestamp: 2 clone_snapshot_trigger { trigger_name: 'clone' } }"
                     "packet { timestamp: 3 clone_snapshot_trigger { trigger_name: 'again' } }");
    expect_rows(db, "SELECT ts, name FROM instant", "1|stop\n2|clone\n3|again");
    expect_rows(db, ARGS_OF("slice"), "producer_name|app");
    expect_rows(db, METADATA("trace_trigger"), "trace_trigger|clone");
}

Test(system_recording, the_recorder_traces_itself)
{
    const char *db = convert_text("packet { timestamp: 1 perfetto_metatrace { thread_id: 4 "
                                  "event_id: 12 event_duration_ns: 9 } }"
                                  "packet { timestamp: 2 perfetto_metatrace { thread_id: 4 "
                                  "event_name_iid: 1 interned_strings { iid: 1 value: 'own' }"
                                  "  args { key: 'k' value: 'x' } args { key: 'one' value_iid: 7 } "
                                  "args { key: 'k' value_iid: 1 } } }"
                                  "packet { timestamp: 3 perfetto_metatrace { thread_id: 4 "
                                  "counter_id: 99 counter_value: -1 has_overruns: true } }");
    expect_rows(db, "SELECT tid, name, dur, depth, parent_id FROM thread_slice ORDER BY ts",
                "4|READ_SYS_STATS|9|0|NULL\n4|own|0|1|0");
    expect_rows(db, ARGS_OF("slice"), "k[0]|x\nk[1]|own\none|MISSING STRING");
    expect_rows(db, SAMPLES, "3|Counter 99|-1.0");
    expect_rows(db, RAISED, "metatrace_overruns|1");
}

Test(system_recording, other_sessions_become_tracks_of_states)
{
    const char *db = convert_text(
        "packet { timestamp: 1 concurrent_session_event { state: STATE_STARTED session_id: 7 } }"
        "packet { timestamp: 2 concurrent_session_event { state: STATE_CLONED_READ_ONLY"
        "  session_id: 8 session_name: 'field' } }"
        "packet { timestamp: 4 concurrent_session_event { state: STATE_DISABLED session_id: 7 } }"
        "packet { timestamp: 5 concurrent_session_event { session_id: 9 } }");
    expect_rows(
        db, "SELECT ts, dur, t.name, value FROM state JOIN track t ON t.id = track_id ORDER BY ts",
        "1|3|Session 7|STARTED\n2|-1|field (clone)|CLONED_READ_ONLY\n4|0|Session 7|DISABLED");
    expect_rows(db, RAISED, "concurrent_session_event_unknown_state|1");
}
