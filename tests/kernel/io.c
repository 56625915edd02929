#include "kernel/fixtures.h"

TestSuite(kernel_io, .init = enter_test_folder);

Test(kernel_io, traffic_adds_up_by_interface_and_direction)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "netif_receive_skb { name: 'eth0' len: 1000 }")
        AT(11, 1, "netif_receive_skb { name: 'eth0' len: 1100 }")
        AT(12, 1, "net_dev_xmit { name: 'eth0' len: 1024 }")
        AT(13, 1, "net_dev_xmit { name: 'eth0' len: 1024 rc: 1 }")
        AT(14, 1, "kfree_skb { protocol: 0x86dd }")
        AT(15, 1, "kfree_skb { protocol: 0x806 }"));
    /* clang-format on */
    cr_expect_str_eq(samples(db), "eth0 Received KB|10|0\n"
                                  "eth0 Received KB|11|2\n"
                                  "eth0 Transmitted KB|12|1\n"
                                  "Kfree Skb IP Prot|14|1");
    cr_expect_str_eq(args_of(db, "counter", "ts = 14"), "protocol=IPV6");
}

Test(kernel_io, a_tcp_socket_is_in_one_state_at_a_time)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 7, "inet_sock_set_state { skaddr: 9 protocol: 6 family: 2 newstate: 2 }")
        AT(15, 7, "inet_sock_set_state { skaddr: 9 protocol: 6 family: 2 newstate: 1 sport: 5 "
                  "dport: 80 }")
        AT(16, 7, "inet_sock_set_state { skaddr: 9 protocol: 6 family: 2 newstate: 13 }")
        AT(17, 7, "inet_sock_set_state { skaddr: 8 protocol: 17 family: 2 newstate: 1 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "TCP stream#1|10|5|TCP_SYN_SENT(pid=7)\n"
                                 "TCP stream#1|15|-1|TCP_ESTABLISHED(sport=5,dport=80)");
}

Test(kernel_io, storage_commands_last_until_they_complete)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "block_io_start { dev: 8 sector: 64 }")
        AT(13, 0, "block_io_done { dev: 8 sector: 64 }")
        AT(20, 1, "ufshcd_command { tag: 5 opcode: 42 group_id: 22 doorbell: 7 }")
        AT(24, 0, "ufshcd_command { tag: 5 str_t: 1 }")
        AT(30, 0, "ufshcd_clk_gating { state: 1 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "block_io|10|3|block_io\n"
                                 "io.ufs.command.tag[005]|20|4|WRITE (10) (GID=0x16)");
    expect_rows(db, "SELECT value FROM counter",
                "3.0\n"
                "0.0\n"
                "3.0");
}

Test(kernel_io, file_systems_report_reads_checkpoints_and_totals)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "android_fs_dataread_start { ino: 4 offset: 8 bytes: 16 pathbuf: '/a' }")
        AT(11, 2, "android_fs_dataread_end { ino: 4 offset: 9 }")
        AT(15, 2, "android_fs_dataread_end { ino: 4 offset: 8 bytes: 12 }")
        AT(20, 3, "f2fs_write_checkpoint { dev: 1 reason: 5 }")
        AT(21, 3, "f2fs_write_checkpoint { phase: 1 }")
        AT(27, 3, "f2fs_write_checkpoint { phase: 2 }")
        AT(30, 3, "f2fs_iostat { dev: 0xfe05 fs_discard: 77 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "android_fs|10|5|android_fs_data_read\n"
                                 "f2fs_ckpt 3|20|7|F2fs Write Checkpoint");
    cr_expect_str_eq(args_of(db, "slice", "ts = 20"),
                     "dev=1 reason_int=5 reason_str[0]=Umount reason_str[1]=Sync");
    expect_rows(db, "SELECT name FROM counter JOIN track t ON t.id = track_id WHERE value = 77",
                "f2fs_iostat.[254:5].other_fs_discard");
}

Test(kernel_io, an_i2c_transfer_ends_with_the_result_of_all_its_messages)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "i2c_write { adapter_nr: 3 msg_nr: 0 }")
        AT(11, 1, "i2c_read { adapter_nr: 3 msg_nr: 1 }")
        AT(12, 1, "i2c_result { adapter_nr: 3 nr_msgs: 1 }")
        AT(16, 1, "i2c_result { adapter_nr: 3 nr_msgs: 2 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "thread_execution|10|6|i2c-3");
}
