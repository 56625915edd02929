#include "kernel/fixtures.h"

#include <stdio.h>

TestSuite(kernel_calls, .init = enter_test_folder);

Test(kernel_calls, a_system_call_has_its_arguments_and_result)
{
    /* clang-format off */
    const char *db = convert_text(
        ON_KERNEL("6.1.0", "aarch64") ON_CPU(0,
        AT(10, 1, "sys_enter { id: 63 args: 3 args: 4096 }")
        AT(15, 1, "sys_exit { id: 63 ret: -11 }")
        AT(20, 1, "sys_enter { id: 139 }")
        AT(21, 1, "sys_exit { id: -1 }")
        AT(30, 1, "sys_enter { id: 549 }")
        AT(40, 1, "sys_enter { id: 550 }")));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "thread_execution|10|5|sys_read\n"
                                 "thread_execution|20|0|sys_rt_sigreturn\n"
                                 "thread_execution|30|-1|sys_549");
    cr_expect_str_eq(args_of(db, "slice", "ts = 10"), "args[0]=3 args[1]=4096 ret=-11");
}

Test(kernel_calls, system_calls_are_named_by_architecture)
{
    static const char *const cases[][2] = {
        {"aarch64", "sys_io_getevents sys_clone3"},
        {"armv7l", "sys_write sys_clone3"},
        {"i686", "sys_write sys_clone3"},
        {"x86_64", "sys_stat sys_clone3"},
        {"sparc64", "sys_4 sys_435"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 ON_KERNEL("6.1.0", "%s")
                     ON_CPU(0, AT(1, 1, "sys_enter { id: 4 }") AT(2, 1, "sys_enter { id: 435 }")),
                 cases[i][0]);
        expect_rows(convert_text(text), "SELECT group_concat(name, ' ') FROM slice", cases[i][1]);
    }
}

Test(kernel_calls, an_atrace_marker_ends_the_write_that_made_it)
{
    /* clang-format off */
    const char *db = convert_text(
        ON_KERNEL("6.1.0", "x86_64") ON_CPU(0,
        AT(10, 1, "sys_enter { id: 1 }")
        AT(12, 1, "print { buf: 'B|1|work' }")
        AT(14, 1, "sys_exit { id: 1 }")
        AT(20, 1, "sys_enter { id: 1 }")
        AT(22, 1, "print { buf: 'E|1' }")
        AT(24, 1, "sys_exit { id: 1 }")));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "thread_execution|10|2|sys_write\n"
                                 "thread_execution|12|10|work\n"
                                 "thread_execution|20|2|sys_write");
    expect_stat(db, "truncated_sys_write_duration", "2");
}

Test(kernel_calls, functions_go_by_their_symbol_or_address)
{
    /* clang-format off */
    const char *db = convert_text(
        "packet { trusted_packet_sequence_id: 1 sequence_flags: 1 "
        "interned_data { kernel_symbols { iid: 1 str: 'vfs_read' } } ftrace_events { cpu: 2 "
        AT(10, 1, "funcgraph_entry { func: 1 }")
        AT(11, 0, "funcgraph_entry { func: 0xbeef }")
        AT(15, 1, "funcgraph_exit { func: 1 }")
        AT(20, 1, "hrtimer_expire_entry { function: 1 }")
        AT(22, 1, "hrtimer_expire_exit {}")
        AT(30, 1, "kprobe_event { name: 'probe' type: KPROBE_TYPE_BEGIN }")
        AT(31, 1, "kprobe_event { name: 'hit' type: KPROBE_TYPE_INSTANT }")
        AT(33, 1, "kprobe_event { name: 'probe' type: KPROBE_TYPE_END }")
        "} }");
    /* clang-format on */
    cr_expect_str_eq(slices(db), "Funcgraph|10|5|vfs_read\n"
                                 "swapper2 -funcgraph|11|-1|0xbeef\n"
                                 "Hrtimer Cpu 2|20|2|vfs_read\n"
                                 "thread_execution|30|3|probe\n"
                                 "thread_execution|31|0|hit");
}

Test(kernel_calls, trusty_names_its_calls_and_notes_errors)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "trusty_ipc_connect { port: 'keymint' }")
        AT(15, 1, "trusty_ipc_connect_end { err: -2 }")
        AT(20, 1, "trusty_ipc_write { srv_name: 'gate' shm_cnt: 2 len_or_err: 8 }")
        AT(30, 1, "trusty_smc { r0: 18446744073709551615 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "thread_execution|10|5|tipc_connect: keymint\n"
                                 "thread_execution|15|0|tipc_err_connect:err= -2\n"
                                 "thread_execution|20|0|tipc_write: gate shm_cnt:[2]\n"
                                 "thread_execution|30|-1|trusty_smc:r0= 18446744073709551615");
}

Test(kernel_calls, the_hypervisor_needs_no_thread)
{
    /* clang-format off */
    const char *db = convert_events(
        "event { timestamp: 10 hyp_enter {} } "
        "event { timestamp: 11 hypervisor_host_smc { id: 7 forwarded: 1 } } "
        "event { timestamp: 14 hypervisor_hyp_exit {} } ");
    /* clang-format on */
    cr_expect_str_eq(slices(db), "pkVM Hypervisor CPU 0|10|4|hyp");
    cr_expect_str_eq(args_of(db, "slice", "ts = 10"), "forwarded=1 hyp_enter_reason=host_smc id=7");
}

Test(kernel_calls, described_tracepoints_become_slices_and_counters)
{
    /* clang-format off */
    const char *db = convert_events(
        "generic_event_descriptors { field_id: 65536 event_descriptor: DescriptorProto { "
        "  name: 'steps' field { name: 'track_event_type' number: 1 type: 4 } "
        "  field { name: 'slice_name' number: 2 type: 9 } } } "
        "generic_event_descriptors { field_id: 65537 event_descriptor: DescriptorProto { "
        "  name: 'levels' field { name: 'counter_value' number: 1 type: 3 } "
        "  field { name: 'track_name' number: 2 type: 9 } "
        "  field { name: 'scope_cpu' number: 3 type: 4 } } } "
        AT(10, 1, "65536 { 1: 66 2: 'load' }")
        AT(11, 1, "65536 { 1: 73 2: 'tick' }")
        AT(15, 1, "65536 { 1: 69 2: '' }")
        AT(16, 1, "65536 { 1: 88 2: 'no such type' }")
        AT(20, 1, "65537 { 1: -5 2: 'depth' 3: 4 }")
        AT(21, 1, "65537 { 1: 6 2: 'no scope' }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "steps|10|5|load\n"
                                 "steps|11|0|tick");
    cr_expect_str_eq(samples(db), "depth|20|-5");
    expect_rows(db, "SELECT type, cpu FROM cpu_counter_track", "kernel_trackevent_cpu_counter|4");
    expect_stat(db, "kernel_trackevent_format_error", "2");
}
