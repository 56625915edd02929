/* What is skipped or refused must be told. */
#include "formats/fixtures.h"

TestSuite(formats_loss, .init = enter_test_folder);

#define LINE "a-7 [000] 1.0: cpu_idle: state=1 cpu_id=0\n"
#define EVENT "{\"ph\":\"i\",\"tid\":1,\"ts\":1},\n"

static const struct flaw {
    const char *start, *good, *bad, *cause;
} flaws[] = {
    {"# tracer: nop\n", LINE, "what is this\n",
     "it cannot be read as an event. It reads: what is this"},
    {"# tracer: nop\n", LINE, "a-7 [000] 1.0: kmalloc: n=1\n",
     "events of its kind are not imported"},
    {"# tracer: nop\n", LINE, "a-7 [000] 1.0: cpu_idle: state=1\n", "a value that it needs"},
    {"# tracer: nop\n", LINE, "a-7 [000] 1.0: tracing_mark_write: hello\n", "its marker"},
    {"[\n", EVENT, "{\"ph\":\"O\",\"ts\":1},\n", "events of its kind are not imported"},
    {"[\n", EVENT, "{\"ph\":\"X\",\"ts\":1,\"name\":\"a\\m\"},\n", "a value that it needs"},
    {"[\n", EVENT, "{\"ph\":\"X\",\"ts\":1,\"dur\":-1},\n", "its time"},
    {"[\n", EVENT, "{\"ph\":\"B\",\"ts\":-1},\n", "its time"},
    {"[\n", EVENT, "{\"ph\":\"B\"},\n", "its time"},
    {"# ninja log v5\n", "0\t1\t1\ta\ta\n", "0\t1\n", "it cannot be read"},
};

static void write_flawed(const char *path, const struct flaw *flaw, int good, int bad)
{
    struct buffer text = {0};
    buffer_append(&text, bytes_of(flaw->start));
    for (int i = 0; i < good + bad; i++)
        buffer_append(&text, bytes_of(i < good ? flaw->good : flaw->bad));
    write_file(path, buffer_bytes(&text));
    VEC_FREE(&text);
}

Test(formats_loss, past_one_percent_convert_names_the_first_line_and_the_cause)
{
    for (const struct flaw *flaw = flaws; flaw < flaws + COUNT_OF(flaws); flaw++) {
        write_flawed("few", flaw, 99, 1);
        run_ok("tracemill convert few -o few.db");
        cr_expect_eq(stat_of("few.db", "tracemill_many_events_skipped"), 0);
        write_flawed("many", flaw, 98, 2);
        struct run result = run("tracemill convert many -o many.db --strict");
        cr_expect_eq(result.status, 1);
        expect_contains(result.err, "Skipped 2 of 100 events, the first at line 100 because ");
        expect_contains(result.err, flaw->cause);
    }
}

Test(formats_loss, batch_calls_it_damaged)
{
    run_ok("mkdir in");
    write_flawed("in/few", &flaws[1], 99, 1);
    write_flawed("in/many", &flaws[1], 5, 5);
    run("tracemill batch in -o out");
    expect_rows("out/catalog.db", "SELECT status, error GLOB '*at line 7 *' FROM trace ORDER BY 1",
                "damaged|1\nok|NULL");
}

Test(formats_loss, the_first_line_is_the_same_with_any_number_of_workers)
{
    write_flawed("large", &flaws[0], 60000, 200000);
    expect_contains(query(convert_both_ways("large"), "SELECT description FROM stats WHERE name = "
                                                      "'tracemill_many_events_skipped'"),
                    "Skipped 200,000 of 260,000 events, the first at line 60002 ");
}

Test(formats_loss, sections_are_counted_and_named)
{
    const char *db = convert_json(
        "{'systemTraceEvents':{'name':'ETW','content':[{'op':1},{'op':2}]},'version':2,'none':[ ],"
        "'powerTraceAsString':'1 2\\n3 4\\n','traceEvents':[{'ph':'i','tid':1,'ts':1}]}");
    expect_rows(db, "SELECT value, description FROM stats WHERE name GLOB '*json_sections*'",
                "2|Sections of the JSON trace are not imported: systemTraceEvents, "
                "powerTraceAsString.");
    expect_rows(db, LOSSES, "tracemill_many_events_skipped|2");
    cr_expect_eq(stat_of(db, "tracemill_json_metadata_skipped"), 2);

    db = convert_json("<html><script class='trace-data' type='application/text'>\n"
                      "[{'ph': 'c'},{'ph': 'X'}]</script>");
    expect_rows(db, LOSSES, "tracemill_many_events_skipped|1");
}

Test(formats_loss, a_refusal_names_a_known_format)
{
    const struct {
        struct bytes content;
        const char *name;
    } files[] = {
        {BYTES("\x17\x08\x44tracing6\0"), "'trace-cmd report' prints it"},
        {BYTES("PERFFILEh\0"), "it is perf data from before"},
        {BYTES("\x89PNG\r\n\x1a\n"), "it is a picture"},
        {BYTES("heap profile: 1: 8 [1: 8] @ heap/1048576\n"), "'go tool pprof -proto' converts"},
        {BYTES("{\n \"meta\": {\n \"interval\": 1}}"), "it is a Firefox profile"},
        {BYTES("packet {\n  timestamp: 1\n}\n"), "protobuf's text format"},
        {BYTES("app 12/13 [001] 5.000001: 1 cycles:\n"), "'perf script'"},
        {BYTES("\x02\x21\x4c\x18\x10\0\0\0"), "lz4's legacy format"},
        {BYTES("cpus=2\n a-7 [000] 81234567890: cpu_idle: state=1 cpu_id=0\n"),
         "kernel trace text"},
        {BYTES(" a-7 (  7) [000] ..... 1.000001: kfree <-do_exit\n"), "kernel trace text"},
        {BYTES("u_id=0\n" LINE), "kernel trace text"},
        {BYTES("Dear reader; this is text.\n"), "in no format that tracemill reads"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        expect_refused(files[i].content, files[i].name);
}

Test(formats_loss, events_that_turn_out_to_add_no_row_are_a_loss_too)
{
    static const struct {
        const char *trace, *description;
    } cases[] = {
        {"{'traceEvents':[],'samples':[{'tid':4,'ts':2,'sf':7}]}", "2000 ns because its stack"},
        {"[{'ph':'P','id':1,'pid':1,'ts':2,'args':{'data':{'cpuProfile':{'samples':[1]},"
         "'timeDeltas':[5]}}}]",
         "2000 ns because its profile has no start"},
        {"[{'ph':'C','pid':1,'ts':2,'args':{'heap':'12 MB'}}]", "2000 ns because a value"},
        {"[{'ph':'C','pid':1,'ts':2,'args':{'heap':{'used':1}}}]", "line 1 because a value"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *db = convert_json(cases[i].trace);
        expect_rows(db, LOSSES, "tracemill_many_events_skipped|1");
        cr_expect(strstr(query(db, "SELECT description FROM stats WHERE name = "
                                   "'tracemill_many_events_skipped'"),
                         cases[i].description),
                  "%s", cases[i].trace);
    }
    expect_rows(convert_json("[{'ph':'C','pid':1,'ts':2,'args':{'n':1,'unit':'MB'}}]"), LOSSES, "");
}

Test(formats_loss, weights_of_samples_are_counted_where_they_matter)
{
    const char *db = convert_json("{'stackFrames':{'7':{'name':'f'}},'samples':["
                                  "{'tid':4,'ts':1,'sf':7},{'tid':4,'ts':2,'sf':7,'weight':1.0},"
                                  "{'tid':4,'ts':3,'sf':7,'weight':250}]}");
    cr_expect_eq(stat_of(db, "tracemill_json_sample_weights_skipped"), 1);
    expect_rows(db, "SELECT count(*) FROM cpu_profile_stack_sample", "3");
}

Test(formats_loss, batch_does_not_pass_over_kernel_text_that_it_cannot_read)
{
    write_file("report.txt", BYTES("cpus=2\n a-7 [000] 81234567890: cpu_idle: state=1 cpu_id=0\n"));
    run_ok("mkdir in && mv report.txt in && ! tracemill batch in -o archive");
    expect_rows("archive/catalog.db", "SELECT status FROM trace", "failed");
}
