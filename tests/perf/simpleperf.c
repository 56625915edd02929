#include "perf/fixtures.h"

TestSuite(perf_simpleperf, .init = enter_test_folder);

enum { FEATURE_FILES = 128, FEATURE_META_INFO, FEATURE_FILE_MESSAGES = 132 };
enum { RECORD_KERNEL_SYMBOLS = 32769, RECORD_PIECE = 32772, RECORD_PIECES_END };
enum { KERNEL_FILE, ELF_FILE = 2, DEX_FILE };

static const struct perf_data little_endian;

static void add_sized(struct buffer *out, struct bytes entry)
{
    perf_pack(&little_endian, out, "l", (unsigned)entry.size);
    buffer_append(out, entry);
}

/* Callers' addresses are not moved back, as simpleperf has done that. */
static const char *convert_with_symbols(struct perf_data *data)
{
    data->events[0] = (struct made_event){"", PERF_TYPE_RAW, 17};
    perf_pack(data, &data->features[FEATURE_META_INFO], "zz", "event_type_info", "a,b,4,17\nc,4,1");
    perf_add_mapping(data,
                     (struct made_mapping){0, UINT32_MAX, KERNEL, 0x1000, 0, "[kernel.kallsyms]"});
    perf_add_mapping(data, (struct made_mapping){0, 1, 0x7000, 0x1000, 0x2000, "/lib.so"});
    perf_add_mapping(data, (struct made_mapping){0, 1, 0x9000, 0x1000, 0x100, "/a.dex"});
    ADD_SAMPLE(data, 5, 1, KERNEL + 0x24, 0x7010, 0x7020, 0x9004);
    const char *db = convert_bytes(perf_as_file(data));
    expect_rows(db, EVENTS, "a,b|NULL");
    expect_rows(db, LOSSES, "");
    return db;
}

static const char named_rows[] = "5|1|NULL|A.run;/lib.so+2020;work;sys_read";

Test(perf_simpleperf, the_file_section_names_resolved_frames)
{
    struct perf_data data = {0};
    struct buffer entries[3] = {0};
    perf_pack(&data, &entries[0], "zlqlqlzq", "/lib.so", ELF_FILE, UINT64_C(0x5000), 1,
              UINT64_C(0x6010), 0x10, "work", UINT64_C(0x1000));
    perf_pack(&data, &entries[1], "zlqlqlzl", "/a.dex", DEX_FILE, UINT64_C(0), 1, UINT64_C(0x104),
              1, "A.run", 0);
    perf_pack(&data, &entries[2], "zlqlqlz", "[kernel.kallsyms]", KERNEL_FILE, UINT64_C(0), 1,
              KERNEL + 0x20, 8, "sys_read");
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        add_sized(&data.features[FEATURE_FILES], buffer_bytes(&entries[i]));
    const char *db = convert_with_symbols(&data);
    expect_rows(db, RESOLVED_SAMPLES, named_rows);
    expect_rows(db, "SELECT DISTINCT name = '' FROM stack_profile_frame", "1");
    expect_rows(db, "SELECT idx FROM stats WHERE name = 'perf_features_skipped' AND value", "128");
}

Test(perf_simpleperf, so_do_file_messages_and_a_split_list_of_kernel_symbols)
{
    struct perf_data data = {0};
    /* path 1, type 2, min_vaddr 3, symbol 4 {vaddr 1, len 2, name 3}, elf_file 6 {offset 1} */
    add_sized(&data.features[FEATURE_FILE_MESSAGES],
              BYTES("\x0a\7/lib.so\x10\2\x18\x80\xa0\1\x22\x0c\x08\x90\xc0\1\x10\x10\x1a\4work"
                    "\x32\3\x08\x80\x20"));
    add_sized(&data.features[FEATURE_FILE_MESSAGES],
              BYTES("\x0a\6/a.dex\x10\3\x22\x0c\x08\x84\2\x10\1\x1a\5A.run"));
    static const char kallsyms[] = "ffffffff81000030 T sys_write\nffffffff81000020 t sys_read\n"
                                   "ffffffff81000022 d a_variable\n";
    struct buffer whole = {0};
    perf_pack(&data, &whole, "lhhlz", RECORD_KERNEL_SYMBOLS, 0, 12 + (unsigned)sizeof kallsyms,
              (unsigned)strlen(kallsyms), kallsyms);
    perf_add_record(&data, RECORD_PIECE, 0, bytes_head(buffer_bytes(&whole), 40));
    perf_add_record(&data, RECORD_PIECE, 0, bytes_after(buffer_bytes(&whole), 40));
    perf_add_record(&data, RECORD_PIECES_END, 0, BYTES(""));
    const char *db = convert_with_symbols(&data);
    expect_rows(db, RESOLVED_SAMPLES, named_rows);
    expect_rows(db, "SELECT name FROM resolved_frame", "sys_read");
}

static struct bytes make_report(void)
{
    const struct bytes records[] = {
        /* meta_info 5 {event_type 1} */
        BYTES("\x2a\x0d\x0a\3cpu\x0a\6switch"),
        /* sample 1 {time 1, thread 2, callchain 3 {vaddr 1, file 2, symbol 3}, count 4, event 5} */
        BYTES("\x0a\x18\x08\x20\x10\x08\x1a\6\x08\x11\x10\1\x18\1\x1a\6\x08\x22\x10\1\x18\0"
              "\x20\x09\x28\1"),
        BYTES("\x0a\x17\x08\x10\x10\x08\x1a\x0f\x08\x33\x10\1\x18\xff\xff\xff\xff\xff\xff\xff\xff"
              "\xff\1\x20\x07"),
        /* lost 2 {sample_count 1, lost_count 2} */
        BYTES("\x12\4\x08\2\x10\0"),
        /* file 3 {id 1, path 2, symbol 3} */
        BYTES("\x1a\x15\x08\1\x12\5/a.so\x1a\4main\x1a\4work"),
        /* thread 4 {tid 1, pid 2, name 3} */
        BYTES("\x22\x08\x08\x08\x10\x07\x1a\2ui"),
        BYTES(""),
    };
    struct buffer report = {0};
    buffer_append(&report, BYTES("SIMPLEPERF\1\0"));
    for (size_t i = 0; i < COUNT_OF(records); i++)
        add_sized(&report, records[i]);
    return buffer_bytes(&report);
}

Test(perf_simpleperf, a_report_gives_samples_with_their_events)
{
    const char *db = convert_bytes(make_report());
    expect_rows(db, PLACED_SAMPLES, "16|8|ui|/a.so+33\n32|8|ui|main;work");
    expect_rows(db, EVENTS, "cpu|7\nswitch|9");
    expect_rows(db, "SELECT pid FROM thread JOIN process USING (upid) WHERE tid = 8", "7");
    expect_rows(db, LOSSES, "");
}

Test(perf_simpleperf, a_report_that_is_cut_off_keeps_its_addresses)
{
    const struct bytes report = make_report();
    const char *db = convert_bytes(bytes_head(report, report.size - 30));
    expect_rows(db, PLACED_SAMPLES, "16|8|NULL|+33\n32|8|NULL|+22;+11");
    expect_rows(db, LOSSES, "simpleperf_missing_file_mapping|3\ntracemill_truncated_at|100");
    cr_expect(
        stat_of(convert_bytes(bytes_head(report, report.size - 4)), "tracemill_truncated_at"));
    expect_refused(BYTES("SIMPLEPERF\2\0\0\0\0\0"), "not of version 1");
}

Test(perf_simpleperf, a_malformed_frame_or_thread_in_a_report_is_counted)
{
    /* Each becomes a field of a wire type that does not exist. */
    const struct bytes parts[] = {BYTES("\x08\x11\x10\1"), BYTES("\x10\x07\x1a\2ui")};
    static const char *const rows[] = {"16|8|ui|/a.so+33",
                                       "16|8|NULL|/a.so+33\n32|8|NULL|main;work"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const struct bytes report = make_report();
        ((char *)report.data)[bytes_find(report, parts[i])] = 0x0f;
        const char *db = convert_bytes(report);
        expect_rows(db, PLACED_SAMPLES, rows[i]);
        cr_expect_gt(stat_of(db, "tracemill_corrupt_bytes"), 0);
    }
}
