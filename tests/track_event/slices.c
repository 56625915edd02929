#include "track_event/fixtures.h"

TestSuite(track_event_slices, .init = enter_test_folder);

/* clang-format off */

Test(track_event_slices, nest_in_time_order_and_may_stay_unfinished)
{
    const char *db = convert_text(
        ON_THREAD
        END(30, "")
        BEGIN(10, "name: 'outer' categories: ['a', 'b']")
        BEGIN(20, "name: 'inner'")
        INSTANT(25, "name: 'mark'"));
    expect_rows(db, "SELECT name, ts, dur, depth, parent_id, category, tid FROM thread_slice",
                "outer|10|-1|0|NULL|a,b|11\ninner|20|10|1|0|NULL|11\nmark|25|0|2|1|NULL|11");
    expect_rows(db, FAULTS, "");
}

Test(track_event_slices, interned_names_last_until_the_state_is_cleared)
{
    const char *db = convert_text(
        CLEARED("interned_data { event_names { iid: 1 name: 'first' }"
                "                event_categories { iid: 1 name: 'c' } }")
        INSTANT(1, "name_iid: 1 category_iids: 1")
        CLEARED("interned_data { event_names { iid: 1 name: 'second' } }")
        INSTANT(2, "name_iid: 1 category_iids: 1")
        INSTANT(3, "name_iid: 1 category_iids: 1"));
    expect_rows(db, "SELECT name, category FROM slice",
                "first|c\nsecond|unknown(1)\nsecond|unknown(1)");
    expect_rows(db, FAULTS, "interned_data_tokenizer_errors|2");
}

Test(track_event_slices, deltas_count_from_the_descriptor_and_stop_at_a_loss)
{
    const char *db = convert_text(
        CLEARED("thread_descriptor { pid: 10 tid: 11 reference_timestamp_us: 100"
                "  reference_thread_time_us: 50 reference_thread_instruction_count: 1000 }")
        BEGIN(0, "timestamp_delta_us: 1 thread_time_delta_us: 2 thread_instruction_count_delta: 5")
        INSTANT(0, "timestamp_absolute_us: 500")
        END(0, "timestamp_delta_us: 9 thread_time_delta_us: 3 thread_instruction_count_delta: 7")
        ON_SEQUENCE(0, "previous_packet_dropped: 1"
                  "  track_event { type: TYPE_INSTANT timestamp_delta_us: 1 }"));
    expect_rows(db,
                "SELECT ts, dur, thread_ts, thread_dur, thread_instruction_count,"
                " thread_instruction_delta FROM slice",
                "101000|9000|52000|3000|1005|7\n500000|0|NULL|NULL|NULL|NULL");
    expect_rows(db, "SELECT name, count(*) FROM counters GROUP BY 1",
                "thread_instruction_count|2\nthread_time|2");
    expect_rows(db, FAULTS, "track_event_skipped_timestamp_delta_without_valid_state|1");
}

Test(track_event_slices, a_faulty_event_costs_only_itself)
{
    const char *db = convert_text(
        ON_THREAD
        ON_SEQUENCE(1, "track_event: '\\x48\\x03\\xba\\x01\\x7f'")
        EVENT(2, "name: 'no type'")
        INSTANT(3, "timestamp_absolute_us: -5")
        "packet { trusted_packet_sequence_id: 1 track_event { type: TYPE_INSTANT } }"
        "packet { timestamp: 4 track_event { type: TYPE_INSTANT } }"
        INSTANT(5, "name: 'good'"));
    expect_rows(db, "SELECT name FROM slice", "good");
    expect_rows(db, FAULTS,
                "tracemill_malformed_packets|1\ntrack_event_invalid_timestamp|1\n"
                "track_event_missing_sequence_id|1\ntrack_event_missing_timestamp|1\n"
                "track_event_parser_errors|1");
}

Test(track_event_slices, flows_chain_until_they_are_terminated)
{
    const char *db = convert_text(
        ON_THREAD
        INSTANT(1, "name: 'a' flow_ids: [7, 8]")
        INSTANT(2, "name: 'b' flow_ids_old: 7")
        INSTANT(3, "name: 'c' terminating_flow_ids: [7, 9]")
        INSTANT(4, "name: 'd' flow_ids: '\\7\\0\\0\\0\\0\\0\\0\\0\\10\\0\\0\\0\\0\\0\\0\\0'"));
    expect_rows(db,
                "SELECT o.name, i.name FROM flow, slice o, slice i"
                " WHERE o.id = slice_out AND i.id = slice_in ORDER BY flow.id",
                "a|b\nb|c\na|d");
}

Test(track_event_slices, a_state_lasts_until_another_value)
{
    const char *db = convert_text(
        TRACK("uuid: 1 name: 'power' state {}")
        TRACK("uuid: 2")
        EVENT(1, "type: TYPE_STATE track_uuid: 1 name: 'on'")
        EVENT(2, "type: TYPE_STATE track_uuid: 1 name: 'on'")
        EVENT(5, "type: TYPE_STATE track_uuid: 1 name: 'off'")
        EVENT(6, "type: TYPE_STATE track_uuid: 1")
        EVENT(7, "type: TYPE_STATE track_uuid: 2 name: 'not a state track'")
        EVENT(8, "type: TYPE_STATE name: 'no track'"));
    expect_rows(db, "SELECT ts, dur, value FROM state", "1|4|on\n5|1|off");
    expect_rows(db, FAULTS, "track_event_parser_errors|1\ntrack_event_state_missing_track_uuid|1");
}

/* Phases are characters: X 88, B 66, E 69, I 73, b 98, e 101, s 115, f 102, M 77, C 67. */

Test(track_event_slices, legacy_phases_choose_their_tracks)
{
    const char *db = convert_text(
        ON_THREAD
        LEGACY(1000, 88, "duration_us: 5 thread_duration_us: 2",
               "name: 'complete' thread_time_absolute_us: 7")
        LEGACY(2000, 66, "tid_override: 12", "name: 'other thread'")
        LEGACY(2500, 69, "tid_override: 12", "")
        LEGACY(3000, 73, "instant_event_scope: SCOPE_PROCESS", "name: 'process'")
        LEGACY(4000, 73, "instant_event_scope: SCOPE_GLOBAL", "name: 'global'")
        LEGACY(5000, 98, "local_id: 3", "name: 'async'")
        LEGACY(7000, 101, "local_id: 3", "name: 'async'")
        LEGACY(8000, 98, "", "name: 'no id'")
        LEGACY(9000, 67, "", "name: 'counter'"));
    expect_rows(db,
                "SELECT s.name, dur, thread_dur, type FROM slice s JOIN track t ON t.id = track_id",
                "complete|5000|2000|thread_execution\nother thread|500|NULL|thread_execution\n"
                "process|0|NULL|chrome_process_instant\n"
                "global|0|NULL|legacy_chrome_global_instants\n"
                "async|2000|NULL|legacy_async_process_slice");
    expect_rows(db, "SELECT tid FROM thread_slice ORDER BY ts", "11\n12");
    expect_rows(db, FAULTS, "tracemill_legacy_events_skipped|1\ntrack_event_parser_errors|1");
}

Test(track_event_slices, legacy_flows_bind_to_slices)
{
    const char *db = convert_text(
        ON_THREAD
        LEGACY(1, 66, "", "name: 'a'")
        LEGACY(2, 115, "unscoped_id: 4", "name: 'flow'")
        LEGACY(3, 69, "", "")
        LEGACY(4, 102, "unscoped_id: 4", "name: 'flow'")
        LEGACY(5, 73, "bind_id: 9 flow_direction: FLOW_OUT", "name: 'b'")
        LEGACY(6, 73, "bind_id: 9 flow_direction: FLOW_IN", "name: 'c'")
        LEGACY(7, 73, "bind_id: 9", "name: 'd'"));
    expect_rows(db, "SELECT slice_out, slice_in FROM flow", "0|1\n1|2");
    expect_rows(db, FAULTS, "flow_without_direction|1");
}

Test(track_event_slices, legacy_metadata_names_threads_and_processes)
{
    const char *db = convert_text(
        ON_THREAD
        LEGACY(1, 77, "", "name: 'thread_name' debug_annotations { string_value: 'worker' }")
        LEGACY(2, 77, "", "name: 'process_name' debug_annotations { string_value: 'app' }"));
    expect_rows(db, "SELECT t.name, p.name FROM thread t JOIN process p USING (upid) WHERE tid = 11",
                "worker|app");
}
