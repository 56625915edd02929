#include "batch/fixtures.h"

static void make_inputs(void)
{
    enter_test_folder();
    make_trace("in/0", 1);
    run_ok("for i in $(seq 11); do cp in/0 in/$i; done");
}

TestSuite(batch_cluster, .init = make_inputs);

#define BATCH "tracemill batch in --no-sync --path-pattern 'in/{story}' "
#define STORIES "SELECT group_concat(story) FROM (SELECT story FROM trace ORDER BY id)"
#define EVERYTHING                                                 \
    "SELECT id, source, path, status, content_hash, story, value " \
    "FROM trace JOIN tag ON id = trace_id ORDER BY id"

Test(batch_cluster, shards_merge_into_what_one_batch_makes)
{
    run_ok(BATCH "-o whole && for i in 0 1 2; do " BATCH "-o part$i --shard $i/3 || exit; done");
    expect_contains(run_ok("tracemill merge part0 part1 part2 -o out"), "12 added, 0 replaced, 0 ");
    expect_contains(run_ok("tracemill merge part1 part0 part2 out -o out"), "12 already there");
    expect_rows(CATALOG, EVERYTHING, query("whole/catalog.db", EVERYTHING));
    expect_tidy("part1");
    run_ok("rm -r part? && tracemill query out 'SELECT count(*) FROM slice'");
    expect_contains(run_ok(BATCH "-o out"), "(12 up to date)");
    expect_tidy("out");
}

Test(batch_cluster, a_shard_is_stable_and_auto_reads_the_scheduler)
{
    static const char *const ways[] = {
        "SLURM_ARRAY_TASK_ID=1 SLURM_ARRAY_TASK_COUNT=3 " BATCH "--shard auto",
        "SLURM_ARRAY_TASK_ID=20 SLURM_ARRAY_TASK_MIN=10 SLURM_ARRAY_TASK_STEP=10 "
        "SLURM_ARRAY_TASK_COUNT=3 " BATCH "--shard auto",
        "SLURM_ARRAY_TASK_ID=1 SLURM_ARRAY_TASK_MIN=1 " BATCH "--shard auto/3",
        "JOB_COMPLETION_INDEX=1 JOB_COMPLETIONS=3 " BATCH "--shard auto",
        "JOB_COMPLETION_INDEX=1 " BATCH "--shard auto/3",
        "mkdir moved && cp -r in moved && cd moved && ln -s ../out . && " BATCH "--shard 1/3",
    };
    run_ok(BATCH "-o first --shard 1/3");
    const char *share = query("first/catalog.db", STORIES);
    expect_rows("first/catalog.db", "SELECT count(*) BETWEEN 1 AND 11 FROM trace", "1");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        run_ok("rm -rf out && mkdir out && %s -o out", ways[i]);
        expect_rows(CATALOG, STORIES, share);
    }
    expect_contains(run(BATCH "-o out --shard auto").err, "needs SLURM_ARRAY_TASK_ID");
    expect_contains(run("JOB_COMPLETION_INDEX=0 " BATCH "-o out --shard auto").err, "auto/N");
}

Test(batch_cluster, other_tables_follow_their_traces)
{
    run_ok("for i in 0 1; do " BATCH "-o part$i --shard $i/2 || exit; done");
    static const char *const parts[] = {"part0/catalog.db", "part1/catalog.db"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        query(parts[i], "CREATE TABLE score AS SELECT story AS value, id AS trace_id FROM trace;"
                        "CREATE INDEX score_by_trace ON score (trace_id);"
                        "CREATE TABLE kind (name PRIMARY KEY); INSERT INTO kind VALUES ('a')");
    run_ok("tracemill merge part0 part1 -o out && tracemill merge part0 part1 -o out");
    expect_rows(CATALOG,
                "SELECT count(*), sum(value = story), (SELECT count(*) FROM kind),"
                "  (SELECT count(*) FROM pragma_index_list('score')) "
                "FROM score LEFT JOIN trace ON id = trace_id",
                "12|12|1|1");
}

Test(batch_cluster, a_later_merge_mends_failures_and_adds_new_runs)
{
    run("tracemill batch in/0 in/1 in/late -o part; tracemill merge part -o out");
    make_trace("in/0", 2);
    run_ok("cp in/1 in/late && tracemill batch in/0 in/1 in/late -o part && rm out/traces/1-*");
    expect_contains(run_ok("tracemill merge part -o out"), "2 added, 1 replaced, 1 already");
    expect_rows(CATALOG, "SELECT " NAME ", status, superseded FROM trace ORDER BY id",
                "0|ok|1\n1|ok|0\n0|ok|0\nlate|ok|0");
    expect_tidy("out");
}

Test(batch_cluster, an_incomplete_part_is_reported)
{
    run_ok("tracemill batch in/0 in/1 -o part && rm part/traces/1-*");
    expect_contains(run("tracemill merge part absent -o out").err, "absent has no catalog.db");
    cr_expect_neq(run("test -e out").status, 0);
    struct run merge = run("tracemill merge part -o out");
    cr_expect_eq(merge.status, 1);
    expect_contains(merge.err, "databases missing from the parts: 1");
}
