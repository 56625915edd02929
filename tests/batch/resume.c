#include "batch/fixtures.h"

#include <signal.h>
#include <unistd.h>

TestSuite(batch_resume, .init = enter_test_folder);

/* The names of the traces that a run converts. */
#define CONVERTED "tracemill batch in -o out 2>&1 >/dev/null | sed 's,.*/in/,,; s/:.*//' | sort"

Test(batch_resume, only_what_needs_it_is_converted_again)
{
    make_trace("in/same", 1);
    run_ok(
        "cd in && for name in touched changed deleted older; do cp same $name; done && : >empty");
    run("tracemill batch in -o out");
    make_trace("in/changed", 2);
    make_trace("in/new", 1);
    run_ok("touch -d @1 in/touched && rm out/traces/deleted-*");
    query(CATALOG, "UPDATE trace SET converter_version = '0.0.9' WHERE source LIKE '%%/older';"
                   "CREATE TABLE derived AS SELECT id AS trace_id FROM trace WHERE path NOT NULL");
    cr_expect_str_eq(run_ok(CONVERTED), "changed\ndeleted\nempty\nnew\nolder\n");
    cr_expect_str_eq(run_ok(CONVERTED), "empty\n");
    expect_rows(CATALOG, "SELECT id, " NAME ", superseded, id IN derived FROM trace ORDER BY id",
                "1|changed|1|1\n2|deleted|0|0\n3|empty|0|0\n4|older|0|0\n5|same|0|1\n"
                "6|touched|0|1\n7|changed|0|0\n8|new|0|0");
    expect_tidy("out");
}

#define RAW_EVENT                                                                                  \
    "packet { ftrace_events { cpu: 0 event { timestamp: 5 pid: 8 sched_process_exit { pid: 8 } } " \
    "} }"
#define COUNT_RAW "sqlite3 out/traces/t-* 'SELECT count(*) FROM ftrace_event'"

Test(batch_resume, the_other_choice_of_raw_rows_converts_again)
{
    static const struct {
        const char *option, *summary, *rows;
    } runs[] = {
        {"--no-ftrace-raw", "skipped in", "0\n"},
        {"--no-ftrace-raw", "(1 up to date)", "0\n"},
        {"", "skipped in", "1\n"},
        {"", "(1 up to date)", "1\n"},
        {"--no-ftrace-raw", "skipped in", "0\n"},
    };
    make_trace_with("in/t", 1, RAW_EVENT);
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        expect_contains(run_ok("tracemill batch in -o part --no-sync %s", runs[i].option),
                        runs[i].summary);
        run_ok("tracemill merge part -o out");
        cr_expect_str_eq(run_ok(COUNT_RAW), runs[i].rows);
        cr_expect_eq(!strstr(run_ok("tracemill info out"), "1 (converted with --no-ftrace-raw)"),
                     !*runs[i].option);
    }
}

Test(batch_resume, a_kill_leaves_no_database_without_raw_rows_that_passes_for_full)
{
    make_trace_with("in/t", 1, RAW_EVENT);
    make_trace("in/held", 1);
    run_ok("tracemill batch in -o out --no-sync");
    int lease = block_file("in/held");
    pid_t batch = start_tracemill("batch in -o out --no-sync -j2 --no-ftrace-raw");
    wait_until(COUNT_RAW " | grep -x 0");
    kill(batch, SIGKILL);
    wait_for_exit(batch);
    close(lease);
    cr_expect_not(has_descendants());
    run_ok("tracemill batch in -o out --no-sync");
    cr_expect_str_eq(run_ok(COUNT_RAW), "1\n");
}

Test(batch_resume, an_unchanged_file_is_not_even_opened_from_any_folder)
{
    make_trace("in/a", 1);
    run_ok("tracemill batch in -o out");
    block_file("in/a");
    expect_contains(run_ok("cd in && tracemill batch . -o ../out --timeout 1"), "(1 up to date)");
}

Test(batch_resume, content_that_changes_behind_the_same_size_and_time_is_a_new_run)
{
    make_trace_with("first", 1, "packet { timestamp: 1 }");
    make_trace_with("second", 1, "packet { timestamp: 2 }");
    run_ok("mkdir in && touch -d @1600000000 first second && for from in first second first; do "
           "cp -p $from in/t && tracemill batch in -o out || exit; done");
    expect_rows(CATALOG, "SELECT id, status, superseded FROM trace", "1|ok|0\n2|ok|1");
    expect_tidy("out");
}

Test(batch_resume, a_file_that_was_absent_leaves_no_failure_behind)
{
    make_trace("in/a", 1);
    cr_expect_eq(run("tracemill batch in/b -o out --tag label=x").status, 1);
    run_ok("cp in/a in/b && tracemill batch in/b -o out");
    expect_rows(CATALOG, "SELECT status, (SELECT count(*) FROM tag) FROM trace", "ok|0");
    run_ok("mv in away; tracemill batch \"$PWD/in/b\" -o out; mv away in; tracemill batch in/b -o "
           "out");
    expect_rows(CATALOG, "SELECT status FROM trace", "ok");
}

#define EVERYTHING                                                                          \
    "SELECT id, source, path, status, error, content_hash, label, recorded_at, superseded," \
    "  (SELECT group_concat(value) FROM tag WHERE trace_id = id) FROM trace ORDER BY id"
#define ARGUMENTS "batch in --no-sync -j2 --path-pattern 'in/{label}' -o "

static void make_mixed_inputs(void)
{
    make_trace("in/large", 3000);
    make_trace("in/small", 1);
    run_ok("cd in && for i in 1 2 3 4 5 6; do cp small small$i; done && tar -czf ../a.tgz * && "
           "mv ../a.tgz . && cd .. && tracemill " ARGUMENTS "clean");
}

Test(batch_resume, a_kill_at_any_moment_ends_in_the_same_catalog)
{
    make_mixed_inputs();
    uint64_t seed = 4;
    for (int round = 0; round < 6; round++) {
        run_ok("rm -rf out");
        pid_t batch = start_tracemill(ARGUMENTS "out");
        usleep((useconds_t)(random_next(&seed) % (4000U << round)));
        kill(batch, SIGKILL);
        wait_for_exit(batch);
        cr_expect_not(has_descendants());
        run_ok("tracemill " ARGUMENTS "out");
        expect_rows(CATALOG, EVERYTHING, query("clean/catalog.db", EVERYTHING));
        expect_tidy("out");
    }
}

Test(batch_resume, a_kill_keeps_what_was_committed_and_its_litter_is_swept)
{
    make_mixed_inputs();
    int lease = block_file("in/large");
    pid_t batch = start_tracemill(ARGUMENTS "out");
    wait_until("tracemill query out/catalog.db 'SELECT count(*) FROM trace' | grep -w 15");
    kill(batch, SIGKILL);
    wait_for_exit(batch);
    cr_expect_not(has_descendants());
    close(lease);
    run_ok("cd out && touch .scratch/member-1 traces/.t.db.tracemill-draft traces/notes.db "
           "traces/gone-0123456789abcdef.db");
    expect_contains(run_ok("tracemill " ARGUMENTS "out"), "(15 up to date)");
    expect_rows(CATALOG, EVERYTHING, query("clean/catalog.db", EVERYTHING));
    run_ok("rm out/traces/notes.db"); /* Not ours, so it was left alone. */
    expect_tidy("out");
}

Test(batch_resume, a_second_writer_is_refused_and_readers_are_not)
{
    make_trace("in/a", 1);
    int lease = block_file("in/a");
    pid_t batch = start_tracemill("batch in -o out");
    wait_for_worker(batch, 0);
    static const char *const writers[] = {"batch in -o out", "prune out --older-than 0",
                                          "merge out -o joined"};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        struct run second = run("tracemill %s", writers[i]);
        cr_expect_eq(second.status, 1);
        expect_contains(second.err, "out is in use");
    }
    run_ok("tracemill info out");
    close(lease);
    cr_expect_eq(wait_for_exit(batch), 0);
    expect_tidy("out");
}
