#include "batch/fixtures.h"

#include <signal.h>
#include <unistd.h>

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

/* Runs a task for each id, with the variables that Slurm derives from the list. */
static struct run run_array(const char *ids, int step, const char *shard)
{
    return run(
        "rm -rf parts out; set -- %s; export SLURM_ARRAY_TASK_MIN=$1 SLURM_ARRAY_TASK_COUNT=$# "
        "SLURM_ARRAY_TASK_STEP=%d SLURM_ARRAY_TASK_MAX=$(echo $* | tr ' ' '\\n' | tail -1); for "
        "id; do "
        "SLURM_ARRAY_TASK_ID=$id " BATCH "-o parts/$id --shard %s || exit; done; "
        "tracemill merge parts/* -o out --strict",
        ids, step, shard);
}

Test(batch_cluster, a_slurm_array_converts_every_file_once_or_is_refused)
{
    static const struct {
        const char *ids;
        int step;
        const char *shard;
        int status;
    } arrays[] = {
        {"1 2 3", 1, "auto/3", 0}, {"7 8 9", 1, "auto/3", 0},   {"1 2 3", 1, "auto", 0},
        {"1 4 7", 3, "auto", 0},   {"0 2 5", 1, "auto", 2},     {"0 2 5", 2, "auto", 2},
        {"0 2 5", 1, "auto/3", 2}, {"0 1 2 3", 1, "auto/3", 2}, {"1 3", 2, "auto/3", 1},
    };
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        struct run result = run_array(arrays[i].ids, arrays[i].step, arrays[i].shard);
        cr_expect_eq(result.status, arrays[i].status, "%s: %s", arrays[i].ids, result.err);
        if (arrays[i].status == 0)
            expect_contains(result.out, "12 added, 0 replaced, 0 already");
    }
}

Test(batch_cluster, missing_shards_are_named_until_they_come)
{
    static const char named[] = "/in are missing or unfinished: 1/4, 3/4\n";
    run_ok("for i in 0 1 2 3; do " BATCH "--tag label=a -o part$i --shard $i/4 || exit; done");
    struct run merge = run("tracemill merge part0 part2 -o out");
    cr_expect_eq(merge.status, 0);
    expect_contains(merge.err, named);
    expect_contains(run_ok("tracemill info out"), named);
    expect_contains(run("tracemill compare out --base a --new b").err, named);
    cr_expect_eq(run("tracemill merge part1 -o out --strict").status, 1);
    cr_expect_str_eq(run_ok("tracemill merge part3 -o out --strict 2>&1 >/dev/null"), "");
    cr_expect_null(strstr(run_ok("tracemill info out"), "missing"));

    /* The next night's shards are a new set, and any complete run stands in for them. */
    run_ok("cp in/0 in/new && for i in 0 1 3; do " BATCH "-o part$i --shard $i/4 || exit; done");
    expect_contains(run("tracemill merge part? -o out").err, "unfinished: 2/4\n");
    cr_expect_null(strstr(run_ok(BATCH "-o out && tracemill info out"), "missing"));
}

Test(batch_cluster, an_interrupted_shard_counts_as_missing)
{
    run_ok(BATCH "-o part0 --shard 0/2 && " BATCH "-o probe --shard 1/2");
    int blocked = block_file(query("probe/catalog.db", "SELECT min(file) FROM trace"));
    pid_t batch = start_tracemill("batch in -o part1 --shard 1/2");
    wait_for_worker(batch, 0);
    kill(batch, SIGTERM);
    cr_expect_eq(wait_for_exit(batch), 128 + SIGTERM);
    close(blocked);
    expect_contains(run("tracemill merge part? -o out").err, "unfinished: 1/2\n");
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

Test(batch_cluster, a_source_may_go_back_to_earlier_content)
{
    make_trace("first", 2);
    make_trace("second", 3);
    run_ok("for from in first second first; do cp $from t && tracemill batch t -o part && "
           "tracemill merge part -o out || exit; done");
    expect_rows(CATALOG, "SELECT id, superseded FROM trace", "1|0\n2|1");
    run_ok("cp in/9 t && tracemill batch t -o out && tracemill merge part -o out");
    expect_rows(CATALOG, "SELECT id, superseded FROM trace", "1|1\n2|1\n3|0");
}

Test(batch_cluster, it_also_forgets_that_an_archive_was_cut)
{
    run("tar c in/0 | head -c 512 >b.tar;"
        "tracemill batch b.tar -o part; tracemill merge part -o out");
    expect_rows(CATALOG, "SELECT status FROM trace WHERE member IS NULL", "failed");
    run_ok("tar cf b.tar in/0 && tracemill batch b.tar -o part && tracemill merge part -o out");
    expect_rows(CATALOG, "SELECT member, status FROM trace WHERE NOT superseded", "in/0|ok");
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
