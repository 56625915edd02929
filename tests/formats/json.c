#include "formats/fixtures.h"

TestSuite(formats_json, .init = enter_test_folder);

#define A "{'name':'a','ph':'X','ts':1,'dur':1,'pid':1,'tid':1}"
#define B "{'name':'b','ph':'X','ts':5,'dur':1,'pid':1,'tid':1,'args':{'list':[{'x':1},{'x':2}]}}"
#define C "{'name':'c','ph':'X','ts':9,'dur':1,'pid':1,'tid':1}"
#define NAMES "SELECT group_concat(name, '') FROM (SELECT name FROM slice ORDER BY ts)"

Test(formats_json, slices_nest_whatever_their_order_in_the_file)
{
    const char *db =
        convert_json("[{'name':'inner','ph':'X','ts':1,'dur':2.5,'pid':1,'tid':2},"
                     "{'name':'outer','ph':'X','ts':'1','dur':9000000,'pid':1,'tid':2},"
                     "{'name':'outmost','ph':'X','ts':1,'dur':9000001,'pid':1,'tid':2},"
                     "{'name':'pair','ph':'B','ts':4,'tts':1,'pid':1,'tid':2},"
                     "{'name':'mark','ph':'i','ts':5,'pid':1,'tid':2},{'ph':'E','ts':6,'tts':2,'"
                     "pid':1,'tid':2}]");
    expect_rows(db, SLICES,
                "1000|9000001000|0|outmost\n1000|9000000000|1|outer\n1000|2500|2|inner\n"
                "4000|2000|2|pair\n5000|0|3|mark");
    expect_rows(db, "SELECT thread_ts, thread_dur FROM slice WHERE name = 'pair'", "1000|1000");
}

Test(formats_json, a_pair_at_one_time_keeps_its_order)
{
    expect_rows(convert_json("[{'name':'a','ph':'B','ts':1,'pid':1},{'ph':'E','ts':1,'pid':1}]"),
                SLICES, "1000|0|0|a");
}

Test(formats_json, overlapping_slices_go_to_a_track_of_their_own)
{
    expect_rows(convert_json("[{'name':'a','ph':'X','ts':1,'dur':4,'pid':1},"
                             "{'name':'b','ph':'X','ts':3,'dur':4,'pid':1}]"),
                "SELECT s.name, type FROM slice s JOIN track t ON t.id = track_id ORDER BY ts",
                "a|thread_execution\nb|thread_overlapping_slice");
}

Test(formats_json, args_keep_their_paths_and_types)
{
    expect_rows(
        convert_json("[{'args':{'a':{'b':[1,null,{'c':-2.5}]},'s':'x\\n\\u00e9\\\\','t':true},"
                     "'ph':'i','ts':1,'pid':1,'tid':1}]"),
        "SELECT key, flat_key, display_value FROM slice JOIN args USING (arg_set_id) ORDER BY key",
        "args.a.b[0]|args.a.b|1\nargs.a.b[1].c|args.a.b.c|-2.5\n"
        "args.s|args.s|x\n\xc3\xa9\\\nargs.t|args.t|true");
}

Test(formats_json, counters_async_slices_and_flows)
{
    const char *db = convert_json(
        "[" A "," C ",{'ph':'s','id':'0x1f','ts':1,'pid':1,'tid':1},"
        "{'ph':'f','bp':'e','id':31,'ts':9,'pid':1,'tid':1},"
        "{'name':'mem','ph':'C','id':'gpu','ts':2,'pid':1,'args':{'no':{'x':1},'used':'7','free':3}"
        "},"
        "{'name':'load','ph':'b','id2':{'local':4},'ts':2,'pid':1,'tid':1},"
        "{'name':'load','ph':'e','id2':{'local':4},'ts':7,'pid':1,'tid':2},{'ph':'O','ts':1}]");
    expect_rows(db, "SELECT name, value FROM counter JOIN track t ON t.id = track_id ORDER BY 1",
                "mem id: gpu free|3.0\nmem id: gpu used|7.0");
    expect_rows(db, "SELECT dur FROM slice WHERE name = 'load'", "5000");
    expect_rows(db,
                "SELECT o.name, i.name FROM flow JOIN slice o ON o.id = slice_out "
                "JOIN slice i ON i.id = slice_in",
                "a|c");
    cr_expect_eq(stat_of(db, "json_parser_failure"), 1);
    cr_expect_eq(stat_of(db, "tracemill_json_events_skipped"), 1);
}

Test(formats_json, members_around_the_events)
{
    const char *db =
        convert_json("{'other':{'traceEvents':[']']},'traceEvents':["
                     "{'ph':'M','name':'process_name','pid':1,'args':{'name':'app'}},"
                     "{'ph':'T','name':'Running','ts':1,'dur':2,'pid':1,'args':{'cpu':3}}],"
                     "'systemTraceEvents':'# tracer: nop\\n a-7 [000] 1.5: 0: B|7|say \\'hi\\'\\n',"
                     "'metadata':{'os':'Li\\u006eux','cores':8,'gpu':{'id':1},'none':null}}");
    expect_rows(db, "SELECT name FROM process WHERE pid = 1", "app");
    expect_rows(db, "SELECT ts, dur, cpu FROM sched", "1000|2000|3");
    expect_rows(db, "SELECT ts, dur, state FROM thread_state", "1000|2000|Running");
    expect_rows(db, SLICES, "1500000000|-1|0|say \"hi\"");
    expect_rows(db,
                "SELECT name, coalesce(int_value, str_value) FROM metadata "
                "WHERE name GLOB 'json*' ORDER BY 1",
                "json_metadata.cores|8\njson_metadata.gpu|{\"id\":1}\njson_metadata.os|Linux");
    expect_rows(db, LOSSES, "");
}

Test(formats_json, v8_profiles_become_samples)
{
    expect_rows(
        convert_json("[{'ph':'P','id':'0x1','ts':1,'pid':1,'args':{'data':{'startTime':100}}},"
                     "{'ph':'P','id':'0x1','ts':2,'pid':1,'args':{'data':{'cpuProfile':{'nodes':["
                     "{'id':1,'callFrame':{'functionName':'main'}},"
                     "{'id':2,'parent':1,'callFrame':{'functionName':'work'}}],"
                     "'samples':[2,1]},'timeDeltas':[5,7]}}}]"),
        "SELECT ts, depth, f.name FROM cpu_profile_stack_sample JOIN stack_profile_callsite c ON "
        "c.id = callsite_id JOIN stack_profile_frame f ON f.id = frame_id ORDER BY ts",
        "105000|1|work\n112000|0|main");
}

Test(formats_json, wide_and_named_thread_ids_stay_distinct)
{
    expect_rows(convert_json("[{'ph':'i','ts':1,'pid':1,'tid':'5'},"
                             "{'ph':'i','ts':2,'pid':1,'tid':4294967301},"
                             "{'ph':'i','ts':3,'pid':1,'tid':8589934597},"
                             "{'ph':'i','ts':4,'pid':1,'tid':9223372036854775813},"
                             "{'ph':'i','ts':5,'pid':1,'tid':'stream 7'}]"),
                "SELECT tid, thread.name FROM slice JOIN thread_track t ON t.id = track_id "
                "JOIN thread USING (utid) ORDER BY ts",
                "5|NULL\n4294967301|NULL\n8589934597|NULL\n-9223372036854775803|NULL\n-1|stream 7");
}

Test(formats_json, a_byte_order_mark_and_crlf_change_nothing)
{
    const char *db = convert_bytes(as_saved_on_windows(
        "{\n\"traceEvents\": [\n{\"name\":\"a\",\n\"ph\":\"X\",\"ts\":1,\"dur\":1}\n]\n}\n"));
    expect_rows(db, SLICES, "1000|1000|0|a");
    expect_rows(db, LOSSES, "");
}

Test(formats_json, slips_of_writers_are_not_damage)
{
    static const char *const traces[] = {
        "[" A "," B "," C,
        "[" A "," B "," C ",\n",
        "[" A "\n" B ",," C ",{},]",
        "[" A ",{'name':'b','ph':'i','ts':5,'tid':1,'args':{'p':'C:\\Users\t','n':NaN,},}," C "]",
    };
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        const char *db = convert_json(traces[i]);
        expect_rows(db, NAMES, "abc");
        expect_rows(db, LOSSES, "");
    }
}

Test(formats_json, a_cut_keeps_every_whole_event)
{
    static const char whole[] = "{'traceEvents':[" A "," B "]}";
    const size_t second = strlen("{'traceEvents':[" A ","), end = second + strlen(B);
    for (size_t size = second; size < strlen(whole); size += size < end - 9 ? 9 : 1) {
        char cut[sizeof whole] = {0};
        const char *db = convert_json(memcpy(cut, whole, size));
        expect_rows(db, NAMES, size < end ? "a" : "ab");
        cr_expect_eq(stat_of(db, "tracemill_truncated_at"), (int64_t)(size < end ? second : size));
    }
    cr_expect_eq(stat_of(convert_json("[" A ",{'name':'b"), "tracemill_truncated_at"),
                 (int64_t)strlen("[" A ","));
}

Test(formats_json, reading_goes_on_after_a_corrupt_region)
{
    static const char *const traces[] = {
        "{'traceEvents':[" A ",\x01\x02junk]}}," C "]}",
        "{'traceEvents':[" A ",{'name':'lost" C "]}",
        "[" A ",{'name':'b',###'args':{'list':[{'x':1},{'x':2}]}}," C "]",
        "[" A ",17," C "]",
        "{'traceEvents':[" A "]}{'traceEvents':[" C "]}",
    };
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        const char *db = convert_json(traces[i]);
        cr_expect_str_eq(query(db, NAMES), "ac", "%s", traces[i]);
        cr_expect_gt(stat_of(db, "tracemill_corrupt_bytes"), 0, "%s", traces[i]);
    }
}

Test(formats_json, deep_nesting_is_left_out_and_counted)
{
    enum { DEPTH = 5000 };
    struct buffer json = {0};
    buffer_append(&json, BYTES("[{'ph':'i','ts':1,'tid':1,'args':{'deep':"));
    for (int i = 0; i < 2 * DEPTH; i++)
        buffer_append(&json, i < DEPTH ? BYTES("[") : BYTES("]"));
    buffer_append(&json, BYTES(",'after':1}}]"));
    const char *db = convert_json(json.items);
    expect_rows(db, "SELECT key FROM slice JOIN args USING (arg_set_id)", "args.after");
    cr_expect_eq(stat_of(db, "tracemill_json_too_deep"), 1);
    VEC_FREE(&json);
}

Test(formats_json, many_tasks_with_brackets_and_escapes_in_their_texts)
{
    enum { EVENTS = 50000 };
    static const char *const pieces[] = {"\\\\", "\\\"", "}", "]", "{", "},{", "x", "\\\\\\\""};
    struct buffer json = {0};
    uint64_t seed = 7;
    for (int i = 0; i < EVENTS; i++) {
        buffer_printf(&json, "%s{\"ph\":\"X\",\"ts\":%d,\"dur\":1,\"tid\":\"t%d\",\"name\":\"",
                      i ? "," : "{\"traceEvents\":[", (EVENTS - i) / 9, i % 9);
        for (uint64_t left = random_next(&seed) % 50; left; left--)
            buffer_append(&json, bytes_of(pieces[random_next(&seed) % COUNT_OF(pieces)]));
        buffer_printf(&json, "\",\"args\":{\"n\":%d}}", i % 100);
    }
    buffer_append(&json, BYTES("],\"metadata\":{\"last\":1}}"));
    write_file("large.json", buffer_bytes(&json));
    const char *db = convert_both_ways("large.json");
    cr_expect_eq(query_number(db, "SELECT count(*) FROM slice"), EVENTS);
    expect_rows(db, "SELECT int_value FROM metadata WHERE name = 'json_metadata.last'", "1");
    expect_rows(db, LOSSES, "");
    VEC_FREE(&json);
}

Test(formats_json, other_documents_are_not_traces)
{
    static const char *const documents[] = {
        "{\"name\":\"package\",\"notes\":{\"traceEvents\":[]}}",
        "[{\"ts\":1,\"ph\":\"7.2\"}]",
        "[]",
        "# tracer: nop\r a-5 [000] 1.0: 0: E\r",
        "  A README.\n# tracer: nop\n",
        "<!DOCTYPE html>\n<html><script>let a = 1;</script></html>",
        "\x89PNG\r\n\x1a\n",
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++)
        expect_refused(bytes_of(documents[i]), "not a trace");
}
