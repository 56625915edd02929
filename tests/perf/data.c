#include "perf/fixtures.h"

#include <zstd.h>

TestSuite(perf_data, .init = enter_test_folder);

enum { FEATURE_BUILD_IDS = 2, FEATURE_COMMAND = 11, FEATURE_FOLDER = 24 };
enum { RECORD_AUXTRACE = 71, RECORD_COMPRESSED = 81, RECORD_COMPRESSED_PADDED = 83 };

static const char usual_rows[] = "100|7|app|/bin/app+2fff;/bin/app+1010\n"
                                 "200|8|two words|/bin/app+2fff;[kernel.kallsyms]_text+3f;/m.ko+8\n"
                                 "300|7|app|+9000";

/* The samples are out of order, as those of two CPUs are. */
static void add_usual(struct perf_data *data)
{
    data->events[0] = (struct made_event)CPU_CLOCK;
    data->events[1] = (struct made_event){"faults:u", PERF_TYPE_SOFTWARE, 2};
    perf_pack(data, &data->features[FEATURE_COMMAND], "llsls", 2, 8, "perf", 8, "record");
    perf_add_mapping(data, (struct made_mapping){0, UINT32_MAX, KERNEL + 0x100, 0x100, 0, "/m.ko"});
    perf_add_mapping(data, (struct made_mapping){0, UINT32_MAX, KERNEL, 0x1000, KERNEL,
                                                 "[kernel.kallsyms]_text"});
    perf_add_name(data, 0, 7, 7, "app", false);
    perf_add_name(data, 50, 7, 8, "two words", false);
    perf_add_sample(data, &(struct made_sample){100, 7, 7, 0, 0, 10, .chain = {0x4010, 0x6000}});
    perf_add_sample(data, &(struct made_sample){300, 7, 7, 0, 0, 30, .chain = {0x9000}});
    perf_add_mapping(data,
                     (struct made_mapping){60, 7, 0x4000, 0x2000, 0x1000, "/bin/app", "\1\2"});
    perf_add_sample(data, &(struct made_sample){200, 7, 8, 1, 1, 5,
                                                .chain = {KERNEL + 0x108, KERNEL + 0x40, 0x6000}});
}

static void expect_usual(const char *db)
{
    expect_rows(db, PLACED_SAMPLES, usual_rows);
    expect_rows(db, "SELECT cpu, cpu_mode, perf_session_id FROM perf_sample",
                "0|user|0\n1|kernel|1\n0|user|0");
    expect_rows(db,
                "SELECT name, cpu, value FROM counter JOIN perf_counter_track t ON t.id = track_id",
                "cpu-clock|0|10.0\nfaults:u|1|5.0\ncpu-clock|0|40.0");
    expect_rows(db, EVENTS, "cpu-clock|10\nfaults:u|5\ncpu-clock|30");
    expect_rows(db, "SELECT timebase_unit, cmdline FROM stack_sample_session",
                "ns|perf record\ncount|perf record");
    expect_rows(db, "SELECT build_id FROM stack_profile_mapping WHERE name = '/bin/app'", "0102");
    cr_expect_eq(stat_of(db, "perf_dummy_mapping_used"), 1);
    expect_rows(db, LOSSES, "");
}

Test(perf_data, files_and_pipes_of_either_byte_order_give_the_same_rows)
{
    for (int is_big_endian = 0; is_big_endian <= 1; is_big_endian++) {
        struct perf_data data = {is_big_endian};
        add_usual(&data);
        expect_usual(convert_bytes(perf_as_file(&data)));
        expect_usual(convert_bytes(perf_as_pipe(&data)));
    }
}

/* As perf does it: one frame that never ends, cut into records with no regard to what it holds. */
static void compress_records(struct perf_data *data, uint32_t type)
{
    enum { PIECE_BYTES = 37 };
    char stream[4096];
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    ZSTD_outBuffer out = {stream, sizeof stream};
    ZSTD_inBuffer in = {data->records.items, data->records.count};
    cr_assert_eq(ZSTD_compressStream2(zstd, &out, &in, ZSTD_e_flush), 0);
    ZSTD_freeCCtx(zstd);
    data->records.count = 0;
    for (struct bytes rest = {stream, out.pos}; rest.size; rest = bytes_after(rest, PIECE_BYTES)) {
        const struct bytes piece = bytes_head(rest, PIECE_BYTES);
        struct buffer body = {0};
        perf_pack(data, &body, type == RECORD_COMPRESSED ? "" : "q", (uint64_t)piece.size);
        buffer_append(&body, piece);
        perf_pack(data, &body, type == RECORD_COMPRESSED ? "" : "z", "xx");
        perf_add_record(data, type, 0, buffer_bytes(&body));
    }
}

Test(perf_data, both_kinds_of_compressed_record_are_one_stream)
{
    for (uint32_t type = RECORD_COMPRESSED; type <= RECORD_COMPRESSED_PADDED; type += 2) {
        struct perf_data data = {0};
        add_usual(&data);
        compress_records(&data, type);
        expect_usual(convert_bytes(perf_as_file(&data)));
        expect_usual(convert_bytes(perf_as_pipe(&data)));
    }
}

Test(perf_data, a_compressed_record_that_is_no_zstd_is_damage)
{
    struct perf_data data = {0};
    add_usual(&data);
    perf_add_record(&data, RECORD_COMPRESSED, 0, BYTES("not a frame at all"));
    const char *db = convert_bytes(perf_as_file(&data));
    expect_rows(db, PLACED_SAMPLES, usual_rows);
    expect_rows(db, LOSSES, "tracemill_compressed_data_damaged|1");
}

Test(perf_data, a_sound_file_passes_strict_and_draws_its_events_apart)
{
    struct perf_data data = {0};
    add_usual(&data);
    perf_add_task(&data, PERF_RECORD_EXIT, 400, 7, 1);
    write_file("perf.data", perf_as_file(&data));
    run_ok("tracemill convert --strict perf.data -o out.db");
    cr_expect_str_eq(run_ok("tracemill profile out.db --format folded"),
                     "app;[unknown]+0x9000 30\napp;app+0x2fff;app+0x1010 10\n");
    cr_expect_str_eq(run_ok("tracemill profile out.db --source faults:u --format folded"),
                     "app;app+0x2fff;[kernel.kallsyms]_text+0x3f;m.ko+0x8 5\n");
}

Test(perf_data, a_recording_that_was_killed_keeps_its_whole_records)
{
    enum { DATA_SIZE_AT = 48, HEAD_BYTES = 104 + 2 * (8 + 80) };
    struct perf_data data = {0};
    add_usual(&data);
    const size_t whole = HEAD_BYTES + data.records.count;
    ADD_SAMPLE(&data, 400, 7, 0x4010);
    const struct bytes file = perf_as_file(&data);
    for (int is_killed = 0; is_killed <= 1; is_killed++) {
        if (is_killed)
            memset((char *)file.data + DATA_SIZE_AT, 0, sizeof(uint64_t));
        const char *db = convert_bytes(bytes_head(file, whole + 20));
        expect_rows(db, PLACED_SAMPLES, usual_rows);
        expect_rows(db, "SELECT DISTINCT name FROM stack_sample_event", "cpu-clock\npage-faults");
        expect_rows(db, "SELECT length(name) FROM perf_counter_track", "0\n0");
        cr_expect_eq(stat_of(db, "tracemill_truncated_at"), (int64_t)whole);
    }
    cr_expect_eq(stat_of(convert_bytes(bytes_head(file, whole)), "tracemill_truncated_at"),
                 (int64_t)whole);
}

Test(perf_data, a_second_recording_in_the_file_is_not_lost_in_silence)
{
    struct perf_data data = {0};
    add_usual(&data);
    const struct bytes file = perf_as_file(&data);
    write_file("one", file);
    run_ok("cat one one >two && tracemill convert two -o t.db");
    expect_rows("t.db", PLACED_SAMPLES, usual_rows);
    cr_expect_eq(stat_of("t.db", "tracemill_corrupt_bytes"), (int64_t)file.size);
}

Test(perf_data, bad_records_are_counted_and_what_precedes_them_is_kept)
{
    struct perf_data data = {0};
    add_usual(&data);
    struct buffer endless = {0};
    perf_pack(&data, &endless, "qqllqllqq", UINT64_C(1), UINT64_C(1), 7, 7, UINT64_C(500), 0, 0,
              UINT64_C(1), UINT64_C(1) << 61);
    perf_add_record(&data, PERF_RECORD_SAMPLE, 0, buffer_bytes(&endless));
    endless.items[0] = 9; /* No event has that id. */
    perf_add_record(&data, PERF_RECORD_SAMPLE, 0, buffer_bytes(&endless));
    perf_pack(&data, &data.records, "lhhq", PERF_RECORD_SAMPLE, 0, 0, UINT64_C(0));
    const char *db = convert_bytes(perf_as_file(&data));
    expect_rows(db, PLACED_SAMPLES, usual_rows);
    expect_rows(db, "SELECT value FROM stats WHERE name = 'tracemill_corrupt_bytes' ORDER BY idx",
                "56\n56\n16");
}

Test(perf_data, losses_are_counted_and_hardware_traces_passed_over)
{
    struct perf_data data = {0};
    struct buffer lost = {0}, trace = {0};
    perf_pack(&data, &trace, "q", UINT64_C(8));
    perf_add_record(&data, RECORD_AUXTRACE, 0, buffer_bytes(&trace));
    perf_pack(&data, &data.records, "q", UINT64_MAX);
    add_usual(&data);
    perf_pack(&data, &lost, "qq", UINT64_C(1), UINT64_C(12));
    perf_add_record(&data, PERF_RECORD_LOST, 0, buffer_bytes(&lost));
    perf_add_record(&data, PERF_RECORD_LOST_SAMPLES, 0, bytes_head(buffer_bytes(&lost), 8));
    const char *db = convert_bytes(perf_as_file(&data));
    expect_rows(db, PLACED_SAMPLES, usual_rows);
    expect_rows(db, LOSSES, "tracemill_perf_records_lost|12\ntracemill_perf_samples_lost|1");
    cr_expect_eq(stat_of(db, "tracemill_perf_hardware_trace_skipped"), 1);
}

Test(perf_data, a_leader_that_reads_its_group_fills_each_members_counter)
{
    struct perf_data data = {.events = {{"cycles", .reads_group = true}, {"instructions", 0, 1}}};
    perf_add_sample(&data, &(struct made_sample){10, 1, 1, .counts = {100, 40}, .chain = {1}});
    perf_add_sample(&data, &(struct made_sample){20, 1, 1, .counts = {250, 90}, .chain = {1}});
    expect_rows(convert_bytes(perf_as_file(&data)),
                "SELECT stack_sample_id, name, value FROM stack_sample_counter "
                "JOIN perf_counter_track t ON t.id = track_id",
                "0|cycles|100.0\n0|instructions|40.0\n1|cycles|250.0\n1|instructions|90.0");
}

Test(perf_data, mappings_follow_fork_exec_and_a_reused_pid)
{
    struct perf_data data = {.events = {CPU_CLOCK}};
    perf_add_name(&data, 0, 1, 1, "sh", false);
    perf_add_mapping(&data, (struct made_mapping){0, 1, 0x1000, 0x3000, 0, "/sh"});
    perf_add_task(&data, PERF_RECORD_FORK, 10, 2, 1);
    perf_add_mapping(&data, (struct made_mapping){11, 1, 0x2000, 0x1000, 0, "/late"});
    ADD_SAMPLE(&data, 12, 1, 0x2001, 0x3002);
    ADD_SAMPLE(&data, 13, 2, 0x2001);
    perf_add_task(&data, PERF_RECORD_EXIT, 14, 2, 1);
    perf_add_task(&data, PERF_RECORD_FORK, 20, 2, 1);
    for (int event = 0; event < 2; event++)
        perf_add_name(&data, 21, 2, 2, "ls", true);
    ADD_SAMPLE(&data, 22, 2, KERNEL, 0x2002);
    perf_add_mapping(&data, (struct made_mapping){23, 2, 0x8000, 0x1000, 0, "/ls"});
    ADD_SAMPLE(&data, 24, 2, 0x8001, 0x2002);
    const char *db = convert_bytes(perf_as_file(&data));
    expect_rows(db, RESOLVED_SAMPLES,
                "12|1|sh|/sh+2001;/late+1\n13|2|NULL|/sh+1001\n"
                "22|2|ls|/late+1;+ffffffff81000000\n24|2|ls|+2001;/ls+1");
    expect_rows(db, PLACED_SAMPLES,
                "12|1|sh|/sh+2001;/late+1\n13|2|NULL|+2001\n"
                "22|2|ls|+2001;+ffffffff81000000\n24|2|ls|+2001;/ls+1");
    expect_rows(db,
                "SELECT p.name, f.name FROM process p LEFT JOIN forked_process f USING (upid) "
                "WHERE pid = 2",
                "NULL|sh\nls|NULL");
}

Test(perf_data, a_profile_has_what_a_forked_process_inherits)
{
    struct perf_data data = {.events = {CPU_CLOCK}};
    perf_add_name(&data, 0, 1, 1, "sh", false);
    perf_add_mapping(&data, (struct made_mapping){0, 1, 0x1000, 0x1000, 0, "/sh"});
    perf_add_task(&data, PERF_RECORD_FORK, 10, 2, 1);
    perf_add_task(&data, PERF_RECORD_FORK, 11, 3, 2);
    ADD_SAMPLE(&data, 12, 2, 0x1001);
    ADD_SAMPLE(&data, 13, 3, 0x1001);
    write_file("perf.data", perf_as_file(&data));
    cr_expect_str_eq(run_ok("tracemill profile perf.data --thread sh --by thread --format folded"),
                     "sh;sh;sh+0x1 2\n");
}

Test(perf_data, merged_symbols_go_by_the_resolved_mapping)
{
    struct perf_data data = {.events = {CPU_CLOCK}};
    perf_add_mapping(&data, (struct made_mapping){1, 1, 0x1000, 0x1000, 0, "/sh"});
    perf_add_task(&data, PERF_RECORD_FORK, 2, 2, 1);
    ADD_SAMPLE(&data, 3, 1, 0x1001);
    ADD_SAMPLE(&data, 4, 2, 0x1001);
    perf_add_name(&data, 5, 1, 1, "ls", true);
    ADD_SAMPLE(&data, 6, 1, 0x1001);
    write_file("perf.data", perf_as_file(&data));
    write_file("symbols", text_trace("packet { module_symbols { path: '/sh' address_symbols {"
                                     "  address: 1 lines { function_name: 'main' } } } }"));
    run_ok("tracemill convert perf.data symbols -o m.db");
    expect_rows("m.db",
                "SELECT ts, s.name FROM perf_sample JOIN stack_profile_callsite c "
                "ON c.id = callsite_id JOIN stack_profile_frame f ON f.id = frame_id "
                "LEFT JOIN stack_profile_symbol s USING (symbol_set_id) ORDER BY ts",
                "3|main\n4|main\n6|NULL");
}

Test(perf_data, a_mapping_from_before_an_exec_stays_listed_and_resolves_to_nothing)
{
    struct perf_data data = {.events = {CPU_CLOCK}};
    perf_add_mapping(&data, (struct made_mapping){1, 1, 0x1000, 0x1000, 0, "/sh"});
    perf_add_name(&data, 2, 1, 1, "ls", true);
    ADD_SAMPLE(&data, 3, 1, 0x1001);
    const char *db = convert_bytes(perf_as_file(&data));
    expect_rows(db, PLACED_SAMPLES, "3|1|ls|/sh+1");
    expect_rows(db, RESOLVED_SAMPLES, "3|1|ls|+1001");
}

Test(perf_data, a_sample_before_the_files_first_time_lists_no_mapping)
{
    struct perf_data data = {.events = {CPU_CLOCK}};
    perf_add_mapping(&data, (struct made_mapping){0, 1, 0x1000, 0x1000, 0, "/a"});
    perf_add_name(&data, 20, 1, 1, "a", false);
    for (uint64_t time = 30; time; time -= 10)
        ADD_SAMPLE(&data, time, 1, 0x1001);
    const char *db = convert_bytes(perf_as_file(&data));
    expect_rows(db, PLACED_SAMPLES, "10|1|a|+1001\n20|1|a|/a+1\n30|1|a|/a+1");
    expect_rows(db, RESOLVED_SAMPLES, "10|1|a|/a+1\n20|1|a|/a+1\n30|1|a|/a+1");
}

Test(perf_data, an_early_mmap2_has_its_path_in_place_of_the_protection)
{
    for (int is_big_endian = 0; is_big_endian <= 1; is_big_endian++) {
        struct perf_data data = {is_big_endian, .events = {CPU_CLOCK}};
        struct buffer body = {0};
        const uint64_t zero = 0, page = 0x1000;
        perf_pack(&data, &body, "llqqqqqqs", 1, 1, page, page, zero, zero, zero, zero, "/bin/true");
        perf_pack(&data, &body, "qqqq", zero, UINT64_C(5), zero, zero); /* The trailer's time. */
        perf_add_record(&data, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, buffer_bytes(&body));
        expect_rows(convert_bytes(perf_as_file(&data)), "SELECT name FROM stack_profile_mapping",
                    "/bin/true");
    }
}

Test(perf_data, build_ids_of_the_header_lose_their_padding)
{
    struct perf_data data = {.events = {CPU_CLOCK}};
    struct buffer *ids = &data.features[FEATURE_BUILD_IDS];
    perf_pack(&data, ids, "lhhlqqqs", 0, 2, 44, UINT32_MAX, UINT64_C(0xaa), UINT64_C(0),
              UINT64_C(0), "/old");
    perf_pack(&data, ids, "lhhlqqlls", 0, 1 << 15, 44, 1, UINT64_C(0xbb), UINT64_C(0), 0, 2,
              "/new");
    perf_add_mapping(&data, (struct made_mapping){1, 1, 0x1000, 1, 0, "/old"});
    perf_add_mapping(&data, (struct made_mapping){1, 1, 0x2000, 1, 0, "/new"});
    perf_add_mapping(&data, (struct made_mapping){1, 2, 0x2000, 1, 0, "/new"});
    expect_rows(convert_bytes(perf_as_file(&data)),
                "SELECT name, build_id FROM stack_profile_mapping",
                "/old|aa00000000000000\n/new|bb00\n/new|");
}

Test(perf_data, what_cannot_be_read_is_refused_with_the_cause)
{
    struct perf_data data = {.events = {CPU_CLOCK}};
    expect_refused(bytes_head(perf_as_file(&data), 120), "its list of events is cut off");
    expect_refused(bytes_head(perf_as_pipe(&data), 30), "before any event is described");
    perf_pack(&data, &data.features[FEATURE_FOLDER], "q", UINT64_C(1));
    ADD_SAMPLE(&data, 1, 1, 1);
    expect_refused(perf_as_file(&data), "perf record --threads");
}

Test(perf_data, workers_give_the_same_rows)
{
    FILE *out = fopen("big.data", "wb");
    cr_assert(out && perf_write_workload(5 * MIB, out));
    fclose(out);
    const char *db = convert_both_ways("big.data");
    cr_expect_gt(query_number(db, "SELECT count(*) FROM perf_sample"), 20000);
    expect_rows(db,
                "SELECT count(*) FROM perf_sample a JOIN perf_sample b ON b.id = a.id + 1 "
                "WHERE b.ts < a.ts",
                "0");
    expect_rows(db,
                "SELECT count(*) FROM stack_profile_frame f LEFT JOIN resolved_frame r USING (id) "
                "JOIN stack_profile_mapping m ON m.id = ifnull(r.mapping, f.mapping) "
                "WHERE m.name = ''",
                "0");
}
