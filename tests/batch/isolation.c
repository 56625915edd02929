#include "batch/fixtures.h"

#include <signal.h>
#include <unistd.h>

static int lease;

/* Being the largest, in/stuck is the first to start. */
static void make_inputs(void)
{
    enter_test_folder();
    make_trace("in/stuck", 5);
    make_trace("in/a", 1);
    make_trace("in/b", 1);
    lease = block_file("in/stuck");
}

TestSuite(batch_isolation, .init = make_inputs);

#define RESULTS "SELECT " NAME ", status, error FROM trace ORDER BY id"

Test(batch_isolation, a_hang_fails_one_trace_after_a_retry)
{
    cr_expect_eq(wait_for_exit(start_tracemill("batch in/stuck -o out --timeout 0.2")), 1);
    cr_expect_str_eq(run_ok("grep -o 'retry \\|failed ' log"), "retry \nfailed \n");
    expect_rows(CATALOG, RESULTS, "stuck|failed|timed out after 200 ms");
    cr_expect_not(has_descendants());
    expect_tidy("out");
}

Test(batch_isolation, one_crash_is_retried_alone_after_the_others)
{
    pid_t batch = start_tracemill("batch in -o out -j1");
    kill(wait_for_worker(batch, 0), SIGKILL);
    wait_until("grep retry log");
    close(lease);
    cr_expect_eq(wait_for_exit(batch), 0);
    cr_expect_str_eq(run_ok("sed -n 's,.*] ok.*/,,p' log"), "a\nb\nstuck\n");
    cr_expect_not(has_descendants());
}

Test(batch_isolation, two_crashes_fail_only_that_trace)
{
    pid_t batch = start_tracemill("batch in -o out -j1");
    pid_t first = wait_for_worker(batch, 0);
    kill(first, SIGKILL);
    /* The commit that shows the other two comes after the retry has begun. */
    wait_until("tracemill query out/catalog.db 'SELECT count(*) FROM trace' | grep -w 2");
    kill(wait_for_worker(batch, first), SIGKILL);
    cr_expect_eq(wait_for_exit(batch), 1);
    expect_rows(
        CATALOG, RESULTS,
        "a|ok|NULL\nb|ok|NULL\nstuck|failed|a worker process was ended by signal 9 (Killed)");
    expect_tidy("out");
}

Test(batch_isolation, an_interrupt_keeps_what_is_done_and_leaves_nothing_else)
{
    pid_t batch = start_tracemill("batch in -o out -j2");
    wait_until("test $(grep -c ' ok ' log) = 2");
    kill(batch, SIGTERM);
    cr_expect_eq(wait_for_exit(batch), 128 + SIGTERM);
    cr_expect_not(has_descendants());
    expect_contains(read_file("log").data, "interrupted");
    expect_rows(CATALOG, RESULTS, "a|ok|NULL\nb|ok|NULL");
    expect_tidy("out");
}

Test(batch_isolation, running_out_of_room_fails_only_that_trace)
{
    close(lease);
    run_ok("tracemill batch in/a -o probe");
    make_trace("in/stuck", 30000);
    /* A limit on file size, in blocks, that a small trace's database just meets. */
    struct run batch = run("ulimit -f $(($(cat probe/traces/* | wc -c) / 512 + 64)) && "
                           "tracemill batch in -o out");
    cr_expect_eq(batch.status, 1);
    expect_contains(batch.err, "retry");
    expect_rows(CATALOG, "SELECT status, error LIKE '%too large%' FROM trace ORDER BY id",
                "ok|NULL\nok|NULL\nfailed|1");
    expect_tidy("out");
}

Test(batch_isolation, no_memory_at_any_point_is_reported_and_mended_by_a_rerun)
{
    bool has_failed_one_trace = false;
    for (int point = 1;; point += 1 + point / 8) {
        struct run batch = run("rm -rf out; TRACEMILL_FAIL_ALLOCATION=%d "
                               "tracemill batch in/a -o out --no-sync",
                               point);
        if (batch.status == 0)
            break;
        cr_assert_eq(batch.status, 1, "%s", batch.err);
        expect_contains(batch.err, "out of memory");
        has_failed_one_trace |= strstr(batch.err, "in/a: out of memory") != NULL;
        run_ok("tracemill batch in/a -o out --no-sync");
        expect_rows(CATALOG, RESULTS, "a|ok|NULL");
        expect_tidy("out");
    }
    cr_expect(has_failed_one_trace);
}
