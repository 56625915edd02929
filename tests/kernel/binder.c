#include "kernel/fixtures.h"

TestSuite(kernel_binder, .init = enter_test_folder);

Test(kernel_binder, a_call_and_its_reply_are_joined_by_a_flow)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(5, 1, "task_rename { pid: 2 newcomm: 'server' }")
        AT(10, 1, "binder_transaction { debug_id: 7 target_node: 3 to_proc: 2 code: 4 flags: 16 "
                  "}")
        AT(11, 1, "binder_transaction_alloc_buf { debug_id: 7 data_size: 64 offsets_size: 8 }")
        AT(20, 2, "binder_transaction_received { debug_id: 7 }")
        AT(30, 2, "binder_transaction { debug_id: 8 to_proc: 1 to_thread: 1 reply: 1 }")
        AT(40, 1, "binder_transaction_received { debug_id: 8 }")
        AT(50, 1, "binder_transaction_received { debug_id: 8 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "thread_execution|10|30|binder transaction\n"
                                 "thread_execution|20|10|binder reply");
    cr_expect_str_eq(flows(db), "10|20");
    cr_expect_str_eq(
        args_of(db, "slice", "ts = 10"),
        "calling tid=1 code=0x04 Java Layer Dependent data size=64 destination name=server "
        "destination node=3 destination process=2 destination thread=2 flags=0x10 allow replies "
        "with file descriptors;  offsets size=8 reply transaction?=false transaction id=7");
}

Test(kernel_binder, one_way_calls_are_instants_that_may_arrive_in_any_order)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "binder_transaction { debug_id: 1 flags: 1 }")
        AT(11, 1, "binder_transaction { debug_id: 2 flags: 1 }")
        AT(12, 1, "binder_transaction { debug_id: 3 flags: 1 }")
        AT(20, 2, "binder_transaction_received { debug_id: 1 }")
        AT(21, 2, "binder_transaction_received { debug_id: 3 }")
        AT(22, 2, "binder_transaction_received { debug_id: 2 }"));
    /* clang-format on */
    cr_expect_str_eq(flows(db), "10|20\n"
                                "11|22\n"
                                "12|21");
    expect_rows(db, "SELECT name, count(*), max(dur) FROM slice GROUP BY 1",
                "binder async rcv|3|0\n"
                "binder transaction async|3|0");
}

Test(kernel_binder, a_failure_ends_only_the_call_that_was_sent)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(1, 1, "print { buf: 'B|1|outer' }")
        /* BC_TRANSACTION, and BR_FAILED_REPLY before anything is sent. */
        AT(10, 1, "binder_command { cmd: 0x40406300 }")
        AT(11, 1, "binder_return { cmd: 0x7211 }")
        /* The same, sent, with BR_TRANSACTION_COMPLETE and then BR_DEAD_REPLY. */
        AT(20, 1, "binder_command { cmd: 0x40406300 }")
        AT(21, 1, "binder_transaction { debug_id: 1 }")
        AT(22, 1, "binder_return { cmd: 0x7206 }")
        AT(25, 1, "binder_return { cmd: 0x7205 }")
        /* One way, to a frozen process. */
        AT(30, 1, "binder_command { cmd: 0x40406300 }")
        AT(31, 1, "binder_transaction { debug_id: 2 flags: 1 }")
        AT(32, 1, "binder_return { cmd: 0x7212 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "thread_execution|1|-1|outer\n"
                                 "thread_execution|21|4|binder transaction\n"
                                 "thread_execution|31|0|binder transaction async");
}

Test(kernel_binder, a_reply_that_fails_ends_the_servers_slice)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "binder_transaction { debug_id: 1 }")
        AT(20, 2, "binder_transaction_received { debug_id: 1 }")
        /* BR_TRANSACTION, BC_REPLY, BR_DEAD_REPLY. */
        AT(21, 2, "binder_return { cmd: 0x80407202 }")
        AT(30, 2, "binder_command { cmd: 0x40406301 }")
        AT(31, 2, "binder_return { cmd: 0x7205 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "thread_execution|10|-1|binder transaction\n"
                                 "thread_execution|20|11|binder reply");
}

Test(kernel_binder, the_lock_is_waited_for_and_then_held)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(1, 1, "binder_locked {}")
        AT(2, 1, "binder_unlock {}")
        AT(10, 1, "binder_lock {}")
        AT(12, 1, "binder_locked {}")
        AT(17, 1, "binder_unlock {}"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "thread_execution|10|2|binder lock waiting\n"
                                 "thread_execution|12|5|binder lock held");
}
