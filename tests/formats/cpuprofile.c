#include "formats/stacks.h"

TestSuite(formats_cpuprofile, .init = enter_test_folder);

#define NODES                                                                                      \
    "'nodes':[{'id':1,'callFrame':{'functionName':'(root)','url':'','lineNumber':-1},"             \
    "'children':[2]},{'id':2,'callFrame':{'functionName':'a\\u00e9','url':'a.js','lineNumber':4}," \
    "'hitCount':1},{'id':3,'parent':2,'callFrame':{'functionName':'b'},'hitCount':2,"              \
    "'positionTicks':[{'line':1,'ticks':2}]}]"
#define PROFILE "{" NODES ",'startTime':100,'samples':[3,2,3],'timeDeltas':[10,5.5,-1]}"
#define ROWS "110000|-1|(root);aé;b\n114500|-1|(root);aé;b\n115500|-1|(root);aé"

Test(formats_cpuprofile, samples_are_timed_by_steps_from_the_start)
{
    const char *db = convert_json(PROFILE);
    expect_rows(db, TRACE_TYPE, "cpuprofile");
    expect_rows(db, TIMED_STACKS, ROWS);
    expect_rows(db, "SELECT source_file, line_number FROM stack_profile_symbol",
                "NULL|NULL\na.js|5\nNULL|NULL");
    expect_rows(db, LOSSES, "");
    expect_rows(convert_json("\xef\xbb\xbf {\r\n 'profile' : " PROFILE "}\r\n"), TIMED_STACKS,
                ROWS);
}

Test(formats_cpuprofile, the_old_form_nests_its_nodes)
{
    const char *db = convert_json(
        "{'head':{'functionName':'(root)','hitCount':0,'children':[{'children':[{'functionName':'b'"
        ","
        "'id':3,'children':[]}],'functionName':'a','url':'a.js','lineNumber':4,'id':2}],'id':1},"
        "'startTime':1,'samples':[3,2],'timestamps':[1000001,1000002,1000003]}");
    expect_rows(db, TIMED_STACKS, "1000001000|-1|(root);a;b\n1000002000|-1|(root);a");
    expect_rows(db, "SELECT line_number FROM stack_profile_symbol WHERE name = 'a'", "4");
    expect_rows(db, LOSSES, "");
}

Test(formats_cpuprofile, times_that_are_left_over_tell_of_lost_samples)
{
    const char *db = convert_json("{" NODES ",'samples':[3],'timeDeltas':[10,5,5]}");
    expect_rows(db, TIMED_STACKS, "10000|-1|(root);aé;b");
    cr_expect_eq(stat_of(db, "tracemill_cpuprofile_samples_skipped"), 2);
}

Test(formats_cpuprofile, nodes_may_be_nested_very_deeply)
{
    struct buffer text = {0};
    buffer_printf(&text, "{'head':");
    for (int i = 0; i < 20000; i++)
        buffer_printf(&text, "{'functionName':'f','hitCount':1,'children':[");
    for (int i = 0; i < 20000; i++)
        buffer_printf(&text, "]}");
    buffer_printf(&text, "}");
    expect_rows(convert_json(text.items), "SELECT max(depth) FROM stack_profile_callsite", "19999");
}

Test(formats_cpuprofile, without_times_the_hit_counts_are_kept)
{
    static const char sums[] = "samples|(root);aé|1.0\nsamples|(root);aé;b|2.0";
    const char *db = convert_json("{" NODES "}");
    expect_rows(db, SUMS, sums);
    expect_rows(db, LOSSES, "");
    db = convert_json("{" NODES ",'startTime':100,'samples':[3,2");
    expect_rows(db, SUMS, sums);
    cr_expect_gt(stat_of(db, "tracemill_truncated_at"), 0);
}

Test(formats_cpuprofile, without_hit_counts_either_each_sample_counts_once)
{
    expect_rows(
        convert_json("{'nodes':[{'id':1,'callFrame':{'functionName':'a'}}],'samples':[1,1]}"), SUMS,
        "samples|a|1.0\nsamples|a|1.0");
}

Test(formats_cpuprofile, damage_keeps_the_samples_before_it)
{
    static const char *const endings[] = {"[10,5", "[10,x,1]}"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct buffer text = {0};
        buffer_printf(&text, "{" NODES ",'startTime':100,'samples':[3,2,3],'timeDeltas':%s",
                      endings[i]);
        const char *db = convert_json(text.items);
        expect_rows(db, TIMED_STACKS, "110000|-1|(root);aé;b");
        cr_expect_eq(stat_of(db, "tracemill_cpuprofile_samples_skipped"), 2);
    }
}

Test(formats_cpuprofile, bytes_that_hide_nodes_inside_a_string_are_damage)
{
    const char *db = convert_bytes(
        BYTES("{\"nodes\":[{\"id\":1,\"callFrame\":{\"functionName\":\"a\0\0\3b\"}}],\r\n\t"
              "\"startTime\":0,\"samples\":[1],\"timeDeltas\":[1]}"));
    expect_rows(db, "SELECT count(*) FROM cpu_profile_stack_sample", "1");
    expect_rows(db, LOSSES, "tracemill_corrupt_bytes|3");
}

Test(formats_cpuprofile, a_heap_profile_has_bytes)
{
    const char *db = convert_json(
        "{'head':{'callFrame':{'functionName':'(root)'},'selfSize':0,'id':1,'children':"
        "[{'callFrame':{'functionName':'a'},'selfSize':4096,'id':2,'children':[]}]},"
        "'samples':[{'size':4096,'nodeId':2,'ordinal':1}]}");
    expect_rows(db, TRACE_TYPE, "heapprofile");
    expect_rows(db, SUMS, "space|(root);a|4096.0");
}

Test(formats_cpuprofile, other_json_with_nodes_is_not_taken_for_it)
{
    expect_refused(BYTES("{\"nodes\":[{\"id\":1,\"functionName\":\"f\"}],\"links\":[]}"),
                   "not a trace");
    expect_rows(convert_json("{'traceEvents':[{'ph':'i','ts':1,'pid':1,'name':'x'}]," NODES "}"),
                TRACE_TYPE, "json");
}
