#include "track_event/fixtures.h"

TestSuite(track_event_counters, .init = enter_test_folder);

/* clang-format off */

Test(track_event_counters, have_units_and_multipliers)
{
    const char *db = convert_text(
        TRACK("uuid: 1 name: 'heap' counter { unit: UNIT_SIZE_BYTES unit_multiplier: 1024 }")
        TRACK("uuid: 2 name: 'load' counter { unit_name: 'percent' }")
        SAMPLE(1, "track_uuid: 1 counter_value: -2")
        SAMPLE(2, "track_uuid: 2 double_counter_value: 0.5"
                  "  debug_annotations { name: 'core' int_value: 3 }"));
    expect_rows(db, "SELECT name, unit, value FROM counters", "heap|bytes|-2048.0\nload|percent|0.5");
    expect_rows(db, "SELECT ts, key, int_value FROM counter JOIN args USING (arg_set_id)",
                "2|debug.core|3");
}

Test(track_event_counters, deltas_restart_when_the_state_is_cleared)
{
    const char *db = convert_text(
        CLEARED("track_descriptor { uuid: 1 counter { is_incremental: true } }")
        SAMPLE(1, "track_uuid: 1 counter_value: 5")
        SAMPLE(2, "track_uuid: 1 counter_value: 5")
        CLEARED("")
        SAMPLE(3, "track_uuid: 1 counter_value: 1")
        "packet { trusted_packet_sequence_id: 2 timestamp: 4"
        "  track_event { type: TYPE_COUNTER track_uuid: 1 counter_value: 2 } }");
    expect_rows(db, "SELECT value FROM counter", "5.0\n10.0\n1.0\n2.0");
}

Test(track_event_counters, extra_values_fill_the_thread_columns)
{
    const char *db = convert_text(
        CLEARED("trace_packet_defaults { track_event_defaults {"
                "  track_uuid: 1 extra_counter_track_uuids: [2, 3] } }")
        TRACK("uuid: 1 thread { pid: 10 tid: 11 }")
        TRACK("uuid: 2 parent_uuid: 1 counter {"
              "  type: COUNTER_THREAD_TIME_NS unit_multiplier: 1000 is_incremental: true }")
        TRACK("uuid: 3 parent_uuid: 1 counter { type: COUNTER_THREAD_INSTRUCTION_COUNT }")
        TRACK("uuid: 4 name: 'ratio' counter {}")
        BEGIN(10, "extra_counter_values: [4, 100]")
        END(20, "extra_counter_values: [3, 160]"
                "  extra_double_counter_track_uuids: 4 extra_double_counter_values: 0.25"));
    expect_rows(db,
                "SELECT thread_ts, thread_dur, thread_instruction_count, thread_instruction_delta"
                " FROM slice",
                "4000|3000|100|60");
    expect_rows(db, "SELECT name, unit FROM thread_counter_track",
                "thread_time|ns\nthread_instruction_count|count");
    expect_rows(db, "SELECT ts, value FROM counters WHERE name = 'ratio'", "20|0.25");
}

Test(track_event_counters, each_fault_has_its_own_counter)
{
    const char *db = convert_text(
        SAMPLE(1, "track_uuid: 1 counter_value: 1")
        TRACK("uuid: 1 counter {}")
        TRACK("uuid: 2")
        SAMPLE(2, "counter_value: 1")
        SAMPLE(3, "track_uuid: 1")
        INSTANT(4, "extra_counter_values: 1")
        INSTANT(5, "extra_counter_values: [1, 2] extra_counter_track_uuids: 1")
        INSTANT(6, "extra_counter_values: 1 extra_counter_track_uuids: 2")
        INSTANT(7, "extra_counter_values: [1, 1, 1, 1, 1, 1, 1, 1, 1]"
                   "  extra_counter_track_uuids: [1, 1, 1, 1, 1, 1, 1, 1, 1]"));
    expect_rows(db, "SELECT count(*) FROM (SELECT id FROM counter UNION SELECT id FROM slice)", "0");
    expect_rows(db, FAULTS,
                "track_event_counter_invalid_track_uuid|1\n"
                "track_event_counter_missing_track_uuid|1\n"
                "track_event_counter_missing_value|1\n"
                "track_event_extra_counter_exceeds_max|1\n"
                "track_event_extra_counter_invalid_track|1\n"
                "track_event_extra_counter_missing_track_uuids|1\n"
                "track_event_extra_counter_track_uuid_mismatch|1");
}
