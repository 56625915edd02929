/* A failing machine: each fault must end with a clear message, the old output intact, no process
 * left over, and no litter after the next run. */
#include "core/fixtures.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void set_up(void)
{
    enter_test_folder();
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* Orphans become our children, so we see them end. */
    write_synthetic("t", (struct synthetic){SYNTHETIC_LINUX, 2 * MIB});
    write_file("out.db", BYTES("old"));
}

TestSuite(core_faults, .init = set_up, .timeout = 300);

static void expect_no_harm(void)
{
    while (wait(NULL) > 0)
        continue;
    cr_expect_str_eq(read_file("out.db").data, "old");
}

static void expect_failure(struct run result, const char *message)
{
    cr_expect_eq(result.status, 1, "%s", result.err);
    expect_contains(result.err, message);
    expect_no_harm();
    cr_expect_str_eq(folder_listing(), "out.db t");
}

Test(core_faults, a_file_size_limit)
{
    for (int jobs = 1; jobs <= 2; jobs++)
        for (int blocks = 1; blocks < 4000; blocks *= 7)
            expect_failure(run("ulimit -f %d; tracemill convert t -o out.db -j %d", blocks, jobs),
                           "File too large");
}

Test(core_faults, a_full_disk)
{
    if (run("unshare -rm mount -t tmpfs none .").status != 0)
        cr_skip_test("this user cannot mount a small disk");
    for (int kib = 64; kib <= 2048; kib *= 2) {
        struct run result = run("cd .. && mkdir -p small && unshare -rm sh -c 'mount -t tmpfs -o "
                                "size=%dk none small && echo old >small/out.db &&"
                                " { tracemill convert work/t -o small/out.db -j 2 --memory %s; "
                                "echo $?; ls -A small; cat small/out.db; }'",
                                kib, kib % 3 == 1 ? "1M" : "1G");
        expect_contains(result.err, "No space left on device");
        cr_expect_str_eq(result.out, "1\nout.db\nold\n");
    }
    expect_no_harm();
}

Test(core_faults, a_destination_that_cannot_be_written)
{
    expect_failure(run("tracemill convert t -o missing/out.db"),
                   "cannot write missing/out.db: No such file");
    expect_failure(run("tracemill convert t -o t/out.db"),
                   "cannot write t/out.db: Not a directory");
    expect_failure(run("tracemill convert t -o ."), "cannot write .: it is a folder");
    expect_failure(run("mkfifo ../fifo; tracemill convert t -o ../fifo"), "not a regular file");
    expect_failure(run("tracemill convert t -o out.db --scratch missing"),
                   "cannot write scratch data in missing");
}

Test(core_faults, output_equal_to_input)
{
    size_t size = read_file("t").size;
    expect_failure(run("tracemill convert t -o ./t"), "it is the input");
    expect_failure(run("ln -s work/t ../link; tracemill convert - -o ../link <t"),
                   "it is the input");
    cr_expect_eq(read_file("t").size, size);
}

Test(core_faults, allocation_failure_at_numbered_points)
{
    int failures = 0;
    for (int point = 1;; point += 1 + point / 3) {
        struct run result =
            run("TRACEMILL_FAIL_ALLOCATION=%d tracemill convert t -o out.db -j 2 --quiet", point);
        if (result.status == 0)
            break;
        expect_failure(result, "out of memory");
        failures++;
    }
    cr_expect_gt(failures, 8);
}

Test(core_faults, a_stale_journal_is_not_replayed_onto_the_new_database)
{
    run_ok("rm out.db && sqlite3 out.db 'PRAGMA journal_mode = WAL' 'CREATE TABLE stale (x)' "
           "'.system cp out.db-wal kept'"
           " && mv kept out.db-wal && echo junk >out.db-journal && tracemill convert t -o out.db");
    cr_expect_str_eq(folder_listing(), "out.db t");
    expect_rows("out.db",
                "SELECT count(*) FROM sqlite_master WHERE name = 'stale'; PRAGMA integrity_check",
                "0\nok");
}

static pid_t first_child(pid_t parent)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", parent, parent);
    return (pid_t)strtol(read_file(path).data, NULL, 10);
}

struct frozen {
    pid_t coordinator, worker;
};

/* Starts a conversion and stops its first worker at once, which holds up all the rest. */
static struct frozen freeze_conversion(void)
{
    write_synthetic("t", (struct synthetic){SYNTHETIC_LINUX, 24 * MIB});
    struct frozen frozen = {fork(), 0};
    if (frozen.coordinator == 0) {
        dup2(open("../log", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
        signal(SIGINT, SIG_DFL);
        if (nice(19) >= 0)
            execlp("tracemill", "tracemill", "convert", "t", "-o", "out.db", "-j", "2", NULL);
        _exit(127);
    }
    while (!(frozen.worker = first_child(frozen.coordinator)))
        usleep(200);
    kill(frozen.worker, SIGSTOP);
    return frozen;
}

static struct run outcome_of(struct frozen frozen)
{
    int status = 0;
    kill(frozen.worker, SIGCONT);
    waitpid(frozen.coordinator, &status, 0);
    return (struct run){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), "",
                        read_file("../log").data};
}

static const int signals[] = {SIGINT, SIGTERM, SIGKILL};

Test(core_faults, a_signal_to_the_coordinator)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct frozen frozen = freeze_conversion();
        kill(frozen.coordinator, signals[i]);
        struct run result = outcome_of(frozen);
        cr_expect_eq(result.status, 128 + signals[i]);
        expect_no_harm();
        if (signals[i] != SIGKILL) {
            expect_contains(result.err, "interrupted");
            cr_expect_str_eq(folder_listing(), "out.db t");
        }
    }
    run_ok("tracemill convert t -o out.db --no-sync");
    cr_expect_str_eq(folder_listing(), "out.db t");
}

Test(core_faults, a_signal_to_a_worker)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct frozen frozen = freeze_conversion();
        kill(frozen.worker, signals[i]);
        expect_failure(outcome_of(frozen), "t: a worker process was ended by signal");
    }
}

Test(core_faults, an_input_that_shrinks)
{
    struct frozen frozen = freeze_conversion();
    cr_assert(truncate("t", 100) == 0);
    expect_failure(outcome_of(frozen), "t: the file shrank");
}

Test(core_faults, a_second_conversion_to_the_same_place_is_refused)
{
    struct frozen frozen = freeze_conversion();
    expect_contains(run("tracemill convert t -o out.db").err, "another tracemill is writing it");
    cr_expect_eq(outcome_of(frozen).status, 0);
    cr_expect_str_eq(folder_listing(), "out.db t");
}

/* The limit on data counts private memory and whole thread stacks, and not mapped files. */
Test(core_faults, a_large_trace_converts_under_a_hard_cap_on_memory)
{
    if (run("ulimit -d 96000; tracemill --version").status != 0)
        cr_skip_test("a sanitized program cannot start under the cap");
    write_synthetic("t", (struct synthetic){SYNTHETIC_STRINGS, 160 * MIB, .reversed = true});
    expect_failure(run("ulimit -d 96000; tracemill convert t -o out.db -j 1 --memory 4G"),
                   "out of memory");
    run_ok("ulimit -d 96000; cat t | tracemill convert - -o out.db -j 2 --memory 24M --no-sync "
           "--strict");
    cr_expect_gt(query_number("out.db", "SELECT count(DISTINCT name) FROM slice"), 500000);
}
