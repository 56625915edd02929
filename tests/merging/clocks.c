#include "merging/fixtures.h"

TestSuite(merging_clocks, .init = enter_test_folder);

#define ZONE "packet { system_info { timezone_off_mins: 120 } } "

Test(merging_clocks, a_traces_snapshots_place_other_formats)
{
    write_trace("trace", PHONE ZONE INSTANT(1001, "proto", ""));
    write_file("kernel", KERNEL_TEXT);
    write_file("log", LOG_TEXT);
    const char *said = merge("log kernel trace --strict");
    expect_rows("m.db", TIMELINE, "1001|proto\n1002|text\n1003|log");
    expect_rows("m.db", "SELECT count(*) FROM thread WHERE tid = 7", "1");
    expect_rows("m.db", "SELECT * FROM trace_bounds", "1001000000000|1003000000000");
    expect_contains(said,
                    "Merged 3 files: trace (proto), kernel (systrace), log (android_logcat).");
    expect_contains(said, "log: The log's dates have no year. The first was put in 2023, by the");
    expect_contains(said, "UTC+02:00, the zone of the trace beside it");
    cr_expect_eq(stat_of("m.db", "tracemill_clock_not_shared"), 0);
}

Test(merging_clocks, a_file_with_no_clock_stays_where_it_is_and_is_named)
{
    write_trace("trace", PHONE INSTANT(1001, "proto", ""));
    write_file("json", JSON_TEXT);
    write_file("ninja", BYTES("# ninja log v5\n2000\t3000\t1\tjob\taa\n"));
    expect_contains(merge("trace json ninja"), "json: It shares no clock with the other files");
    expect_rows("m.db", TIMELINE, "2|job\n5|json\n1001|proto");
    expect_rows("m.db", FILES_WITH("tracemill_clock_not_shared"), "json\nninja");
}

Test(merging_clocks, a_file_whose_clock_cannot_be_linked_is_left_out_and_named)
{
    write_file("kernel", KERNEL_TEXT);
    write_file("a_log", LOG_TEXT);
    expect_contains(refusal("a_log kernel --strict"),
                    "data loss: a_log: It shares no clock with the files before it");
    expect_rows("m.db", TIMELINE, "402|text");
    expect_rows("m.db", FILES_WITH("clock_sync_unrelatable_clock_domains"), "a_log");
}

Test(merging_clocks, entries_from_before_the_boot_are_left_out_and_counted)
{
    write_trace("trace", PHONE);
    write_file("log",
               BYTES("07-19 13:00:00.000 7 7 I t: before\n07-19 13:29:01.000 7 7 I t: after\n"));
    expect_contains(merge("trace log"), "log: Events fall before time 0 of the timeline");
    expect_rows("m.db", TIMELINE, "1001|after");
}

Test(merging_clocks, each_trace_converts_by_its_own_snapshots)
{
    write_trace("a", PHONE INSTANT(401, "a", "timestamp_clock_id: 3"));
    write_trace("b", SNAPSHOT(1100, 300, 1689773440) INSTANT(302, "b", "timestamp_clock_id: 3"));
    write_trace("c", INSTANT(403, "c", "timestamp_clock_id: 3"));
    write_trace("d", INSTANT(404, "d1", "timestamp_clock_id: 3") SNAPSHOT(1200, 200, 1689773540)
                         INSTANT(205, "d2", "timestamp_clock_id: 3"));
    merge("a b c d");
    expect_rows("m.db", TIMELINE, "1001|a\n1003|c\n1004|d1\n1102|b\n1205|d2");
    expect_rows("m.db", FILES_WITH("tracemill_clock_not_shared"), "");
}

Test(merging_clocks, the_first_time_of_any_packet_links_a_later_trace)
{
#define PROVENANCE "packet { timestamp: 1 trace_provenance {} }"
    write_trace("a", PHONE INSTANT(1001, "a", ""));
    write_trace("b", SNAPSHOT(1100, 500, 1689773440) PROVENANCE SNAPSHOT(1200, 600, 1689773540));
    merge("a b");
    expect_rows("m.db", "SELECT ts / 1000000000 FROM clock_snapshot WHERE clock_id = 3",
                "1000\n1200");
}

Test(merging_clocks, traces_without_boot_time_are_linked_by_another_clock)
{
    write_trace("a", PHONE INSTANT(1001, "a", ""));
    write_trace("b", "packet { clock_snapshot { clocks { clock_id: 3 timestamp: 402000000000 } "
                     "clocks { clock_id: 200 timestamp: 0 } } } " INSTANT(
                         1, "b", "timestamp_clock_id: 200"));
    merge("a b --strict");
    expect_rows("m.db", TIMELINE, "1001|a\n1003|b");
}

Test(merging_clocks, a_trace_of_another_boot_is_said_to_be)
{
    write_trace("a", PHONE INSTANT(1001, "a", ""));
    write_trace("b", SNAPSHOT(1000, 400, 1689776940) INSTANT(1002, "b", ""));
    expect_contains(merge("a b"), "b: It was placed by its time since boot, but its wall clock");
    expect_rows("m.db", TIMELINE, "1001|a\n1002|b");
}

#define MAPPED_FRAME                                                                         \
    "packet { trusted_packet_sequence_id: 1 sequence_flags: 1 timestamp: 5 interned_data { " \
    "build_ids { iid: 1 str: 'id' } mapping_paths { iid: 1 str: 'lib.so' } "                 \
    "mappings { iid: 1 build_id: 1 path_string_ids: 1 } "                                    \
    "frames { iid: 1 mapping_id: 1 rel_pc: 16 } callstacks { iid: 1 frame_ids: 1 } } "       \
    "perf_sample { pid: 1 tid: 1 cpu: 0 callstack_iid: 1 } }"

Test(merging_clocks, symbols_name_the_frames_of_a_file_that_sorts_after_them)
{
    write_trace("a", "packet { module_symbols { path: '/lib.so' build_id: 'id' "
                     "address_symbols { address: 16 lines { function_name: 'main' } } } }");
    write_trace("b", MAPPED_FRAME);
    expect_contains(merge("a b"), "b (proto), a (symbols)");
    expect_rows("m.db",
                "SELECT s.name FROM stack_profile_frame JOIN stack_profile_symbol s "
                "USING (symbol_set_id)",
                "main");
}

Test(merging_clocks, concatenated_recordings_use_their_own_snapshots)
{
    /* The second recorder reads one more clock. */
    expect_rows(
        convert_text(PHONE INSTANT(
            401, "a", "timestamp_clock_id: 3") "packet { clock_snapshot { clocks { clock_id: 6 "
                                               "timestamp: 2000000000000 } "
                                               "clocks { clock_id: 3 timestamp: 500000000000 } "
                                               "clocks { clock_id: 5 timestamp: 1 } } } " INSTANT(
                                                   501, "b", "timestamp_clock_id: 3")),
        TIMELINE, "1001|a\n2001|b");
}

#define DUMP(ts, size)                                                                           \
    "packet { trusted_packet_sequence_id: 2 previous_packet_dropped: 1 timestamp: " #ts          \
    " profile_packet { index: 0 strings { iid: 1 str: 'f' } mappings { iid: 1 } "                \
    "frames { iid: 1 mapping_id: 1 function_name_id: 1 } callstacks { iid: 1 frame_ids: 1 } "    \
    "process_dumps { pid: 1 timestamp: " #ts " samples { callstack_id: 1 self_allocated: " #size \
    " alloc_count: 1 } } } } "

Test(merging_clocks, concatenated_heap_profiles_each_count_from_nothing)
{
    const char *db =
        convert_text("packet { clock_snapshot { clocks { clock_id: 6 timestamp: 0 } "
                     "clocks { clock_id: 4 timestamp: 0 } } } " DUMP(10, 100) DUMP(20, 30));
    expect_rows(db, "SELECT ts, size FROM heap_profile_allocation", "10|100\n20|30");
    cr_expect_eq(stat_of(db, "heapprofd_missing_packet"), 0);
}

#define EVERY_SLICE                                                                           \
    "SELECT ts, dur, depth, s.name, tid FROM slice s JOIN thread_track t ON t.id = track_id " \
    "JOIN thread USING (utid) ORDER BY tid, ts, depth"

/* Each thread goes to a file of its own choosing, in protobuf on boot time or as text on monotonic
 * time. */
Test(merging_clocks, threads_split_among_files_merge_to_the_rows_of_one_trace)
{
    enum { FILES = 4, THREADS = 7, EVENTS = 300, SUSPENDED_SECONDS = 600 };
    for (uint64_t seed = 1, state = 9; seed <= 4; seed++) {
        struct buffer whole = {0}, parts[FILES] = {0};
        size_t file_of[THREADS], depths[THREADS] = {0};
        for (size_t tid = 0; tid < THREADS; tid++)
            file_of[tid] = tid < FILES ? tid : random_next(&state) % FILES;
        buffer_printf(&whole, PHONE);
        buffer_printf(&parts[0], PHONE);
        for (int us = 0; us < EVENTS; us++) {
            const size_t thread = us < THREADS ? (size_t)us : random_next(&state) % THREADS,
                         file = file_of[thread], tid = thread + 1;
            const bool begins = !depths[thread] || random_next(&state) % 2;
            depths[thread] += begins ? 1 : (size_t)-1;
            char mark[32], packet[256];
            snprintf(mark, sizeof mark, "%c|%zu|s%d", begins ? 'B' : 'E', tid, us);
            snprintf(packet, sizeof packet,
                     "packet { ftrace_events { event { timestamp: 1001%06d000 pid: %zu "
                     "print { buf: '%s' } } cpu: 0 } } ",
                     us, tid, mark);
            buffer_append(&whole, bytes_of(packet));
            if (file % 2)
                buffer_printf(&parts[file], " t-%zu [000] ...1 %d.%06d: tracing_mark_write: %s\n",
                              tid, 1001 - SUSPENDED_SECONDS, us, mark);
            else
                buffer_append(&parts[file], bytes_of(packet));
        }
        for (size_t file = 0; file < FILES; file++)
            write_file((char[]){(char)('a' + file), '\0'},
                       file % 2 ? buffer_bytes(&parts[file]) : text_trace(parts[file].items));
        merge(seed % 2 ? "d c b a -j 1" : "b d a c -j 3");
        cr_expect_str_eq(query("m.db", EVERY_SLICE), query(convert_text(whole.items), EVERY_SLICE));
        cr_expect_gt(query_number("m.db", "SELECT count(*) FROM slice"), EVENTS / 3);
    }
}
