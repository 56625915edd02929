#include "batch/fixtures.h"
#include "core/fixtures.h"

#include <signal.h>

/* Each member takes one header and one block, and the tar ends with two blocks of zeros. */
enum { BLOCK = 512, MEMBERS = 4 };

static void set_up(void)
{
    enter_test_folder();
    for (int i = 0; i < MEMBERS; i++)
        make_trace((char[]){'i', 'n', '/', (char)('a' + i), '\0'}, i + 1);
    run_ok("tar -b 1 --format ustar -cf t.tar -C in a b c d");
    cr_assert_eq(read_file("t.tar").size, (size_t)(2 * MEMBERS + 2) * BLOCK);
}

TestSuite(batch_streams, .init = set_up, .timeout = 300);

#define BATCH "tracemill batch - -o out --no-sync --source-name s3://lab/t.tar"
#define ROWS "SELECT source, status, superseded FROM trace ORDER BY source"
#define ALL_OK \
    "s3://lab/t.tar/a|ok|0\ns3://lab/t.tar/b|ok|0\ns3://lab/t.tar/c|ok|0\ns3://lab/t.tar/d|ok|0"

Test(batch_streams, a_tar_under_any_compression_is_the_same_source)
{
    static const char *const packers[] = {"gzip", "zstd", "xz", "bzip2", "xz -F lzma", "cat"};
    run_ok("cat t.tar | " BATCH " --path-pattern '{label}.tar/{story}'");
    const char *first = query(CATALOG, "SELECT * FROM trace");
    for (size_t i = 0; i < COUNT_OF(packers); i++)
        expect_contains(run_ok("%s <t.tar | " BATCH, packers[i]), "(4 up to date)");
    expect_contains(run_ok(BATCH " <t.tar"), "(4 up to date)");
    expect_rows(CATALOG, "SELECT * FROM trace", first);
    expect_rows(CATALOG, "SELECT file, member, label, story FROM trace WHERE id = 2",
                "s3://lab/t.tar|b|t|b");
    expect_tidy("out");
}

Test(batch_streams, it_may_come_a_few_bytes_at_a_time_beside_other_inputs)
{
    run_ok("(gzip <t.tar; head -c 70000 /dev/zero) | dd bs=7 status=none | "
           "tracemill batch in/a - -o out --no-sync -j 1");
    expect_rows(CATALOG, "SELECT source FROM trace WHERE member NOT NULL AND status = 'ok'",
                "stdin/a\nstdin/b\nstdin/c\nstdin/d");
}

Test(batch_streams, a_file_loses_nothing_behind_an_end_mark_either)
{
    run_ok("tar -cf 1.tar -C in a b && tar -cf 2.tar -C in c d && cat 1.tar 2.tar >both.tar");
    expect_contains(run_ok("tracemill batch both.tar -o out --no-sync"),
                    "4 ok, 0 damaged, 0 failed");
    run_ok("tracemill convert both.tar -o both.db");
    expect_rows("both.db", "SELECT count(*) FROM trace_file WHERE parent_id NOT NULL", "4");
    run_ok("yes | head -c 4096 | cat 1.tar - >more.tar");
    run_ok("! tracemill batch more.tar -o more --no-sync");
    expect_contains(query("more/catalog.db", "SELECT error FROM trace WHERE status = 'failed'"),
                    "members may be missing");
}

Test(batch_streams, tars_in_a_row_are_all_read)
{
    run_ok("tar -cf 1.tar -C in a b && tar -cf 2.tar -C in c d && cat 1.tar 2.tar | " BATCH);
    expect_rows(CATALOG, ROWS, ALL_OK);
    expect_contains(run_ok("(gzip <1.tar; gzip <2.tar) | " BATCH), "(4 up to date)");
}

static void expect_cut_and_finished(const char *sender, int whole_members)
{
    struct run cut = run("rm -rf out; %s | " BATCH, sender);
    cr_expect_eq(cut.status, 1, "%s", sender);
    expect_contains(cut.err, "failed  s3://lab/t.tar: the stream is cut off after ");
    cr_expect_eq(query_number(CATALOG, "SELECT count(*) FROM trace WHERE status = 'ok'"),
                 whole_members, "%s", sender);
    expect_rows(CATALOG, "SELECT source FROM trace WHERE status != 'ok'", "s3://lab/t.tar");
    expect_tidy("out");
    run_ok(BATCH " <t.tar");
    expect_rows(CATALOG, ROWS, ALL_OK);
    expect_tidy("out");
}

Test(batch_streams, a_cut_keeps_what_was_whole_and_a_rerun_finishes_it)
{
    expect_cut_and_finished("head -c 512 t.tar", 0);
    expect_cut_and_finished("head -c 1024 t.tar", 1); /* Between two members. */
    expect_cut_and_finished("head -c 1100 t.tar", 1); /* In a header. */
    expect_cut_and_finished("head -c 2570 t.tar", 2); /* In a trace. */
    expect_cut_and_finished("head -c 4096 t.tar", 4); /* Before the end mark. */
    expect_cut_and_finished("head -c 2048 t.tar | zstd", 2);
    expect_cut_and_finished("gzip <t.tar | head -c -3", 4);
    expect_cut_and_finished("(head -c 2048 t.tar | xz; tail -c +2049 t.tar | xz | head -c 30)", 2);
}

Test(batch_streams, a_wrong_checksum_casts_doubt_on_this_stream_alone)
{
    run_ok("tar -cf - -C in a | " BATCH);
    run_ok("(tar -cf - -C in b | gzip | head -c -8; printf 12345678) | " BATCH "; true");
    expect_rows(CATALOG, "SELECT member, status FROM trace WHERE member NOT NULL",
                "a|ok\nb|damaged");
    run_ok(BATCH " <t.tar");
    expect_rows(CATALOG, ROWS, ALL_OK);
}

Test(batch_streams, a_slow_sender_is_waited_for_and_members_are_converted_as_they_come)
{
    run_ok("(head -c 1536 t.tar; until ls out/traces/a-*.db >&2; do sleep 0.05; done; sleep 3.2; "
           "tail -c +1537 t.tar) | " BATCH " --timeout 3");
    expect_rows(CATALOG, ROWS, ALL_OK);
}

Test(batch_streams, a_reader_that_dies_is_not_started_again_in_the_middle)
{
    run_ok("mkfifo pipe");
    FILE *sender = fopen("pipe", "r+e");
    pid_t batch = start_tracemill("batch - -o out <pipe");
    kill(wait_for_worker(batch, 0), SIGKILL);
    cr_expect_eq(wait_for_exit(batch), 1);
    fclose(sender);
    expect_rows(CATALOG, "SELECT source, error FROM trace",
                "stdin|a worker process was ended by signal 9 (Killed)");
}

Test(batch_streams, what_is_no_tar_is_refused_with_the_reason)
{
    static const struct {
        const char *command, *message;
        int status;
    } cases[] = {
        {"true | " BATCH, "the stream is empty", 1},
        {BATCH " <in/a", "'tracemill convert -' reads a single trace", 1},
        {"printf 'PK\\3\\4' | " BATCH, "a zip cannot be read as a stream", 1},
        {BATCH " <in", "cannot read it: Is a directory", 1},
        {BATCH " @- <t.tar", "standard input can be read only once", 1},
        {"tracemill batch in -o out --source-name x", "--source-name takes a name for", 2},
        {"tracemill batch - -o out --source-name ''", "--source-name takes a name for", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run refused = run("%s", cases[i].command);
        cr_expect_eq(refused.status, cases[i].status, "%s", cases[i].command);
        expect_contains(refused.err, cases[i].message);
    }
}
