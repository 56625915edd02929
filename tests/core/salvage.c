/* Damaged traces keep what can be kept, and input past a limit is refused. */
#include "core/fixtures.h"

TestSuite(core_salvage, .init = enter_test_folder);

enum { PACKETS = 2000 };

/* Packets of one size, each with one counter sample. Returns that size. */
static size_t write_samples(const char *path)
{
    struct buffer text = {0};
    for (uint64_t i = 0, state = 1; i < PACKETS; i++)
        buffer_printf(&text,
                      "packet { trusted_packet_sequence_id: 1 ftrace_events { cpu: 0 event { "
                      "timestamp: %d pid: 1"
                      " print { buf: 'C|1|n|%d' } } } }",
                      (int)(100000 + i), (int)(100000 + random_next(&state) % 900000));
    write_file(path, text_trace(text.items));
    return read_file(path).size / PACKETS;
}

static int64_t samples_kept(const char *path)
{
    struct run result = run("tracemill convert %s -o t.db", path);
    cr_assert_eq(result.status, 0, "%s", result.err);
    expect_contains(result.err, "data loss: ");
    cr_expect_eq(run("tracemill convert %s -o t.db --strict", path).status, 1);
    return query_number("t.db", "SELECT count(*) FROM counter");
}

Test(core_salvage, a_cut_trace_keeps_every_whole_packet)
{
    size_t size = write_samples("t");
    for (size_t extra = 1; extra < size; extra += 5) {
        write_file("cut", bytes_head(read_file("t"), 700 * size + extra));
        cr_expect_eq(samples_kept("cut"), 700);
        cr_expect_eq(
            query_number("t.db", "SELECT value FROM stats WHERE name = 'tracemill_truncated_at'"),
            700 * (int64_t)size);
    }
}

#define DAMAGED_STREAMS \
    "SELECT count(idx) FROM stats WHERE name = 'tracemill_compressed_data_damaged'"

static const char *const tools[] = {"gzip", "zstd -q", "xz -1", "bzip2", "lz4 -q"};

Test(core_salvage, a_cut_stream_keeps_all_that_its_own_tool_recovers)
{
    size_t size = write_samples("one");
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        run("(cat one | %s; cat one | %s) >z; head -c $(($(wc -c <z) * 7 / 8)) z >cut; %s -d <cut "
            ">whole",
            tools[i], tools[i], tools[i]);
        cr_expect_geq(samples_kept("cut"), (int64_t)MAX(read_file("whole").size / size, PACKETS),
                      "%s", tools[i]);
        expect_rows("t.db", DAMAGED_STREAMS, "1");
    }
}

Test(core_salvage, junk_between_members_is_reported)
{
    write_samples("one");
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        run_ok("{ %s <one; echo 'junk that is no member'; %s <one; } >z", tools[i], tools[i]);
        cr_expect_eq(samples_kept("z"), PACKETS, "%s", tools[i]);
        expect_rows("t.db", DAMAGED_STREAMS, "1");
    }
}

Test(core_salvage, a_wrong_sum_around_a_tar_damages_its_trace)
{
    write_samples("one");
    run_ok("{ tar c one | gzip | head -c -8; printf 12345678; } >z");
    cr_expect_eq(samples_kept("z"), PACKETS);
    expect_rows("t.db", DAMAGED_STREAMS, "1");
}

Test(core_salvage, an_archive_with_no_readable_trace_names_the_cause)
{
    write_samples("one");
    expect_contains(run("zip -q -P secret z.zip one; tracemill convert z.zip -o t.db").err,
                    "z.zip: the archive is encrypted");
    expect_contains(
        run("echo hi >README; tar c README one | head -c 1100 >z; tracemill convert z -o t.db").err,
        "z: the archive is cut off or corrupt");
}

Test(core_salvage, reading_goes_on_after_zeros_or_junk_anywhere)
{
    enum { DAMAGE = 4096 };
    size_t size = write_samples("t");
    for (uint64_t seed = 0, state = 3; seed < 24; seed++) {
        struct bytes trace = read_file("t");
        size_t at = seed < 2 ? 0 : random_next(&state) % (trace.size - 2 * DAMAGE);
        for (size_t i = 0; i < DAMAGE; i++)
            ((char *)trace.data)[at + i] = (char)(seed % 2 ? random_next(&state) : 0);
        write_file("bad", trace);
        cr_expect_geq(samples_kept("bad"), (int64_t)(PACKETS - DAMAGE / size - 2), "seed %d",
                      (int)seed);
        int64_t offset = query_number(
            "t.db", "SELECT min(idx) FROM stats WHERE name = 'tracemill_corrupt_bytes'");
        cr_expect_leq(llabs(offset - (int64_t)at), (int64_t)size, "seed %d", (int)seed);
    }
}

Test(core_salvage, a_wrong_length_costs_only_its_packet)
{
    size_t size = write_samples("t");
    for (int length = 1; length < 256; length += 9) {
        struct bytes trace = read_file("t");
        ((char *)trace.data)[50 * size + 1] = (char)(length + (length == (int)size - 2));
        write_file("bad", trace);
        run_ok("tracemill convert bad -o t.db");
        cr_expect_geq(query_number("t.db", "SELECT count(*) FROM counter"), PACKETS - 1,
                      "length %d", length);
    }
}

#define NAMED(flags, ts, rest)                                                          \
    "packet { trusted_packet_sequence_id: 1 sequence_flags: " #flags " timestamp: " #ts \
    " track_event { type: TYPE_INSTANT name_iid: 1 } " rest " }"
#define INTERN(name) "interned_data { event_names { iid: 1 name: '" name "' } }"

Test(core_salvage, state_from_before_a_gap_is_not_trusted)
{
    struct buffer trace = {0};
    buffer_append(&trace, text_trace(NAMED(3, 1, INTERN("old")) NAMED(2, 2, "") NAMED(2, 3, "")));
    buffer_append(&trace, BYTES("\0\0\0\0\0\0\0\0"));
    buffer_append(&trace, text_trace(NAMED(2, 4, "") NAMED(3, 5, INTERN("new")) NAMED(2, 6, "")));
    expect_rows(convert_bytes(buffer_bytes(&trace)),
                "SELECT group_concat(name || ts, ' ') FROM slice", "old1 old2 old3 new5 new6");
}

Test(core_salvage, a_malformed_packet_costs_only_itself)
{
    const char *db = convert_text(NAMED(3, 1, INTERN("a")) "packet: '\\x5a\\x7f\\x01'" NAMED(
        2, 2, "") "7: 'foreign'" NAMED(2, 3, ""));
    expect_rows(db, "SELECT count(*) FROM slice", "3");
    expect_rows(db, "SELECT name, value FROM stats WHERE value AND severity != 'info'",
                "tracemill_corrupt_bytes|5\ntracemill_malformed_packets|1");
}

Test(core_salvage, malformed_service_counters_count_once)
{
    const char *db = convert_text(NAMED(3, 1, INTERN("a")) "packet { 35: '\\x0a\\x7f' }");
    expect_rows(db, "SELECT name, value FROM stats WHERE value AND severity != 'info'",
                "tracemill_malformed_packets|1");
}

Test(core_salvage, source_code_is_no_damaged_trace)
{
    write_file("a.h",
               BYTES("\n/*------------------------------------------------------------*/\n"));
    expect_contains(run("tracemill convert a.h -o t.db").err, "a.h: not a trace");
}

Test(core_salvage, compression_past_the_limits_is_refused)
{
    write_samples("t");
    struct run result =
        run("gzip <t | gzip | gzip | gzip | gzip >deep; timeout 60 tracemill convert deep -o t.db");
    expect_contains(result.err, "deep: it has more than 4 layers of compression");
    run_ok(
        "head -c 64M /dev/zero | zstd -q >z; for i in $(seq 200); do cat z; done | zstd -q >bomb");
    result = run("timeout 60 tracemill convert bomb -o t.db --memory 16M");
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "bomb: it expands to more than 500 times its size");
    cr_expect_str_eq(folder_listing(), "bomb deep t z");
}

Test(core_salvage, compressed_packets_past_the_limits_are_skipped_and_counted)
{
    enum { ZSTD_FIELD = 133 };
    write_samples("t");
    run_ok("cp t nested; head -c 64M /dev/zero | zstd -q >z; for i in $(seq 200); do cat z; done "
           ">bomb");
    struct buffer trace = {0};
    for (int round = 0; round < 6; round++) {
        struct buffer packet = {0};
        run_ok(round < 5 ? "zstd -q <nested >z" : "cp bomb z");
        put_bytes_field(&packet, ZSTD_FIELD, read_file("z"));
        trace.count = round < 5 ? 0 : trace.count;
        put_bytes_field(&trace, 1, buffer_bytes(&packet));
        write_file("nested", buffer_bytes(&trace));
    }
    run_ok("cat nested t >all");
    cr_expect_eq(samples_kept("all"), PACKETS);
    expect_rows("t.db", "SELECT value FROM stats WHERE name = 'tracemill_packets_past_limit'", "2");
}
