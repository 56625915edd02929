#include "formats/fixtures.h"

TestSuite(formats_art_method, .init = enter_test_folder);

#define CALLS                                                                      \
    "SELECT ts, dur, depth, s.name, tid, h.name FROM slice s JOIN thread_track t " \
    "ON t.id = track_id JOIN thread h USING (utid) ORDER BY s.id"
#define EXPECTED_CALLS                                                                \
    "1010000|40000|0|a.B.outer: ()V|7|main\n1020000|10000|1|a.B.inner: (I)J|7|main\n" \
    "1025000|-1|0|a.B.inner: (I)J|8|pool 1"
#define CPU_TIMES "SELECT slice_id, thread_ts, thread_dur FROM art_method_cpu_time ORDER BY 1"
#define EXPECTED_CPU_TIMES "0|1000|8000\n1|3000|2000\n2|0|0"

#define OUTER_LINE "a.B\touter\t()V\tB.java\n"
#define INNER_LINE "a.B\tinner\t(I)J\tB.java\n"
#define THREADS "*threads\n7\tmain\n8\tpool 1\n"
#define NAMES THREADS "*methods\n0\t" OUTER_LINE "0x4\t" INNER_LINE "*end\n"

enum { START_US = 1000, OUTER = 0, INNER = 4, RETURNS = 1, THROWS = 2 };

/* By thread, as ART writes them. */
static const struct event {
    uint64_t tid, method, cpu_us, wall_us;
} events[] = {
    {7, OUTER, 1, 10},           {7, INNER, 3, 20}, {7, INNER | THROWS, 5, 30},
    {7, OUTER | RETURNS, 9, 50}, {8, INNER, 0, 25},
};

static struct buffer trace;

static void put(uint64_t value, size_t size)
{
    buffer_append(&trace, (struct bytes){(const char *)&value, size});
}

static void put_sized(const char *text, size_t size_bytes)
{
    put(strlen(text), size_bytes);
    buffer_append(&trace, bytes_of(text));
}

static void begin_records(const char *key, int version)
{
    trace.count = 0;
    buffer_printf(&trace, "%sSLOW", key);
    put(version | 32 << 16, 4);
    put(START_US, 8);
    put(version % 16 == 3 ? 14 : 0, 8);
    put(0, 8);
}

static void put_record(int version, struct event event)
{
    put(event.tid, version == 1 ? 1 : 2);
    put(event.method, 4);
    put(event.cpu_us, version == 3 ? 4 : 0);
    put(event.wall_us, 4);
}

static struct bytes regular(const char *key, int version)
{
    begin_records(key, version);
    for (size_t i = 0; i < COUNT_OF(events); i++)
        put_record(version, events[i]);
    return buffer_bytes(&trace);
}

static struct bytes streamed(int version)
{
    begin_records("", 0xf0 | version);
    put(2 << 16 | 7 << 24, 5);
    put_sized("main", 2);
    put(1 << 16, 3);
    put_sized("0\t" OUTER_LINE, 2);
    for (size_t i = 0; i < COUNT_OF(events); i++)
        put_record(version, events[i]);
    put(1 << 16, 3);
    put_sized("0x4\t" INNER_LINE, 2);
    put(3 << 16, 3);
    put_sized("*version\n3\nvm=art\n*threads\n7\trenamed\n8\tpool 1\n*methods\n*end\n", 4);
    return buffer_bytes(&trace);
}

static void put_signed(struct buffer *into, uint64_t bits)
{
    int64_t value = (int64_t)bits;
    for (; value < -64 || value > 63; value >>= 7)
        VEC_PUSH(into, (char)(value | 0x80));
    VEC_PUSH(into, (char)(value & 0x7f));
}

enum layout { METHOD_FIRST, TIME_FIRST, NUMBERED_METHODS };

struct form {
    enum layout layout;
    bool is_dual;
    uint64_t frequency;
};

#define POINTER UINT64_C(0x7f12345678a0)

/* A positive number reads the same with and without a sign. */
static void put_block(struct form form, const struct event *first, size_t count)
{
    const bool is_numbered = form.layout == NUMBERED_METHODS;
    const uint64_t unit = is_numbered ? 1 : form.frequency ? form.frequency / 1000000 : 1000;
    struct buffer body = {0};
    struct event last = is_numbered ? *first : (struct event){0};
    for (const struct event *event = first + is_numbered; event < first + count; event++) {
        struct event now = {0, event->method + (is_numbered ? 0 : POINTER), event->cpu_us * unit,
                            event->wall_us * unit};
        const uint64_t action = now.method & 3;
        if (form.layout == TIME_FIRST)
            now = (struct event){0, action ? last.method : now.method, now.cpu_us,
                                 now.wall_us << 2 | action};
        else
            put_signed(&body, now.method - (is_numbered ? first->method : last.method));
        put_signed(&body, now.wall_us - last.wall_us);
        if (form.is_dual)
            put_signed(&body, now.cpu_us - last.cpu_us);
        if (form.layout == TIME_FIRST && !action)
            put_signed(&body, now.method - last.method);
        last = now;
    }
    put(2 | first->tid << 8, 5);
    if (is_numbered) {
        put(first->method, 4);
        put(first->cpu_us, form.is_dual ? 4 : 0);
        put(first->wall_us, 4);
    }
    put(count - is_numbered, is_numbered ? 2 : 3);
    put(body.count, is_numbered ? 2 : 4);
    buffer_append(&trace, (struct bytes){body.items, body.count});
    VEC_FREE(&body);
}

static struct bytes in_blocks(struct form form)
{
    const bool is_numbered = form.layout == NUMBERED_METHODS;
    trace.count = 0;
    buffer_append(&trace, BYTES("SLOW"));
    put(0xf4 + form.is_dual, 2);
    put(is_numbered ? START_US : START_US * 1000, 8);
    put(0, 8);
    put(form.frequency, 8);
    put(0, 2);
    for (uint64_t i = 0; i < 2; i++) {
        put((7 + i) << 8, 5);
        put_sized(i ? "pool 1" : "main", 2);
        put(1, 1);
        put(is_numbered ? i : POINTER + i * INNER, is_numbered ? 4 : 8);
        put_sized(i ? INNER_LINE : OUTER_LINE, 2);
    }
    put_block(form, events, 4);
    put_block(form, events + 4, 1);
    put(3, 1);
    put_sized("*version\n5\nvm=art\npid=7\n*end\n", 2);
    return buffer_bytes(&trace);
}

static const char *expect_calls(struct bytes content, bool has_cpu_times)
{
    const char *db = convert_bytes(content);
    expect_rows(db, CALLS, EXPECTED_CALLS);
    expect_rows(db, CPU_TIMES, has_cpu_times ? EXPECTED_CPU_TIMES : "");
    expect_rows(db, "SELECT DISTINCT key, string_value FROM slice JOIN args USING (arg_set_id)",
                "pathname|B.java");
    expect_rows(db, LOSSES, "");
    return db;
}

Test(formats_art_method, regular_and_streamed_records_give_the_same_calls)
{
    expect_calls(regular("*version\n1\nclock=global\n" NAMES, 1), false);
    expect_calls(regular("*version\n2\nclock=wall\n" NAMES, 2), false);
    expect_calls(regular("*version\n3\nclock=dual\nnum-method-calls=5\n" NAMES, 3), true);
    expect_calls(streamed(2), false);
    expect_calls(streamed(3), true);
}

Test(formats_art_method, each_layout_of_blocks_gives_them_too)
{
    for (int is_dual = 0; is_dual < 2; is_dual++) {
        expect_calls(in_blocks((struct form){METHOD_FIRST, is_dual}), is_dual);
        expect_calls(in_blocks((struct form){NUMBERED_METHODS, is_dual}), is_dual);
        expect_calls(in_blocks((struct form){TIME_FIRST, is_dual, 24000000}), false);
    }
    const char *db = expect_calls(in_blocks((struct form){TIME_FIRST}), false);
    expect_rows(db, "SELECT name, str_value, int_value FROM metadata WHERE name IN ('vm', 'pid')",
                "vm|art|NULL\npid|NULL|7");
}

Test(formats_art_method, a_profile_has_each_method_under_its_callers)
{
    write_file("calls", streamed(3));
    cr_expect_str_eq(run_ok("zstd -q calls && tracemill profile calls.zst --format folded"),
                     "[no process];a.B.inner: (I)J 25000\n[no process];a.B.outer: ()V 30000\n"
                     "[no process];a.B.outer: ()V;a.B.inner: (I)J 10000\n");
}

Test(formats_art_method, a_call_that_never_returns_has_the_cpu_time_up_to_the_last_event)
{
    begin_records("*version\n3\n" NAMES, 3);
    for (size_t i = 0; i < 3; i++)
        put_record(3, events[i]);
    write_file("calls", buffer_bytes(&trace));
    cr_expect_str_eq(
        run_ok("tracemill profile calls --format folded --by nothing --measure cpu-time"),
        "a.B.outer: ()V 2000\na.B.outer: ()V;a.B.inner: (I)J 2000\n");
}

Test(formats_art_method, a_block_whose_count_includes_the_last_one_goes_on_from_it)
{
    const struct bytes whole = in_blocks((struct form){METHOD_FIRST});
    trace.count = (size_t)bytes_find(whole, BYTES(INNER_LINE)) + strlen(INNER_LINE);
    put_block((struct form){METHOD_FIRST}, events, 2);
    buffer_append(&trace, BYTES("\2\7\0\0\0"
                                "\3\0\0"
                                "\2\0\0\0"
                                "\1\x20"));
    expect_rows(convert_bytes(buffer_bytes(&trace)), "SELECT dur FROM slice", "-1\n32");
}

Test(formats_art_method, dalvik_gives_folders_and_lines)
{
    const char *db = convert_bytes(
        regular("*version\n2\n*methods\n0x00000000\ta/b/C\tf\t()V\tC.java\t12\n*end\n", 2));
    expect_rows(db, "SELECT name, key, display_value FROM slice JOIN args USING (arg_set_id)",
                "a/b/C.f: ()V|pathname|a/b/C.java\na/b/C.f: ()V|line_number|12");
    cr_expect_eq(stat_of(db, "tracemill_art_methods_unnamed"), 2);
}

Test(formats_art_method, a_full_buffer_and_a_lack_of_wall_time_are_told)
{
    const char *db = convert_bytes(regular(
        "*version\n2\ndata-file-overflow=true\nclock=thread-cpu\nnum-method-calls=9\n" NAMES, 2));
    expect_rows(db, CALLS, EXPECTED_CALLS);
    expect_rows(db, LOSSES, "tracemill_art_buffer_full|1");
    cr_expect_eq(stat_of(db, "tracemill_art_no_wall_clock"), 1);
}

Test(formats_art_method, calls_too_deep_for_slices_and_stray_exits_end_no_other_call)
{
    enum { DEPTH = 600 };
    begin_records("*version\n2\n" NAMES, 2);
    put_record(2, (struct event){7, RETURNS});
    put_record(2, (struct event){7, RETURNS | THROWS});
    for (int i = 0; i < 2 * DEPTH; i++)
        put_record(2, (struct event){7, i < DEPTH ? OUTER : RETURNS, .wall_us = i});
    const char *db = convert_bytes(buffer_bytes(&trace));
    expect_rows(db, "SELECT count(*) FROM slice WHERE dur = (1199 - 2 * depth) * 1000", "512");
    cr_expect_eq(stat_of(db, "slice_max_depth_exceeded"), DEPTH - 512);
    cr_expect_eq(stat_of(db, "tracemill_art_exits_unmatched"), 1);
    cr_expect_eq(stat_of(db, "tracemill_art_events_unreadable"), 1);
}

Test(formats_art_method, time_goes_on_past_32_bits)
{
    begin_records("*version\n2\n" NAMES, 2);
    put_record(2, (struct event){7, OUTER, .wall_us = UINT32_MAX});
    put_record(2, (struct event){7, RETURNS, .wall_us = 4});
    expect_rows(convert_bytes(buffer_bytes(&trace)), "SELECT dur FROM slice", "5000");
}

static void expect_cut(struct bytes whole, size_t missing, int64_t slices)
{
    const char *db = convert_bytes(bytes_head(whole, whole.size - missing));
    cr_expect_eq(query_number(db, "SELECT count(*) FROM slice"), slices, "less %zu", missing);
    cr_expect_gt(stat_of(db, "tracemill_truncated_at"), 0, "less %zu", missing);
}

Test(formats_art_method, a_cut_trace_keeps_its_whole_events)
{
    const struct bytes whole = regular("*version\n3\nnum-method-calls=5\n" NAMES, 3);
    expect_cut(whole, 1, 2);
    expect_cut(whole, 14, 2);
    expect_cut(whole, 5 * 14 + 20, 0);
    expect_cut(whole, 5 * 14 + 40, 0);
    expect_cut(regular("*version\n3\n" NAMES, 3), 5 * 14 + 1, 0);
    expect_cut(streamed(3), 1, 3);
    expect_cut(bytes_head(streamed(3), 6), 0, 0);
    expect_cut(streamed(3), 102, 2);
    expect_cut(in_blocks((struct form){METHOD_FIRST, true}), 1, 3);
    expect_cut(in_blocks((struct form){METHOD_FIRST, true}), 58, 2);
}

Test(formats_art_method, zeros_are_neither_calls_nor_names)
{
    regular("*version\n3\n" NAMES, 3);
    put_record(3, (struct event){0});
    const char *db = convert_bytes(buffer_bytes(&trace));
    expect_rows(db, CALLS, EXPECTED_CALLS);
    expect_rows(db, LOSSES, "tracemill_art_events_unreadable|1");
    const struct bytes whole = regular("*version\n3\n" NAMES, 3);
    memset(trace.items + bytes_find(whole, BYTES("outer")), 0, strlen(OUTER_LINE));
    cr_expect_gt(stat_of(convert_bytes(whole), "tracemill_corrupt_bytes"), 0);
}

Test(formats_art_method, corruption_is_counted_or_refused)
{
    begin_records("", 0xf2);
    put_record(2, events[0]);
    put(9 << 16, 8);
    const char *db = convert_bytes(buffer_bytes(&trace));
    expect_rows(db, "SELECT count(*) FROM slice", "1");
    expect_rows(db, LOSSES, "tracemill_corrupt_bytes|8");
    expect_refused(regular("*version\n9\n*end\n", 9), "of version 9");
    expect_refused(BYTES("*version\n3\n*end\nthis is not the header of a trace"),
                   "header is corrupt");
    expect_refused(BYTES("SLOW QUERY LOG\n"), "not a trace");
}

Test(formats_art_method, an_impossible_start_is_damage_and_costs_no_call)
{
    enum { START_TOP_AT = 15 };
    const struct bytes file = streamed(3);
    trace.items[START_TOP_AT] = 0x7f;
    const char *db = convert_bytes(file);
    expect_rows(db, "SELECT ts FROM slice", "10000\n20000\n25000");
    cr_expect_gt(stat_of(db, "tracemill_corrupt_bytes"), 0);
}
