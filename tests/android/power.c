#include "support/rows.h"

TestSuite(android_power, .init = enter_test_folder);

Test(android_power, a_battery_gives_charge_and_power)
{
    const char *db = convert_text(
        "packet { timestamp: 1 battery { charge_counter_uah: 5 capacity_percent: 50 } }"
        "packet { timestamp: 2 battery { name: 'B1' energy_counter_uwh: 10 voltage_uv: 4000000 "
        "current_ua: -900 } }"
        "packet { timestamp: 3 battery { energy_counter_uwh: 10 voltage_uv: 0 } }");
    expect_rows(db, SAMPLES,
                "1|batt.capacity_pct|50.0\n1|batt.charge_uah|5.0\n2|batt.B1.charge_uah|2.0\n2|batt."
                "B1.current_ua|-900.0\n"
                "2|batt.B1.power_mw|3.0\n2|batt.B1.voltage_uv|4000000.0\n3|batt.voltage_uv|0.0");
}

Test(android_power, rail_samples_take_their_own_time_and_session)
{
    const char *db = convert_text(
        "packet { timestamp: 9000000 power_rails { session_uuid: 1"
        "  energy_data { index: 0 timestamp_ms: 2 energy: 20 } energy_data { index: 0 "
        "timestamp_ms: 1 energy: 10 }"
        "  energy_data { index: 5 } rail_descriptor { index: 0 rail_name: 'S4M_VDD_CPUCL0' } } }"
        "packet { timestamp: 8000000 power_rails { session_uuid: 2 rail_descriptor { index: 0 "
        "rail_name: 'own' } } }"
        "packet { timestamp: 8000000 power_rails { session_uuid: 2 energy_data { index: 0 energy: "
        "30 } } }");
    expect_rows(db, SAMPLES,
                "1000000|power.rails.cpu.little|10.0\n2000000|power.rails.cpu.little|20.0\n8000000|"
                "power.own_uws|30.0");
    expect_rows(db, ARGS_OF("counter"), "packet_ts|9000000\npacket_ts|9000000\npacket_ts|8000000");
    expect_rows(db, RAISED, "power_rail_empty_packet|1\npower_rail_unknown_index|1");
}

Test(android_power, energy_is_broken_down_by_consumer_and_app)
{
    const char *db =
        convert_text("packet { android_energy_estimation_breakdown { energy_consumer_descriptor {"
                     "  energy_consumers { energy_consumer_id: 1 name: 'GPU' } energy_consumers { "
                     "name: 'no id' } } } }"
                     "packet { timestamp: 1 android_energy_estimation_breakdown { "
                     "energy_consumer_id: 1 energy_uws: 9"
                     "  per_uid_breakdown { uid: 7 energy_uws: 4 } per_uid_breakdown { uid: 8 } } }"
                     "packet { timestamp: 2 android_energy_estimation_breakdown { "
                     "energy_consumer_id: 2 energy_uws: 9 } }");
    expect_rows(db, SAMPLES, "1|GPU|9.0\n1|GPU|4.0");
    expect_rows(db, RAISED,
                "energy_breakdown_missing_values|1\nenergy_descriptor_invalid|1\nenergy_uid_"
                "breakdown_missing_values|1");
}

Test(android_power, entities_report_their_time_in_each_state)
{
    const char *db = convert_text("packet { timestamp: 1 entity_state_residency {"
                                  "  power_entity_state { entity_index: 0 state_index: 1 "
                                  "entity_name: 'WiFi' state_name: 'Idle' }"
                                  "  residency { entity_index: 0 state_index: 1 "
                                  "total_time_in_state_ms: 6 } residency { entity_index: 1 } } }");
    expect_rows(db, SAMPLES, "1|Entity residency: WiFi is Idle|6.0");
    expect_rows(db, RAISED, "entity_state_residency_lookup_failed|1");
}

#define POLL(ts, fields)                                                                       \
    "packet { timestamp: " #ts " trusted_packet_sequence_id: 2 kernel_wakelock_data { " fields \
    " } }"

Test(android_power, a_kernel_wakelock_is_sampled_around_each_change)
{
    const char *db = convert_text(POLL(
        1, "wakelock { wakelock_id: 1 wakelock_name: 'radio' } wakelock_id: 1 time_held_millis: 1")
                                      POLL(2, "wakelock { wakelock_id: 1 wakelock_name: 'other' }")
                                          POLL(3,
                                               "wakelock_id: 9 time_held_millis: 1 error_flags: 2")
                                              POLL(4, "wakelock_id: 1 time_held_millis: 2")
                                                  POLL(5, "wakelock_id: 1 time_held_millis: 1"));
    expect_rows(db, SAMPLES,
                "1|radio|1000000.0\n3|radio|1000000.0\n4|radio|3000000.0\n5|radio|4000000.0");
    expect_rows(db, RAISED,
                "kernel_wakelock_non_monotonic_value_reported|1\nkernel_wakelock_reused_id|"
                "1\nkernel_wakelock_unknown_id|1");
}

Test(android_power, app_wakelocks_last_until_their_release)
{
    const char *db = convert_text(
        "packet { timestamp: 100 trusted_packet_sequence_id: 2 sequence_flags: 1"
        "  interned_data { [app_wakelock_info] { iid: 1 tag: 'sync' owner_uid: 7 } "
        "[app_wakelock_info] { iid: 2 tag: 'alarm' flags: 1 } }"
        "}"
        "packet { timestamp: 100 trusted_packet_sequence_id: 2"
        "  [app_wakelock_bundle] { intern_id: [1, 2, 1, 3, 1] encoded_ts: [1, 11, 20, 21, 41] } }");
    expect_rows(db, "SELECT ts, dur, name, track_id FROM slice",
                "100|10|sync|0\n105|-1|alarm|1\n120|-1|sync|0");
    expect_rows(db, ARGS_OF("slice"), "flags|0\nowner_uid|7\nflags|1\nflags|0\nowner_uid|7");
    expect_rows(db, RAISED, "app_wakelock_unknown_id|1\ninterned_data_tokenizer_errors|1");
}

Test(android_power, cpu_time_of_uids_adds_up_and_marks_when_it_stood_still)
{
    const char *db = convert_text(
        "packet { timestamp: 1 cpu_per_uid_data { cluster_count: 1"
        "  uid: 1000 total_time_ms: 50 uid: 99001 total_time_ms: 7 uid: 99002 total_time_ms: 9 } }"
        "packet { timestamp: 2 cpu_per_uid_data {"
        "  uid: 99001 total_time_ms: 1 uid: 99002 total_time_ms: 2 } }"
        "packet { timestamp: 3 cpu_per_uid_data { uid: 1000 total_time_ms: 4 uid: 5 } }");
    expect_rows(db,
                "SELECT name, group_concat(ts || ':' || value, ' ') FROM counters "
                "GROUP BY name ORDER BY name",
                "CPU for Apps CL0|1:0.0 2:3.0\n"
                "CPU for System CL0|1:0.0 2:0.0 3:4.0\n"
                "CPU for UID 1000 CL0|1:50.0 2:50.0 3:54.0\n"
                "CPU for UID 90000 CL0|1:0.0 2:3.0");
}
