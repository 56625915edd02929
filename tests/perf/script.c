#include "lab/phrases.h"
#include "perf/fixtures.h"

TestSuite(perf_script, .init = enter_test_folder);

#define CHAIN                                                          \
    "\tffffffff81000010 sys_read+0x10 ([kernel.kallsyms])\n"           \
    "\t            1a2b operator+(A const&) (/lib/a b.so (deleted))\n" \
    "\t             6e9 main+0x19 (/app)\n\n"
#define FRAMES "main;operator+(A const&);sys_read"

Test(perf_script, any_choice_of_fields_is_read)
{
    static const struct {
        const char *heading, *sample, *event;
    } cases[] = {
        {"app 12 [003]  5.250000:     250000 cpu-clock:ppp: ", "5250000000|12|app",
         "cpu-clock:ppp|250000"},
        {"pool 2 thread 11/12 5.000000123: cycles: ", "5000000123|12|pool 2 thread", "cycles|NULL"},
        {"dd 12 [000] K     5.500000:          1 sched:sched_switch: prev_comm=a 1.5: b",
         "5500000000|12|dd", "sched:sched_switch|1"},
        {":-1    -1 [001]  5.500000: ", "5500000000|4294967295|:-1", ""},
        {"12 5.500000: ", "5500000000|12|NULL", ""},
        {"worker 2    12 cpu-clock: ", "0|12|worker 2", "cpu-clock|NULL"},
        {"app    12       1000 faults: ", "0|12|app", "faults|1000"},
        {"app 12 2026-01-31 12:00:00.123456 5.500000: ", "5500000000|12|app", ""},
        {"app 12 ", "0|12|app", ""},
        {"Binder:1_2\t11/12 [003] 5.500000: 7 task-clock:u:", "5500000000|12|Binder:1_2",
         "task-clock:u|7"},
        {"old\t12 [003] 5.42:\t\t7 task-clock:", "5000042000|12|old", "task-clock|7"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *db = convert_string(pool_printf("%s\n" CHAIN, cases[i].heading));
        expect_rows(db, PLACED_SAMPLES, pool_printf("%s|" FRAMES, cases[i].sample));
        expect_rows(db, EVENTS, cases[i].event);
        expect_rows(db, LOSSES, "");
    }
}

Test(perf_script, frames_need_no_heading_and_names_no_id)
{
    expect_rows(convert_string("\n" CHAIN "\n" CHAIN), "SELECT count(*) FROM stack_sample", "2");
    expect_rows(convert_string("app \n" CHAIN "pool 2 \n" CHAIN "app \n" CHAIN),
                "SELECT name, count(*) FROM cpu_profile_stack_sample JOIN thread USING (utid) "
                "GROUP BY utid",
                "app|2\npool 2|1");
}

Test(perf_script, a_header_other_records_and_windows_change_nothing)
{
    static const char text[] = "# ========\n# cmdline : perf record\n# ========\n#\n"
                               "perf-exec 0 0.000000: PERF_RECORD_COMM: perf-exec:12/12\n"
                               "app 12 4.500000: 1 cycles: \n\n"
                               "app 12 5.500000: 1 cycles: \n" CHAIN;
    const char *db = convert_bytes(as_saved_on_windows(text));
    expect_rows(db, PLACED_SAMPLES, "5500000000|12|app|" FRAMES);
    expect_rows(db, "SELECT name FROM stack_profile_mapping",
                "/app\n/lib/a b.so (deleted)\n[kernel.kallsyms]");
    cr_expect_eq(stat_of(db, "perf_text_importer_sample_no_frames"), 1);
    expect_rows(db, LOSSES, "");
}

Test(perf_script, a_sample_without_a_chain_has_its_frame_on_its_line)
{
    static const char text[] =
        "              dd 12 5.500000:  1 faults:      7f00000010a0            401000 add+0x4 "
        "(/dd)\n"
        "  dd.c:17\n"
        "              dd 12 5.750000:  1 faults:                 0            4010ff (/dd)\n"
        "              dd 12 6.500000:  1 faults:                 0      7f0000001000 [unknown] "
        "(/c.so)\n";
    const char *db = convert_string(text);
    expect_rows(db, PLACED_SAMPLES,
                "5500000000|12|dd|add\n5750000000|12|dd|/dd+4010ff\n6500000000|12|dd|[unknown]");
    expect_rows(db, "SELECT source_file, line_number FROM stack_profile_symbol WHERE name = 'add'",
                "dd.c|17");
    expect_contains(run_ok("tracemill profile %s --by nothing --format folded", db), "c.so 1\n");
}

Test(perf_script, events_are_never_added_up)
{
    write_file("out.perf", BYTES("app 12 5.500000: 900 cycles: \n" CHAIN
                                 "app 12 5.600000: 2 faults: \n" CHAIN));
    cr_expect_str_eq(
        run_ok("tracemill profile out.perf --by nothing --measure samples --format folded"),
        "cycles;" FRAMES " 1\nfaults;" FRAMES " 1\n");
}

Test(perf_script, a_merged_profiler_with_no_periods_is_not_left_out)
{
    write_file("a.perf", BYTES("app 7 1.000001: 50 cycles:\n\t10 work (/bin/app)\n\n"));
    write_file("b.json", BYTES("{\"nodes\":[{\"id\":1,\"callFrame\":{\"functionName\":\"f\"}}],"
                               "\"samples\":[1],\"timeDeltas\":[5]}"));
    run_ok("tar cf both.tar a.perf b.json");
    cr_expect_str_eq(run_ok("tracemill profile both.tar --by nothing --format folded"),
                     "cycles;work 1\nlegacy_v8;f 1\n");
}

Test(perf_script, a_cut_stack_and_a_broken_heading_are_left_out_and_counted)
{
    static const char text[] =
        "app 12 5.500000: cycles: \n" CHAIN "app 12 5.6#0000 cycles: \n" CHAIN
        "app 12 5.750000: cycles: \n" CHAIN;
    const char *db = convert_bytes((struct bytes){text, sizeof text - 12});
    expect_rows(db, PLACED_SAMPLES, "5500000000|12|app|" FRAMES);
    expect_rows(db, "SELECT name FROM (" LOSSES ")",
                "tracemill_corrupt_bytes\ntracemill_many_events_skipped\ntracemill_truncated_at");
}

Test(perf_script, zeros_that_join_two_stacks_cost_the_sample)
{
    const char *db =
        convert_bytes(BYTES("app 12 5.500000: cycles: \n" CHAIN
                            "app 12 5.750000: cycles: \n\t10 one\0\0\0\0other\n" CHAIN));
    expect_rows(db, PLACED_SAMPLES, "5500000000|12|app|" FRAMES);
    cr_expect_gt(stat_of(db, "tracemill_corrupt_bytes"), 0);
}

Test(perf_script, a_cut_in_the_first_sample_is_told)
{
    const char *db = convert_string("app 12 5.500000: cycles: \n\t6e9 main (/app)\n\t7f0 _sta");
    cr_expect_gt(stat_of(db, "tracemill_truncated_at"), 0);
}

#define SPACED_SAMPLE \
    "old\t12 [003] 5.500000:\t\t7 task-clock:\n    b3c4\tleaf (/a)\n    b3d8\tmain (/a)"

Test(perf_script, frames_that_are_indented_with_spaces_end_like_others)
{
    const char *db = convert_string(SPACED_SAMPLE);
    expect_rows(db, PLACED_SAMPLES, "5500000000|12|old|main;leaf");
    expect_rows(db, LOSSES, "");
    db = convert_string(SPACED_SAMPLE "\n\n" SPACED_SAMPLE "\n    b3f0\t_sta");
    expect_rows(db, PLACED_SAMPLES, "5500000000|12|old|main;leaf");
    cr_expect_gt(stat_of(db, "tracemill_truncated_at"), 0);
}

Test(perf_script, warnings_or_the_rest_of_a_stack_in_front_cost_only_themselves)
{
#define SAMPLE "app 12 5.500000: cycles: \n" CHAIN
    static const char *const texts[] = {
        "Failed to open /a.so, continuing without symbols\nWarning:\nLost 1 chunks!\n\n" SAMPLE,
        CHAIN SAMPLE};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *db = convert_string(texts[i]);
        expect_rows(db, PLACED_SAMPLES, "5500000000|12|app|" FRAMES);
        cr_expect_gt(stat_of(db, "tracemill_corrupt_bytes"), 0);
    }
}

Test(perf_script, other_text_is_not_taken_for_it)
{
    expect_refused(BYTES("0000000000001139 T main\n0000000000001150 T work\n"), "not a trace");
    expect_refused(BYTES("Chapter 12\nadd some salt\n\nbad (really)\n"), "not a trace");
    expect_refused(BYTES("build 12\nface it (again)\n"), "not a trace");
    expect_refused(BYTES("[ 5.500000] usb 1-1: new device\n\tadded\n"), "not a trace");
}

Test(perf_script, workers_give_the_same_rows)
{
    enum { SAMPLES = 25000 };
    struct buffer text = {0};
    for (int i = 0; i < SAMPLES; i++)
        buffer_printf(&text, "app %d 5.%06d: cycles: \n\t%16x f%d (/app)\n" CHAIN, i % 7,
                      i * 7 % 999, i, i % 100);
    write_file("big.perf", buffer_bytes(&text));
    const char *db = convert_both_ways("big.perf");
    expect_rows(db,
                "SELECT count(*), min(depth) FROM stack_sample JOIN stack_profile_callsite c "
                "ON c.id = callsite_id",
                "25000|4");
}
