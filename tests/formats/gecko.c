#include "formats/stacks.h"

TestSuite(formats_gecko, .init = enter_test_folder);

#define RAW_THREAD(ids)                                                                      \
    "{'name':'Main'," ids ",'samples':{'schema':{'time':0,'stack':1},'data':[[1.5,1],[2,0]," \
    "[3,null]]},'stackTable':{'schema':{'prefix':0,'frame':1},'data':[[null,0],[0,1]]},"     \
    "'frameTable':{'schema':{'location':0,'line':1},'data':[[0],[1,7]]},"                    \
    "'stringTable':['main','malloc (in libc.so) + 12']}"

#define META "'meta':{'interval':1,'startTime':1000,'categories':[{'name':'Other'},{'name':'DOM'}]}"
#define STRINGS "'stringArray':['main','work','Click','Load']"
#define TABLES "'funcTable':{'name':[1,0]},'frameTable':{'func':[1,0]},"
#define STACKS TABLES "'stackTable':{'prefix':[null,0],'frame':[0,1]}"
#define SAMPLES "'pid':'5','tid':6,'samples':{'stack':[1,0],'time':[1,2.5],'weight':null}"
#define ROWS "1000000|6|main;work\n2500000|6|main"

Test(formats_gecko, a_raw_profile_has_its_child_processes_inside)
{
    const char *db = convert_json("{'libs':[]," META ",'threads':[" RAW_THREAD(
        "'pid':1,'tid':2") "],"
                           "'processes':[{'meta':{'startTime':1010},'processes':[],"
                           "'threads':[" RAW_THREAD("'pid':3,'tid':4") "]}]}");
    expect_rows(db, TRACE_TYPE, "gecko");
    expect_rows(db, TIMED_STACKS,
                "1500000|2|main;malloc\n2000000|2|main\n11500000|4|main;malloc\n12000000|4|main");
    expect_rows(db,
                "SELECT pid, tid, t.name FROM thread t JOIN process USING (upid) WHERE t.name > ''",
                "1|2|Main\n3|4|Main");
    expect_rows(db, "SELECT name FROM stack_profile_mapping", "gecko\nlibc.so");
    cr_expect_eq(stat_of(db, "tracemill_gecko_samples_without_stack"), 2);
    expect_rows(db, LOSSES, "");
}

Test(formats_gecko, processed_profiles_share_more_with_each_version)
{
    static const char *const versions[] = {
        "{" META ",'threads':[{" SAMPLES "," STACKS "," STRINGS "}]}",
        "{'label':'a','profile':{" META ",'threads':[{" SAMPLES "," STACKS "," STRINGS "}]}}",
        "{" META ",'shared':{" STRINGS "},'threads':[{" SAMPLES "," STACKS "}]}",
        "{" META ",'threads':[{" SAMPLES "}],'shared':{" STRINGS "," STACKS "}}",
        "{" META ",'shared':{" STRINGS "," TABLES
        "'stackTable':{'prefixOffset':[0,1],'frame':[0,1]}},"
        "'threads':[{'pid':5,'tid':6,'samples':{'stack':[1,0],'timeDeltas':[1,1.5]}}]}",
    };
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const char *db = convert_json(versions[i]);
        expect_rows(db, TIMED_STACKS, ROWS);
        expect_rows(db, LOSSES, "");
    }
}

Test(formats_gecko, times_are_rounded_as_in_perfetto)
{
    expect_rows(convert_json("{" META ",'threads':[{'samples':{'stack':[0,0,0],"
                             "'time':[1.5e-3,21.816376,407.386336]}," STACKS "," STRINGS "}]}"),
                "SELECT ts FROM stack_sample", "1500\n21816375\n407386336");
}

Test(formats_gecko, weights_are_periods)
{
#define WEIGHED(weights)                                                                           \
    "{" META ",'threads':[{'samples':{'stack':[1,0],'time':[1,2]," weights "}," STACKS "," STRINGS \
    "}]}"
    static const char periods[] = "SELECT name, period FROM stack_sample_event";
    expect_rows(convert_json(WEIGHED("'weight':[7,1],'weightType':'samples'")), periods,
                "NULL|7\nNULL|1");
    const char *db = convert_json(WEIGHED("'weight':[0.5,-1],'weightType':'tracing-ms'"));
    expect_rows(db, periods, "time|500000\ntime|NULL");
    cr_expect_eq(stat_of(db, "tracemill_gecko_weights_skipped"), 1);
}

Test(formats_gecko, markers_are_slices_on_a_track_for_each_name)
{
    static const char *const layouts[] = {
        "'name':[2,3,2,3],'startTime':[1,2,3,null],'endTime':[null,null,4.5,9],'phase':[0,2,1,3],"
        "'category':[1,0,1,0],'data':[{'type':'x','at':[1,2.5]},null,null,{'ok':true}]",
        "'schema':{'name':0,'startTime':1,'endTime':2,'phase':3,'category':4,'data':5},'data':["
        "[2,1,0,0,1,{'type':'x','at':[1,2.5]}],[3,2,0,2,0],[2,3,4.5,1,1],[3,0,9,3,0,{'ok':true}]]",
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct buffer text = {0};
        buffer_printf(&text,
                      "{" META ",'threads':[{" SAMPLES "," STACKS "," STRINGS ",'markers':{%s}}]}",
                      layouts[i]);
        const char *db = convert_json(text.items);
        expect_rows(
            db,
            "SELECT ts, dur, category, t.name, type FROM slice JOIN thread_track t "
            "ON t.id = track_id ORDER BY ts",
            "1000000|0|DOM|Click|firefox_marker\n2000000|7000000|Other|Load|firefox_marker\n"
            "3000000|1500000|DOM|Click|firefox_marker");
        expect_rows(db,
                    "SELECT key, display_value FROM slice JOIN args USING (arg_set_id) ORDER BY 1",
                    "data.at[0]|1\ndata.at[1]|2.5\ndata.ok|true\ndata.type|x");
    }
}

Test(formats_gecko, threads_with_reused_or_named_ids_stay_apart)
{
    expect_rows(
        convert_json("{" META ",'threads':[" RAW_THREAD("'pid':'7','tid':'7'") "," RAW_THREAD(
            "'pid':'7.1','tid':'7.1'") "," RAW_THREAD("'pid':9,'tid':'gpu'") "]}"),
        "SELECT pid, tid, count(*) FROM cpu_profile_stack_sample JOIN thread USING (utid) "
        "JOIN process USING (upid) GROUP BY utid, upid",
        "7|7|2\n7|7|2\n9|-1|2");
}

Test(formats_gecko, damage_keeps_what_came_before)
{
#define START "{" META ",'shared':{" STRINGS "," STACKS "},'threads':[{" SAMPLES "},"
    static const char *const files[] = {
        START "{'tid':8,'sam",
        START "{'tid':8,'samples':{'stack':[1,0],'time':[",
        START "{'tid':8,'samples':{'stack':[1x0,0],'time':[1,2]}}]}",
        START "{'tid':8,'samples':{'stack':[2],'time':[1]}}]}",
        START "{'tid':8,###}]}",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *db = convert_json(files[i]);
        expect_rows(db, TIMED_STACKS, ROWS);
        cr_expect_str_neq(query(db, LOSSES), "", "%s", files[i]);
    }
}

Test(formats_gecko, other_json_with_a_meta_member_is_not_taken_for_it)
{
    expect_refused(BYTES("{\"meta\":{\"version\":2},\"threads\":[{\"name\":\"a\"}]}"),
                   "not a trace");
}
