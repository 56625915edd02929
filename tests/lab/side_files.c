/* Logs, profiles and heap dumps beside a lab's traces. */
#include "lab/fixtures.h"
#include "lab/phrases.h"

TestSuite(lab_side_files, .init = enter_test_folder);

#define BATCH "tracemill batch in --no-sync --path-pattern '{label}/{story}/*' -o "
#define NIGHTS " --base mon --new tue"

#define FILE_OF(name, literal)             \
    {                                      \
        name, literal, sizeof(literal) - 1 \
    }

static const struct {
    const char *name;
    const char *content;
    size_t size;
} side_files[] = {
    FILE_OF("logcat.txt", "05-06 12:00:01.000  10  11 I Tag: hello\n"),
    FILE_OF("stacks.txt", "main;work 3\nmain;rest 1\n"),
    FILE_OF("cut-stacks.txt", "main;work 3\nmain;rest 1\nmain;re"),
    FILE_OF("cpu.pb", "\x0a\x04\x08\x01\x10\x02\x32\x00\x32\x01n\x32\x01u"),
    FILE_OF("node.json", "{\"nodes\":[{\"id\":1,\"callFrame\":{\"functionName\":\"f\"}}],"
                         "\"samples\":[1],\"timeDeltas\":[5]}"),
    FILE_OF("firefox.json",
            "{\"meta\":{\"interval\":1},\"threads\":[{\"tid\":1,\"samples\":{\"stack\":[]},"
            "\"stringArray\":[\"work\"],\"markers\":{\"name\":[0],\"startTime\":[1],"
            "\"endTime\":[900],\"phase\":[1]}}]}"),
    FILE_OF("script.txt", "app 12/13 [001] 5.000001: 1 cycles:\n\t1f main (app)\n\n"),
    FILE_OF("cut-perf", "PERFILE2h\0\0\0\0\0\0\0"),
    FILE_OF("cut-heap", "JAVA PROFILE 1.0.2\0\0\0\0\4\0\0\0\0\0\0\0\0\1\0\0"),
    FILE_OF("cut-methods", "SLOW\xf3\0"),
    FILE_OF("cut-simpleperf", "SIMPLEPERF\1\0\x50"),
    FILE_OF("recording", "FLR\0\0\2"),
    FILE_OF("empty-logcat.txt", ""),
    FILE_OF("heap.hprof.gz", "\x1f\x8b\x08\0\0\0\0\0\0\3\xff"),
};

static void record_nights(void)
{
    record_runs("in/mon/scroll", 4, STEPS({"work", 10}));
    record_runs("in/tue/scroll", 4, STEPS({"work", 15}));
    run_ok("touch -d '2 days ago' in/mon/*/* && touch -d '1 day ago' in/tue/*/*");
    write_file("own.sql", BYTES("SELECT 'own' AS name, '' AS subject, count(*) AS value, "
                                "'count' AS unit FROM slice"));
}

/* Also in folders, and under labels, that have no trace. Being newer, they could reorder those. */
static void add_side_files(void)
{
    run_ok("mkdir -p in/wed/scroll in/tue/logs");
    static const char *const folders[] = {"mon/scroll", "tue/scroll", "wed/scroll"};
    for (size_t i = 0; i < COUNT_OF(side_files); i++)
        for (size_t j = 0; j < COUNT_OF(folders); j++)
            write_file(pool_printf("in/%s/%s", folders[j], side_files[i].name),
                       (struct bytes){side_files[i].content, side_files[i].size});
    run_ok("cp in/mon/scroll/logcat.txt in/tue/logs && cp in/mon/scroll/logcat.txt in");
}

/* All that the lab says, with exit codes. */
static const char *findings(void)
{
    static const char *const commands[] = {
        "compare lab --sql own.sql" NIGHTS,
        "compare lab --sql own.sql --format json --include-damaged" NIGHTS,
        "explain lab" NIGHTS,
        "metrics lab --sql own.sql --format csv 2>/dev/null",
        "metrics lab --sql own.sql --format benchstat 2>/dev/null",
        "metrics lab --sql own.sql --format github 2>/dev/null",
        "info lab | sed -n '/^Labels/,/^$/p' | grep .",
    };
    struct buffer all = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct run result = run("tracemill %s", commands[i]);
        buffer_printf(&all, "%s: %d\n%s%s", commands[i], result.status, result.out, result.err);
    }
    buffer_printf(&all, "%s",
                  report_data("--sql own.sql", "value -> 'comparison', value -> 'labels',"
                                               "value -> 'stories', value -> 'trends'"));
    return all.items;
}

Test(lab_side_files, they_change_nothing_that_the_lab_says)
{
    record_nights();
    run_ok(BATCH "lab");
    const char *before = findings();
    expect_contains(before, "1 regressed");
    add_side_files();
    const struct run batch = run(BATCH "lab");
    expect_contains(batch.err, "The databases are of 8 traces, ");
    expect_contains(batch.err, " and 5 logs.");
    expect_contains(run_ok("tracemill info lab"), "kinds      8 traces, ");
    cr_expect_str_eq(findings(), before);
}

Test(lab_side_files, those_on_which_earlier_releases_failed_are_no_runs_either)
{
    record_nights();
    run_ok(BATCH "lab");
    const char *before = findings();
    query(LAB_CATALOG,
          "INSERT INTO trace (source, file, status, label, story, error) "
          "SELECT column1, column1, 'failed', 'tue', 'scroll', column2 FROM (VALUES"
          "  ('/a', 'not a trace that tracemill reads: it is Linux perf data'),"
          "  ('/b', 'not a trace that tracemill reads: it is a pprof profile'),"
          "  ('/c', 'not a trace that tracemill reads: it is an HPROF heap dump'),"
          "  ('/perf.data', 'not a trace: its content is in no format that tracemill reads'))");
    cr_expect_str_eq(findings(), before);
}

Test(lab_side_files, text_that_is_not_read_does_not_fail_a_batch)
{
    record_nights();
    write_file("in/tue/scroll/results.json", BYTES("{\"meta\": {\"interval\": 5}, \"fps\": 60}"));
    write_file("in/tue/scroll/java.hprof.txt", BYTES("JAVA PROFILE 1.0.1, created Mon Jan 1\n"));
    expect_contains(run_ok(BATCH "lab"), "8 ok, 0 damaged, 0 failed, 2 skipped");
}

Test(lab_side_files, they_do_not_stand_in_for_traces_that_all_failed)
{
    record_nights();
    add_side_files();
    run_ok("for f in in/*/scroll/[0-9]; do mv $f $f.pftrace && : >$f.pftrace; done");
    run(BATCH "lab");
    cr_expect_eq(run("tracemill compare lab --sql own.sql" NIGHTS).status, 4);
}

static void record_profiles(void)
{
    run_ok("mkdir -p in/mon/server in/tue/server");
    for (int i = 0; i < 4; i++) {
        write_file(pool_printf("in/mon/server/%d", i), bytes_of(pool_printf("a;b %d\n", 100 + i)));
        write_file(pool_printf("in/tue/server/%d", i), bytes_of(pool_printf("a;b %d\n", 150 + i)));
    }
    write_file("in/tue/server/logcat.txt", bytes_of(side_files[0].content));
    write_file("cpu.sql", BYTES("SELECT 'cpu' AS name, '' AS subject, total(value) AS value, "
                                "'count' AS unit FROM aggregate_sample"));
}

static void expect_profiles_judged(const char *options)
{
    const struct run result =
        run("tracemill compare lab --sql cpu.sql --format json %s" NIGHTS, options);
    cr_expect_eq(result.status, 3, "%s", result.err);
    cr_expect_str_eq(query_json(result.out, "value ->> 'story', value ->> 'verdict',"
                                            "value -> 'new_values'"),
                     "server|regressed|[150.0,151.0,152.0,153.0]");
    expect_contains(result.err, "the runs are the profiles");
}

Test(lab_side_files, without_traces_profiles_are_the_runs)
{
    record_profiles();
    write_file("in/tue/server/junk", BYTES("\1\2\3"));
    run(BATCH "lab");
    expect_profiles_judged("");
}

Test(lab_side_files, a_story_of_profiles_among_those_of_traces_is_named)
{
    record_nights();
    record_profiles();
    run_ok(BATCH "lab");
    expect_contains(run("tracemill compare lab" NIGHTS).out, "The story server has no traces");
    expect_profiles_judged("--where \"story = 'server'\"");
}
