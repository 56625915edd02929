#include "support/rows.h"

TestSuite(system_processes, .init = enter_test_folder);

Test(system_processes, the_tree_names_processes_and_threads)
{
    const char *db = convert_text("packet { timestamp: 9 process_tree {"
                                  "  processes { pid: 10 ppid: 1 cmdline: ['/bin/sh', '-c', 'a b'] "
                                  "uid: 1010123 process_start_from_boot: 4 }"
                                  "  processes { pid: 20 ppid: 10 cmdline: 'renamed --flag' }"
                                  "  processes { pid: 30 ppid: 2 cmdline: 'kworker/0:1-events' "
                                  "cmdline_is_comm: true is_kthread: true }"
                                  "  processes { pid: 40 ppid: 1 }"
                                  "  threads { tid: 11 tgid: 10 name: 'worker' }"
                                  "  threads { tid: 12 tgid: 10 nstid: 2 } } }"
                                  "packet { timestamp: 10 process_tree { processes { pid: 20 ppid: "
                                  "1 cmdline: 'renamed' } } }");
    expect_rows(
        db,
        "SELECT p.pid, p.name, p.cmdline, q.pid, p.android_user_id, p.android_appid, p.start_ts"
        " FROM process p JOIN process q ON q.upid = p.parent_upid ORDER BY 1",
        "10|/bin/sh|/bin/sh -c a b|1|10|10123|4\n"
        "20|renamed|renamed|10|NULL|NULL|NULL\n"
        "30|kworker/0:1|kworker/0:1|2|NULL|NULL|NULL");
    expect_rows(db, "SELECT tid, name, is_main_thread FROM thread WHERE tid IN (11, 30) ORDER BY 1",
                "11|worker|0\n30|kworker/0:1|1");
    expect_rows(db, ARGS_OF("process"), "is_kthread|true");
    expect_rows(db, RAISED,
                "namespaced_thread_missing_process|1\nprocess_tracker_parent_pid_changed|1");
}

Test(system_processes, a_malformed_tree_costs_one_packet)
{
    const char *db =
        convert_text("packet { timestamp: 1 process_tree: '\\x0a\\x7f' }"
                     "packet { timestamp: 2 process_tree { threads { tid: 5 tgid: 5 } } }");
    expect_rows(db, "SELECT max(pid) FROM process", "5");
    expect_rows(db, RAISED, "tracemill_malformed_packets|1");
}

Test(system_processes, polls_become_counters_and_open_files)
{
    const char *db = convert_text(
        "packet { timestamp: 5 process_stats { processes { vm_rss_kb: 2 pid: 7 oom_score_adj: -900"
        "  smr_pss_kb: 1 runtime_user_mode: 30 fds { fd: 3 path: '/dev/null' } 99: 1 } } }");
    expect_rows(
        db, SAMPLES,
        "5|mem.rss|2048.0\n5|mem.smaps.pss|1024.0\n5|oom_score_adj|-900.0\n5|runtime.user_ns|30.0");
    expect_rows(db,
                "SELECT t.name, pid FROM process_counter_track t JOIN process USING (upid) WHERE "
                "description NOT NULL",
                "mem.rss|7");
    expect_rows(db, "SELECT fd, path, pid FROM filedescriptor JOIN process USING (upid)",
                "3|/dev/null|7");
    expect_rows(db, RAISED, "proc_stat_unknown_counters|1");
}

Test(system_processes, older_traces_give_each_threads_time_at_each_frequency)
{
    const char *db = convert_text("packet { system_info { hz: 250 } }"
                                  "packet { cpu_info { cpus { frequencies: [100, 200] } cpus { "
                                  "frequencies: [100, 200] } cpus { frequencies: 900 } } }"
                                  "packet { timestamp: 1 process_stats { processes { pid: 7 "
                                  "threads { tid: 8 2: 2 3: 5 4: 1 } threads { tid: 9 } } } }"
                                  "packet { timestamp: 2 process_stats { processes { pid: 7 "
                                  "threads { tid: 8 2: 5 3: 1 2: 6 3: 1 } } } }");
    expect_rows(
        db,
        "SELECT ts, tid, group_concat(int_value), value FROM counter c JOIN args USING (arg_set_id)"
        " JOIN thread_counter_track t ON t.id = track_id JOIN thread USING (utid)"
        " WHERE t.name = 'time_in_state' GROUP BY c.id",
        "1|8|0,200|20.0\n1|8|0,100|0.0\n1|8|2,900|0.0\n2|8|2,900|4.0");
    expect_rows(db, "SELECT count(*) FROM track", "1");
    expect_rows(db, RAISED, "thread_time_in_state_unknown_cpu_freq|1");
}

#define TASK(ts, fields) \
    "packet { timestamp: " #ts " generic_kernel_task_state_event { " fields " } }"

Test(system_processes, other_kernels_switch_in_either_order)
{
    const char *db = convert_text(
        "packet { timestamp: 1 generic_kernel_process_tree { processes { pid: 5 ppid: 1 cmdline: "
        "'init now' }"
        "  threads { tid: 9000000000 pid: 5 is_main_thread: true } } }" TASK(
            10, "tid: 9000000000 state: TASK_STATE_RUNNING") TASK(20, "tid: 2 comm: 'b' state: "
                                                                      "TASK_STATE_RUNNING")
            TASK(20, "tid: 9000000000 state: TASK_STATE_INTERRUPTIBLE_SLEEP") TASK(
                25, "tid: 2 state: TASK_STATE_RUNNING") TASK(30,
                                                             "tid: 2 state: TASK_STATE_DESTROYED")
                TASK(31, "tid: 2 state: TASK_STATE_UNKNOWN") TASK(
                    32,
                    "tid: 3 cpu: -1 state: TASK_STATE_RUNNING") "packet { timestamp: 40 "
                                                                "generic_kernel_task_rename_event "
                                                                "{ tid: 9000000000 comm: 'a' } }"
                                                                "packet { timestamp: 41 "
                                                                "generic_kernel_cpu_freq_event { "
                                                                "cpu: 0 freq_hz: 1500 } }"
                                                                "packet { timestamp: 42 "
                                                                "generic_gpu_frequency_event { "
                                                                "gpu_id: 1 frequency_khz: 7 } }");
    expect_rows(db,
                "SELECT ts, dur, name, end_state FROM sched JOIN thread USING (utid) ORDER BY ts",
                "10|10|a|S\n20|10|b|X");
    expect_rows(
        db,
        "SELECT ts, state FROM thread_state JOIN thread USING (utid) WHERE name = 'a' ORDER BY ts",
        "10|Running\n20|S");
    expect_rows(
        db, "SELECT p.name, is_main_thread FROM process p JOIN thread USING (upid) WHERE pid = 5",
        "init|1");
    expect_rows(db, SAMPLES, "41|cpufreq|1.5\n42|gpufreq|7.0");
    expect_rows(
        db, RAISED,
        "generic_task_state_invalid_order|1\ntask_state_invalid|1\ntracemill_malformed_packets|1");
}

/* The fields are pid, prio, tag, message and hostname; then num_total. */
Test(system_processes, the_journal_fills_logs)
{
    const char *db = convert_text(
        "packet { timestamp: 3 journald_event { 1: 4 5: 6 6: 'sshd' 7: 'hello' 11: 'box' } }"
        "packet { timestamp: 4 journald_event { 20: 1 } }");
    expect_rows(db, "SELECT ts, tid, prio, log_source, tag, msg FROM logs JOIN thread USING (utid)",
                "3|4|6|systemd_journald|sshd|hello");
    expect_rows(db, ARGS_OF("logs"), "hostname|box");
    expect_rows(db, "SELECT count(*) FROM android_logs", "0");
    expect_rows(db, RAISED, "systemd_journal_num_total|1");
}
