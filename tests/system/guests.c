/* Traces of several machines. */
#include "support/rows.h"

TestSuite(system_guests, .init = enter_test_folder);

#define GUEST "machine_id: 7 "
#define SEQUENCE "trusted_packet_sequence_id: 1 "
#define CLOCK(id, ns) "clocks { clock_id: " #id " timestamp: " #ns " } "
#define SNAPSHOT(machine, clocks) "packet { " machine "clock_snapshot { " clocks "} } "
#define MARK(machine, ts, name)                                                           \
    "packet { " machine "ftrace_events { cpu: 1 event { timestamp: " #ts " pid: 5 print " \
    "{ buf: 'I|5|" name "' } } } } "
#define EXCHANGE(guest, host) \
    "synced_clocks { client_clocks { " guest "} host_clocks { " host "} } "

#define MARKS "SELECT name, ts FROM slice ORDER BY name"
#define PLACEMENT \
    "SELECT name, machine_id FROM stats WHERE name GLOB 'tracemill_machine*' AND value"

Test(system_guests, the_same_ids_on_two_machines_are_different_things)
{
#define ACTIVITY(machine, name)                                                                    \
    "packet { " machine "timestamp: 1 process_tree { processes { pid: 5 cmdline: '" name "' } } }" \
    "packet { " machine "ftrace_events { cpu: 1 compact_sched { intern_table: '" name "'"          \
    " switch_timestamp: [10, 10, 10] switch_prev_state: [0, 0, 1] switch_next_pid: [0, 5, 0]"      \
    " switch_next_prio: [1, 1, 1] switch_next_comm_index: [0, 0, 0] } } }"                         \
    "packet { " machine SEQUENCE                                                                   \
    "sequence_flags: 1 interned_data { event_names { iid: 1 name: '" name                          \
    "' } } track_descriptor { uuid: 3 thread { pid: 5 tid: 5 } } }"
#define INSTANT(machine)                                                                          \
    "packet { " machine SEQUENCE "timestamp: 25 track_event { type: 3 track_uuid: 3 name_iid: 1 " \
    "} }"
    const char *db =
        convert_text(ACTIVITY("", "host") ACTIVITY(GUEST, "guest") INSTANT("") INSTANT(GUEST));
    expect_rows(db, "SELECT id, raw_id FROM machine", "0|0\n1|7");
    expect_rows(db, "SELECT ucpu, cpu, machine_id FROM cpu", "1|1|0\n4097|1|1");
    expect_rows(db,
                "SELECT p.name, p.machine_id, t.machine_id, ucpu, ts, dur FROM sched"
                " JOIN thread t USING (utid) JOIN process p USING (upid) WHERE NOT is_idle"
                " ORDER BY ucpu",
                "host|0|0|1|20|10\nguest|1|1|4097|20|10");
    expect_rows(db,
                "SELECT machine_id, state, ucpu FROM thread_state JOIN thread USING (utid)"
                " ORDER BY 1, ts",
                "0|Running|1\n0|S|NULL\n1|Running|4097\n1|S|NULL");
    expect_rows(db,
                "SELECT s.name, t.machine_id, thread.machine_id FROM slice s"
                " JOIN thread_track t ON t.id = track_id JOIN thread USING (utid) ORDER BY 2",
                "host|0|0\nguest|1|1");
}

Test(system_guests, facts_and_losses_are_each_machines_own)
{
    const char *db = convert_text(
        "packet { system_info { utsname { sysname: 'Linux' } } }"
        "packet { " GUEST "system_info { utsname { sysname: 'QNX' } machine_name: 'dash' } }"
        "packet { " GUEST "ftrace_events { cpu: 2 lost_events: true } }"
        "packet { " GUEST "trusted_packet_sequence_id: 9 timestamp: 1 }"
        "packet { " GUEST "trusted_packet_sequence_id: 9 previous_packet_dropped: 1 }"
        "packet { trace_stats { writer_stats { sequence_id: 9 buffer: 1 } } }"
        "packet { 777 {} } packet { " GUEST "777 {} }");
    expect_rows(db, "SELECT name, sysname FROM machine", "NULL|Linux\ndash|QNX");
    expect_rows(db, "SELECT machine_id, str_value FROM metadata WHERE name = 'system_name'",
                "0|Linux\n1|QNX");
    expect_rows(db, "SELECT name, idx, value, machine_id FROM stats WHERE value ORDER BY name",
                "ftrace_cpu_has_data_loss|2|1|1\ntraced_buf_sequence_packet_loss|1|1|1\n"
                "tracemill_packets_not_imported|777|2|NULL");
}

Test(system_guests, a_trace_of_a_guest_alone_has_one_machine)
{
    expect_rows(convert_text(MARK(GUEST, 10, "a")), "SELECT id, raw_id FROM machine", "0|7");
    expect_rows(convert_text(MARK(GUEST, 10, "a") MARK("", 20, "b")),
                "SELECT s.name, raw_id FROM slice s JOIN track t ON t.id = track_id"
                " JOIN machine m ON m.id = machine_id ORDER BY 1",
                "a|7\nb|0");
}

Test(system_guests, measured_offsets_place_a_guest)
{
    /* The guest is 8,000 ns ahead, and each way takes 50. The last exchange is of another round. */
    const char *db = convert_text(
        SNAPSHOT("", CLOCK(6, 100) CLOCK(1, 5000))
            MARK("", 2000, "host") "packet { " GUEST "remote_clock_sync { " EXCHANGE(
                CLOCK(6, 9000) CLOCK(3, 4000), CLOCK(6, 1050))
                EXCHANGE(CLOCK(6, 9100) CLOCK(3, 4100), CLOCK(6, 1150)) EXCHANGE(
                    CLOCK(6, 40000000000) CLOCK(3, 39999995000),
                    CLOCK(6,
                          39999992000)) "} }" MARK(GUEST, 11000,
                                                   "kernel") "packet { " GUEST SEQUENCE
                                                             "timestamp: 7000 timestamp_clock_id: 3"
                                                             " track_event { type: 3 name: "
                                                             "'monotonic' } }");
    expect_rows(db, MARKS, "host|2000\nkernel|3000\nmonotonic|4000");
    expect_rows(db, PLACEMENT, "");
}

Test(system_guests, a_guest_that_was_not_measured_is_placed_by_its_wall_clock_if_that_can_be)
{
#define HOST SNAPSHOT("", CLOCK(6, 1000) CLOCK(1, 500000)) MARK("", 2000, "host")
    const char *db =
        convert_text(HOST SNAPSHOT(GUEST, CLOCK(6, 70) CLOCK(1, 500100)) MARK(GUEST, 80, "guest"));
    expect_rows(db, MARKS, "guest|1110\nhost|2000");
    expect_rows(db, PLACEMENT, "tracemill_machine_placed_by_wall_clock|1");

    /* This one's was never set, and would put it before the host's boot. */
    db = convert_text(HOST SNAPSHOT(GUEST, CLOCK(6, 70) CLOCK(1, 70)) MARK(GUEST, 80, "guest"));
    expect_rows(db, MARKS, "guest|80\nhost|2000");
    expect_rows(db, PLACEMENT, "tracemill_machine_clock_unrelated|1");
}

Test(system_guests, each_machine_has_its_own_sequence_clocks)
{
#define STEPS(machine, boot) \
    SNAPSHOT(machine SEQUENCE, CLOCK(6, boot) "clocks { clock_id: 64 is_incremental: true } ")
#define STEP(machine, name)                                            \
    "packet { " machine SEQUENCE "timestamp: 5 timestamp_clock_id: 64" \
    " track_event { type: 3 name: '" name "' } }"
    expect_rows(convert_text(STEPS("", 100) STEP("", "a") STEPS(GUEST, 900) STEP(GUEST, "b")
                                 STEP("", "c") STEP(GUEST, "d")),
                MARKS, "a|105\nb|905\nc|110\nd|910");
}

Test(system_guests, machines_past_the_limit_are_counted)
{
    struct buffer text = {0};
    for (int machine = 0; machine < 260; machine++)
        buffer_printf(&text,
                      "packet { machine_id: %d timestamp: 5 generic_kernel_task_state_event"
                      " { cpu: 4095 tid: 9 state: 3 } }",
                      machine);
    const char *db = convert_text(text.items);
    expect_rows(db, "SELECT count(*), max(machine_id) FROM thread_state JOIN cpu USING (ucpu)",
                "255|254");
    expect_stat(db, "tracemill_machines_past_limit", "5");
}

static const char *answer(const char *db, const char *module, const char *sql)
{
    write_file("q.sql", bytes_of(sql));
    return run_ok(
        "(echo 'INCLUDE PERFETTO MODULE %s;'; cat q.sql) | tracemill query %s --format csv -f -",
        module, db);
}

Test(system_guests, idle_states_slices_and_counters_do_not_add_up)
{
#define IDLE(machine, until)                                                           \
    "packet { " machine "ftrace_events { cpu: 1"                                       \
    " event { timestamp: 100 pid: 0 cpu_idle { cpu_id: 1 state: 0 } }"                 \
    " event { timestamp: " #until " pid: 0 cpu_idle { cpu_id: 1 state: 4294967295 } }" \
    " event { timestamp: 200 pid: 5 print { buf: 'C|5|level|" #until "' } } } }"
    const char *db =
        convert_text(IDLE("", 110) IDLE(GUEST, 150) MARK("", 200, "m1") MARK(GUEST, 200, "m2"));
    expect_contains(answer(db, "linux.cpu.idle_stats",
                           "SELECT cpu, dur, cast_int!(idle_percent) FROM cpu_idle_stats"),
                    "\n1,10,10\n4097,50,50\n");
    const char *metrics = run_ok("tracemill metrics %s --format csv", db);
    expect_contains(metrics, "slice.count,m#,1");
    expect_contains(metrics, "slice.count,m# on machine 1,1");
    expect_contains(metrics, "counter.max,level,110");
    expect_contains(metrics, "counter.max,level on machine 1,150");
}

Test(system_guests, modules_and_metrics_keep_machines_apart)
{
#define DEVICE(machine, package, kill)                                                    \
    "packet { " machine "packages_list { packages { name: '" package "' uid: 10001 } } }" \
    "packet { " machine                                                                   \
    "timestamp: 1 process_tree { processes { pid: 5 cmdline: 'app' uid: 10001 } } }"      \
    "packet { " machine "ftrace_events { cpu: 1"                                          \
    " event { timestamp: 10 pid: 0 sched_switch { next_pid: 5 } }" kill                   \
    " event { timestamp: 500000010 pid: 5 sched_switch { prev_pid: 5 next_pid: 0 } } } }"
#define KILL " event { timestamp: 20 pid: 5 print { buf: 'N|5|lowmemorykiller|lmk,5,1,900' } }"
    const char *db =
        convert_text(SNAPSHOT("", CLOCK(6, 1) CLOCK(3, 101)) DEVICE("", "phone", "")
                         SNAPSHOT(GUEST, CLOCK(6, 2) CLOCK(3, 7002)) DEVICE(GUEST, "watch", KILL)
                             SNAPSHOT(GUEST, CLOCK(6, 30) CLOCK(3, 7030)));
    expect_contains(answer(db, "android.process_metadata",
                           "SELECT package_name, ifnull(shared_uid, 0) FROM "
                           "android_process_metadata WHERE pid = 5"),
                    "\nphone,0\nwatch,0\n");
    expect_contains(answer(db, "android.memory.lmk",
                           "SELECT group_concat(machine_id) || '.' FROM android_lmk_events JOIN "
                           "process USING (upid)"),
                    "\n1.\n");
    expect_contains(answer(db, "linux.cpu.utilization.system",
                           "SELECT utilization, to_monotonic(50) FROM cpu_utilization_per_second"),
                    "\n0.25,150\n");
    expect_contains(run_ok("tracemill metrics %s --format csv", db), "app on machine 1,500000000");
    expect_contains(run_ok("tracemill info %s", db), "machine    1, id 7 in the trace\n");
}
