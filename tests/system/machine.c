#include "support/rows.h"

TestSuite(system_machine, .init = enter_test_folder);

Test(system_machine, system_info_fills_machine_and_metadata)
{
    const char *db = convert_text("packet { system_info { utsname { sysname: 'Linux' release: "
                                  "'5.4.1' machine: 'aarch64' } num_cpus: 8"
                                  "  system_ram_bytes: 7600000000 android_build_fingerprint: "
                                  "'maker/phone/board:11/RQ1/7001:user/keys' } }");
    expect_rows(db,
                "SELECT sysname, [release], version, arch, num_cpus, system_ram_gb, "
                "android_sdk_version FROM machine",
                "Linux|5.4.1|NULL|aarch64|8|8|30");
    expect_rows(
        db, "SELECT str_value, machine_id FROM metadata WHERE name = 'android_incremental_build'",
        "7001|0");
}

Test(system_machine, clusters_go_by_capacity_or_else_by_frequency)
{
    const char *clusters = "SELECT group_concat(cluster_id) FROM cpu";
    expect_rows(convert_text("packet { cpu_info { cpus { capacity: 900 frequencies: 1 } cpus { "
                             "capacity: 100 frequencies: 2 }"
                             " cpus { capacity: 900 frequencies: 3 } } }"),
                clusters, "1,0,1");
    expect_rows(convert_text("packet { cpu_info { cpus { capacity: 1 frequencies: [9, 1] } cpus { "
                             "frequencies: 5 } } }"),
                clusters, "1,0");
    expect_rows(
        convert_text("packet { cpu_info { cpus { capacity: 1 } cpus { frequencies: 5 } } }"),
        clusters, "0,0");
}

Test(system_machine, processors_keep_their_details)
{
    const char *db = convert_text("packet { cpu_info { cpus { processor: 'A55' frequencies: [1, 2] "
                                  "features: 6 } } } packet { cpu_info { } }"
                                  "packet { gpu_info { gpus { name: 'G1' uuid: '\\x01\\xff' "
                                  "extra_info { key: 'driver' value: '3' } } } }");
    expect_rows(
        db,
        "SELECT processor, freq FROM cpu JOIN cpu_available_frequencies USING (ucpu) ORDER BY 2",
        "A55|1\nA55|2");
    expect_rows(db, ARGS_OF("cpu"), "cpu_features.mte3|true\ncpu_features.raw_bitmap|6");
    expect_rows(db, "SELECT gpu, name, uuid, vendor FROM gpu", "0|G1|01ff|NULL");
    expect_rows(db, ARGS_OF("gpu"), "driver|3");
    expect_rows(db, RAISED, "cpu_info_empty|1\ncpu_info_unknown_cpu_features|1");
}

Test(system_machine, polls_become_counters)
{
    const char *db = convert_text(
        "packet { system_info { page_size: 16384 } }"
        "packet { timestamp: 1 sys_stats { meminfo { key: MEMINFO_ACTIVE_ANON value: 2 }"
        "  vmstat { key: VMSTAT_NR_FREE_PAGES value: 3 } num_forks: 4 num_softirq { irq: 2 count: "
        "5 }"
        "  devfreq { key: 'bus' value: 6 } buddy_info { node: '0' zone: 'DMA' order_pages: [7, 8] }"
        "  psi { resource: PSI_RESOURCE_IO_FULL total_ns: 9 } thermal_zone { type: 'skin' temp: 30 "
        "}"
        "  cpuidle_state { cpu_id: 1 cpuidle_state_entry { state: 'C1' duration_us: 10 } }"
        "  slab_info { name: 'dentry' pages_per_slab: 1 num_slabs: 2 } } }");
    expect_rows(db, SAMPLES,
                "1|Active(anon)|2048.0\n1|bus Frequency|6.0\n1|cpuidle1.C1|10.0\n"
                "1|mem.buddyinfo[0][DMA][16 kB]|7.0\n1|mem.buddyinfo[0][DMA][32 kB]|8.0\n"
                "1|mem.slab.dentry|32768.0\n1|nr_free_pages|3.0\n1|num_forks|4.0\n"
                "1|num_softirq (id: 2)|5.0\n1|psi.io.full|9.0\n1|skin|30.0");
}

Test(system_machine, cpu_counters_belong_to_their_cpu)
{
    const char *db = convert_text("packet { timestamp: 1 sys_stats { cpu_stat { cpu_id: 3 idle_ns: "
                                  "7 } cpufreq_khz: [10, 20] } }");
    expect_rows(db,
                "SELECT cpu, name, value FROM counter JOIN cpu_counter_track t ON t.id = track_id "
                "WHERE value ORDER BY 1",
                "0|cpufreq|10.0\n1|cpufreq|20.0\n3|cpu.times.idle_ns|7.0");
}

Test(system_machine, unknown_keys_are_counted)
{
    const char *db =
        convert_text("packet { timestamp: 1 sys_stats { meminfo { 1: 900 } vmstat { 1: 900 }"
                     "  cpu_stat { idle_ns: 1 } psi { 1: 900 } } }");
    expect_rows(db, "SELECT count(*) FROM counter", "0");
    expect_rows(db, RAISED,
                "invalid_cpu_times|1\nmeminfo_unknown_keys|1\npsi_unknown_resource|1\nvmstat_"
                "unknown_keys|1");
}

Test(system_machine, disks_report_what_they_did_since_the_last_poll)
{
    const char *db = convert_text(
        "packet { timestamp: 1 sys_stats { disk_stat { device_name: 'sda' read_sectors: 2048 "
        "read_time_ms: 100 } } }"
        "packet { timestamp: 2 sys_stats { disk_stat { device_name: 'sdb' read_sectors: 9 }"
        "  disk_stat { device_name: 'sda' read_sectors: 6144 read_time_ms: 600 } } }");
    expect_rows(db, "SELECT ts, name, value, unit FROM counters WHERE value ORDER BY name",
                "2|diskstat.[sda].read_amount|2.0|MB\n2|diskstat.[sda].read_throughput|4.0|MB/s");
}
