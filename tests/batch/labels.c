#include "batch/fixtures.h"

TestSuite(batch_labels, .init = enter_test_folder);

#define COLUMNS "SELECT benchmark, story, label, run_index, had_failures FROM trace ORDER BY id"

Test(batch_labels, metadata_comes_before_the_pattern_and_that_before_tags)
{
    make_trace_with("in/night 1/scroll/a.pftrace", 1,
                    "packet { chrome_benchmark_metadata { benchmark_name: 'rendering'"
                    "  story_name: 'own' label: 'r1' story_run_index: 3 had_failures: true"
                    "  story_tags: 'mobile' story_tags: 'slow' } }");
    make_trace("in/night 1/scroll/b.pftrace", 1);
    make_trace("in/other.trace", 1);
    run_ok("tracemill batch in -o out --path-pattern '{label}/{story}/*.pftrace' --tag label=x "
           "--tag benchmark=startup --tag device=a=b");
    expect_rows(CATALOG, COLUMNS,
                "rendering|own|r1|3|1\nstartup|scroll|night 1|NULL|NULL\nstartup|NULL|x|NULL|NULL");
    expect_rows(CATALOG, "SELECT * FROM tag WHERE key IN ('story_tag', 'device')",
                "1|device|a=b\n1|story_tag|mobile\n1|story_tag|slow\n2|device|a=b\n3|device|a=b");
}

Test(batch_labels, a_pattern_reaches_into_archives_and_fills_numbers)
{
    make_trace("from/deep/er/cold (2)-7.pftrace", 1);
    run_ok("mkdir in && tar -C from -czf in/v1.2.tar.gz . && tracemill batch in -o out "
           "--path-pattern '{label}.tar.gz/**/{story} (2)-{run_index}.*'");
    expect_rows(CATALOG, "SELECT label, story, run_index, typeof(run_index) FROM trace",
                "v1.2|cold|7|integer");
}

Test(batch_labels, a_rerun_fills_gaps_and_relabels_nothing)
{
    make_trace("in/a", 1);
    run_ok("tracemill batch in -o out --tag label=monday");
    make_trace("in/b", 1);
    run_ok("tracemill batch in -o out --tag label=tuesday --tag story=s");
    expect_rows(CATALOG, "SELECT label, story FROM trace ORDER BY id", "monday|s\ntuesday|s");
}

Test(batch_labels, a_condition_finds_a_tag_in_either_case)
{
    make_trace("in/a", 1);
    run_ok("tracemill batch in/a -o out --tag device=p8 && cp in/a in/b &&"
           "tracemill batch in/b -o out --tag Device=p8 &&"
           "tracemill tag out --where \"device = 'p8'\" label=found");
    expect_rows(CATALOG, "SELECT label FROM trace", "found\nfound");
}

Test(batch_labels, recorded_at_is_from_the_metadata_the_clock_or_the_file)
{
#define CLOCK(seconds)                                              \
    "packet { clock_snapshot { clocks { clock_id: 6 timestamp: 1 }" \
    "  clocks { clock_id: 1 timestamp: " seconds "000000000 } } }"
    make_trace_with("in/a", 1,
                    CLOCK("1600000000") "packet { chrome_benchmark_metadata {"
                                        "  story_run_time_us: 1700000000250000 } }");
    make_trace_with("in/b", 1, CLOCK("1600000000"));
    make_trace_with("in/c", 1, CLOCK("500"));
    run_ok("touch -d @1500000000 in/* && tracemill batch in -o out");
    expect_rows(CATALOG, "SELECT recorded_at FROM trace ORDER BY id",
                "2023-11-14 22:13:20.250\n2020-09-13 12:26:40.000\n2017-07-14 02:40:00.000");
}
