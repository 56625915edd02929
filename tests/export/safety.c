#include "export/fixtures.h"

#include <signal.h>

TestSuite(export_safety, .init = make_archive_to_export);

/* Loading fails the test if a reader's glob finds a partial file. */
static void expect_no_row_twice(void)
{
    load_from_lake("slice");
    load_from_lake("trace");
    expect_rows(
        "got.db",
        "SELECT trace_id FROM slice GROUP BY trace_id, id HAVING count(*) > 1 "
        "UNION ALL SELECT trace_id FROM slice GROUP BY trace_id HAVING count(*) != trace_id "
        "UNION ALL SELECT id FROM trace GROUP BY id HAVING count(*) > 1",
        "");
}

/* Kills the export at each of its changes in turn, starting from the folder "start". */
static void kill_everywhere(const char *slices)
{
    int point = 1;
    for (; run("rm -rf lake; cp -a start lake; KILL_AT=%d LD_PRELOAD=${TRACEMILL%%/*}/kill-mock.so "
               "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 " SLICES " -j 1",
               point)
               .status == 128 + SIGKILL;
         point++) {
        if (run("ls lake/slice/*/* lake/trace/*.parquet").status == 0)
            expect_no_row_twice();
        run_ok(SLICES);
        expect_no_row_twice();
        cr_assert_str_eq(slices_in_lake(), slices, "killed at %d", point);
        expect_rows("got.db", "SELECT id, label FROM trace ORDER BY id",
                    query(CATALOG, "SELECT id, label FROM trace"));
        cr_assert_str_empty(run_ok("ls lake/.tracemill/drafts"));
    }
    cr_expect_gt(point, 10);
}

Test(export_safety, a_first_export_may_be_killed_anywhere)
{
    run_ok("mkdir start");
    kill_everywhere(AT_FIRST);
}

Test(export_safety, one_that_replaces_and_moves_rows_may_be_killed_anywhere)
{
    make_trace("in/old/d", 4);
    run_ok(BATCH " && " SLICES " && mv lake start && rm out/traces/a-* && " BATCH
                 " && tracemill tag out --where 'id IN (2, 3)' label=new");
    kill_everywhere("1|old|1\n2|new|2\n3|new|3\n4|old|4");
}

static void run_at_once(const char *first, const char *second, const char *third)
{
    run_ok("set -e; for options in '%s' '%s' '%s'; do " SLICES
           " $options & jobs=\"$jobs $!\"; done;"
           "for job in $jobs; do wait $job; done",
           first, second, third);
    load_from_lake("slice");
    load_from_lake("trace");
    expect_rows(
        "got.db",
        "SELECT count(DISTINCT trace_id), count(*), (SELECT count(*) FROM trace) FROM slice",
        "15|2406|15");
}

Test(export_safety, shards_and_exports_that_overlap_may_run_at_once)
{
    run_ok("'%s' 12 in && " BATCH, source_path("tests/batch/small-traces.sh"));
    cr_expect_null(strstr(run_ok(SLICES " --shard 1/3 && rm -r lake"), "15 exported"));
    run_at_once("--shard 0/3", "--shard 1/3", "--shard 2/3");
    run_ok(BATCH " --no-ftrace-raw");
    run_at_once("--shard 0/2", "--shard 1/2", "");
    run_ok("rm -r lake");
    run_at_once("", "", "");
}

Test(export_safety, a_lost_file_is_made_again_and_a_changed_one_is_not_trusted)
{
    run_ok(SLICES " && rm lake/slice/label=old/* && " SLICES);
    cr_expect_str_eq(slices_in_lake(), AT_FIRST);
    expect_contains(run("truncate -s 100 lake/slice/label=old/*; " SLICES).err,
                    "has changed; remove it");

    run_ok("rm lake/slice/label=old/* && " SLICES
           " && tracemill tag out --where 'id = 1' label=new");
    run_ok("printf xxxx | dd of=$(ls lake/slice/label=old/*) bs=1 seek=30 conv=notrunc");
    expect_contains(run(SLICES).err, "is corrupt");
    run_ok("rm lake/slice/label=old/* && " SLICES);
    cr_expect_str_eq(slices_in_lake(), "1|new|1\n2|old|2\n3|young|3");
}

Test(export_safety, a_lake_without_its_ledger_or_of_a_later_format_is_refused)
{
    run_ok(SLICES);
    const char *files = files_in_lake();
    query("lake/.tracemill/catalog.db", "UPDATE lake SET format = 2");
    expect_contains(run(SLICES).err, "upgrade tracemill");
    expect_contains(run("rm -r lake/.tracemill; " SLICES).err, "does not say what it holds");
    cr_expect_str_eq(files_in_lake(), files);
}

Test(export_safety, a_database_that_is_missing_or_corrupt_costs_only_itself)
{
    struct run result = run("rm out/traces/a-*; truncate -s 30000 out/traces/c-*; " SLICES);
    cr_expect_eq(result.status, 1);
    expect_contains(result.out, "1 exported, 0 relabelled, 0 up to date, 2 failed");
    cr_expect_str_eq(slices_in_lake(), "2|old|2");
}

Test(export_safety, a_full_disk_leaves_the_lake_sound)
{
    run_ok(SLICES " && tracemill tag out --where 'id = 1' label=new");
    struct run result = run("ulimit -f 1; " SLICES);
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "lake");
    cr_expect_str_eq(slices_in_lake(), AT_FIRST);
    run_ok(SLICES);
    cr_expect_str_eq(slices_in_lake(), "1|new|1\n2|old|2\n3|young|3");
}
