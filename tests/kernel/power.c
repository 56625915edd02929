#include "kernel/fixtures.h"

TestSuite(kernel_power, .init = enter_test_folder);

Test(kernel_power, cpus_have_limits_and_hotplug_steps)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "cpu_frequency_limits { cpu_id: 3 min_freq: 300 max_freq: 900 }")
        AT(20, 1, "cpuhp_multi_enter { cpu: 3 idx: 42 }")
        AT(26, 1, "cpuhp_exit { cpu: 3 }"));
    /* clang-format on */
    cr_expect_str_eq(samples(db), "Cpu 3 Max Freq Limit|10|900\n"
                                  "Cpu 3 Min Freq Limit|10|300");
    cr_expect_str_eq(slices(db), "CPU Hotplug 3|20|6|cpuhp(42)");
    cr_expect_str_eq(args_of(db, "slice", "ts = 20"), "action_cpu=0 cpuhp_idx=42");
}

Test(kernel_power, clocks_and_devices_have_frequencies)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "clock_set_rate { name: 'mif' state: 800 }")
        AT(11, 1, "clock_enable { name: 'mif' state: 1 }")
        AT(12, 1, "devfreq_frequency { dev_name: '17.devfreq_int' freq: 5 }")
        AT(13, 1, "devfreq_frequency { dev_name: 'dsu' freq: 6 }"));
    /* clang-format on */
    cr_expect_str_eq(samples(db), "mif Frequency|10|800\n"
                                  "mif State|11|1\n"
                                  "devfreq_int|12|5\n"
                                  "devfreq_dsu|13|6");
}

Test(kernel_power, a_wakelock_lasts_until_its_last_release)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(5, 1, "wakeup_source_deactivate { name: 'alarm' }")
        AT(10, 1, "wakeup_source_activate { name: 'alarm' }")
        AT(11, 1, "wakeup_source_activate { name: 'alarm' }")
        AT(12, 1, "wakeup_source_deactivate { name: 'alarm' }")
        AT(18, 1, "wakeup_source_deactivate { name: 'alarm' }")
        AT(20, 1, "rpm_status { name: 'usb' status: 1 }")
        AT(22, 1, "rpm_status { name: 'usb' status: 0 }")
        AT(29, 1, "rpm_status { name: 'usb' status: 2 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "Wakelock(alarm)|10|8|Wakelock(alarm)\n"
                                 "linux_rpm|20|2|Resuming\n"
                                 "linux_rpm|22|7|Active");
}

Test(kernel_power, an_aborted_suspend_ends_with_the_thaw)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "suspend_resume { action: 'suspend_enter' val: 3 start: 1 }")
        AT(11, 1, "suspend_resume { action: 'freeze_processes' start: 1 }")
        AT(12, 1, "suspend_resume { action: 'freeze_processes' }")
        AT(13, 1, "suspend_resume { action: 'thaw_processes' start: 1 }")
        AT(15, 1, "suspend_resume { action: 'thaw_processes' }")
        AT(20, 1, "device_pm_callback_start { device: 'i2c' driver: 'bus' pm_ops: 'late x' "
                  "event: 2 }")
        AT(24, 1, "device_pm_callback_end { device: 'i2c' driver: 'bus' }"));
    /* clang-format on */
    expect_rows(db, "SELECT ts, dur, name FROM slice",
                "10|5|suspend_enter(3)\n"
                "11|1|freeze_processes(0)\n"
                "13|2|thaw_processes(0)\n"
                "20|4|i2c bus");
    cr_expect_str_eq(args_of(db, "slice", "ts = 20"),
                     "callback_phase=suspend:late cpu=0 device_name=i2c driver_name=bus "
                     "event_type=Device PM Suspend Event utid=1");
}

Test(kernel_power, firmware_readings_keep_their_own_time)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "thermal_temperature { thermal_zone: 'skin' temp: -500 }")
        AT(20, 1, "thermal_exynos_acpm_bulk { tz_id: 1 current_temp: 40 cdev_state: 2 "
                  "timestamp: 5 }")
        AT(21, 1, "thermal_exynos_acpm_high_overhead { tz_id: 7 }")
        AT(30, 1, "fwtp_perfetto_counter { name: 'volts' value: 3 timestamp: 7 }")
        AT(40, 1, "scm_call_start { x0: 255 }")
        AT(42, 1, "scm_call_end {}"));
    /* clang-format on */
    cr_expect_str_eq(samples(db), "MID Temperature|5|40\n"
                                  "Tj-MID Cooling Device|5|2\n"
                                  "volts|7|3\n"
                                  "skin Temperature|10|-500");
    cr_expect_str_eq(slices(db), "thread_execution|40|2|scm id=0xff");
    expect_stat(db, "ftrace_thermal_exynos_acpm_unknown_tz_id", "1");
}
