/* JSON as tracers really write it. */
#include "formats/fixtures.h"

TestSuite(formats_json_writers, .init = enter_test_folder);

#define FLOWS                                                                           \
    "SELECT o.name, i.name FROM flow JOIN slice o ON o.id = slice_out JOIN slice i ON " \
    "i.id = slice_in ORDER BY 1"
#define SAMPLES_WITH_CALLERS                                                                      \
    "SELECT ts, tid, f.name, g.name FROM cpu_profile_stack_sample JOIN thread USING (utid) JOIN " \
    "stack_profile_callsite c ON c.id = callsite_id JOIN stack_profile_frame f ON f.id = "        \
    "c.frame_id LEFT JOIN stack_profile_callsite p ON p.id = c.parent_id LEFT JOIN "              \
    "stack_profile_frame g ON g.id = p.frame_id ORDER BY ts"

Test(formats_json_writers, times_since_1970_keep_their_nanoseconds)
{
    expect_rows(convert_json("[{'ph':'i','tid':1,'ts':1700000000000000.001},"
                             "{'ph':'i','tid':1,'ts':'1700000000000000.0025'},"
                             "{'ph':'i','tid':1,'ts':1.700000000000000123e+15},"
                             "{'ph':'i','tid':1,'ts':1700000000000001.0}]"),
                "SELECT ts - 1700000000000000000 FROM slice ORDER BY ts", "1\n3\n123\n1000");
}

Test(formats_json_writers, a_string_with_an_illegal_escape_has_no_escapes)
{
    const char *db =
        convert_json("[{'ph':'i','tid':1,'ts':1,'name':'src\\new\\main.py','cat':'a\\tb'},"
                     "{'ph':'i','tid':1,'ts':2,'name':'\\\\host\\users\\bin','cat':'\\u0041'}]");
    expect_rows(db, "SELECT name, category FROM slice ORDER BY ts",
                "src\\new\\main.py|a\tb\n\\\\host\\users\\bin|A");
    expect_rows(db, LOSSES, "");
}

Test(formats_json_writers, events_may_follow_a_comma_or_lack_their_array)
{
    static const char *const traces[] = {
        "[ ,{'ph':'i','tid':1,'ts':1}\n,{'ph':'i','tid':1,'ts':2}]",
        "{'ph':'i','tid':1,'ts':1}\n{'ph':'i','tid':1,'ts':2}\n",
    };
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        const char *db = convert_json(traces[i]);
        expect_rows(db, "SELECT count(*) FROM slice", "2");
        expect_rows(db, LOSSES, "");
    }
}

Test(formats_json_writers, any_text_is_a_flow_id)
{
    expect_rows(
        convert_json(
            "[{'ph':'X','name':'a','ts':1,'dur':2,'tid':1,'bind_id':'job-1','flow_out':true},"
            "{'ph':'X','name':'b','ts':5,'dur':2,'tid':1,'bind_id':'job-2','flow_out':true},"
            "{'ph':'X','name':'c','ts':9,'dur':2,'tid':1,'bind_id':'job-1','flow_in':true},"
            "{'ph':'s','ts':6,'tid':1,'id':'0123456789abcdef0123'},"
            "{'ph':'s','ts':10,'tid':1,'id2':{'global':'0123456789abcdef0124'}},"
            "{'ph':'f','ts':12,'tid':2,'id':'0123456789abcdef0123'},"
            "{'ph':'X','name':'d','ts':13,'dur':2,'tid':2},"
            "{'ph':'f','ts':16,'tid':2,'id2':{'global':'0123456789abcdef0124'}},"
            "{'ph':'X','name':'e','ts':17,'dur':2,'tid':2}]"),
        FLOWS, "a|c\nb|d\nc|e");
}

Test(formats_json_writers, async_slices_keep_their_times_and_nest_only_where_they_fit)
{
    enum { SLICE_COUNT = 300 };
    struct buffer json = {0}, rows = {0};
    uint64_t seed = 3;
    for (int i = 0; i < SLICE_COUNT; i++) {
        int begin = (int)(random_next(&seed) % 500), dur = (int)(random_next(&seed) % 80);
        for (int is_end = 0; is_end < 2; is_end++)
            buffer_printf(&json, "%c{'ph':'%c','name':'%d','id':%d,'pid':1,'ts':%d}",
                          json.count ? ',' : '[', "be"[is_end], i, i % 3, begin + is_end * dur);
        buffer_printf(&rows, "%s%d|%d", i ? "\n" : "", begin, dur);
    }
    const char *db = convert_json(json.items);
    expect_rows(db, "SELECT ts / 1000, dur / 1000 FROM slice ORDER BY name + 0", rows.items);
    expect_rows(db,
                "SELECT count(*) > 0, max(c.ts + c.dur > p.ts + p.dur) FROM slice c "
                "JOIN slice p ON p.id = c.parent_id",
                "1|0");
    expect_rows(db, LOSSES, "");
    VEC_FREE(&json);
    VEC_FREE(&rows);
}

Test(formats_json_writers, the_process_dump_names_processes)
{
    expect_rows(convert_json("{'androidProcessDump':'PROCESS DUMP\\nUSER PID PPID VSZ RSS WCHAN PC "
                             "S NAME COMM\\nu0 10 1 0 0 0 0 S com.app app\\nUSER PID TID CMD\\n"
                             "u0 10 11 Jit pool\\n','traceEvents':[]}"),
                "SELECT p.name, t.name FROM thread t JOIN process p USING (upid) WHERE tid = 11",
                "com.app|Jit pool");
}

Test(formats_json_writers, samples_point_into_stack_frames)
{
    const char *db = convert_json(
        "{'samples':[7,{'ts':3.5,'tid':4,'sf':2},{'ts':1,'tid':4,'sf':'top'},{'ts':5,'tid':4,'sf':'"
        "x'"
        "},"
        "{'ts':6,'tid':4,'sf':'loop'}],'traceEvents':[{'ph':'P','ts':2,'pid':3,'tid':4,'sf':'2'}],"
        "'stackFrames':{'2':{'name':'a\\u00e9','parent':'top'},'top':{'name':'main'},"
        "'loop':{'name':'loop','parent':'loop'}}}");
    expect_rows(db, SAMPLES_WITH_CALLERS,
                "1000|4|main|NULL\n2000|4|a\xc3\xa9|main\n3500|4|a\xc3\xa9|main");
    cr_expect_eq(stat_of(db, "tracemill_json_samples_skipped"), 3);
}

#define NODES                                                               \
    "'nodes':[{'id':1,'callFrame':{'functionName':'main'},'children':[2]}," \
    "{'id':2,'callFrame':{'functionName':'work'}}],'samples':[2,1]"

Test(formats_json_writers, v8_samples_are_of_the_profiled_thread)
{
    static const char *const traces[] = {
        "[{'ph':'P','id':'0x1','ts':200,'pid':1,'tid':9,'args':{'data':{'cpuProfile':{" NODES
        "},'timeDeltas':[5,7.5]}}},"
        "{'ph':'P','id':'0x1','ts':100,'pid':1,'tid':4,'args':{'data':{'startTime':100}}}]",
        "[{'ph':'P','id':1,'ts':100,'pid':1,'tid':4,'args':{'data':{'startTime':100}}},"
        "{'ph':'P','id':1,'ts':200,'pid':1,'tid':4,'args':{'data':{'cpuProfile':{" NODES
        ",'startTime':9,'timeDeltas':[5,7.5]},'timeDeltas':[5,7.5]}}}]",
        "[{'ph':'I','name':'CpuProfile','ts':200,'pid':1,'tid':4,'args':{'data':{'cpuProfile':"
        "{" NODES ",'timeDeltas':[5,7.5],'startTime':100}}}}]",
    };
    for (size_t i = 0; i < COUNT_OF(traces); i++)
        expect_rows(convert_json(traces[i]), SAMPLES_WITH_CALLERS,
                    "105000|4|work|main\n112500|4|main|NULL");
}

Test(formats_json_writers, a_scope_keeps_equal_async_ids_apart)
{
    expect_rows(convert_json("[{'ph':'b','name':'load','id':7,'scope':'a','pid':1,'ts':1},"
                             "{'ph':'b','name':'load','scope':'b','id':7,'pid':1,'ts':2},"
                             "{'ph':'e','name':'load','id':7,'scope':'a','pid':1,'ts':10},"
                             "{'ph':'e','name':'load','id':7,'scope':'b','pid':1,'ts':30}]"),
                SLICES, "1000|9000|0|load\n2000|28000|0|load");
}
