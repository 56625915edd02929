/* What a batch does with the rows of a release that read less. */
#include "batch/fixtures.h"
#include "generated/wire/packet.h"

TestSuite(batch_revisions, .init = enter_test_folder);

/* The names of the traces that a run tells of. */
#define TOLD "tracemill batch in -o out 2>&1 >/dev/null | sed 's,.*/in/,,; s/:.*//' | sort"

static void make_unread(const char *name, const char *status)
{
    run_ok("rm out/traces/%s-*", name);
    query(CATALOG,
          "UPDATE trace SET status = '%s', path = NULL, error = 'not a trace' WHERE source LIKE "
          "'%%/%s'",
          status, name);
}

static void leave_out(const char *name, const char *counter, int index)
{
    run_ok("sqlite3 out/traces/%s-* \"INSERT INTO stats (name, idx, value) VALUES ('%s', %d, 1)\"",
           name, counter, index);
}

Test(batch_revisions, only_what_was_unread_or_incomplete_is_converted_again_and_only_once)
{
    make_trace("in/good", 1);
    run_ok("cd in && for name in skipped failed guest known unknown member sound; do cp good $name;"
           "done && tar --remove-files -cf a.tar member sound && echo text >notes && cd .. && "
           "tracemill batch in -o out");
    make_unread("skipped", "skipped");
    make_unread("member", "skipped");
    make_unread("failed", "failed");
    leave_out("guest", "tracemill_other_machine_packets", 7);
    leave_out("known", "tracemill_packets_not_imported", TracePacket_process_tree);
    leave_out("unknown", "tracemill_packets_not_imported", 899);
    query(CATALOG, "DROP TABLE _revision");
    expect_contains(run_ok("tracemill info out"), "4 (skipped or failed under an earlier release");
    cr_expect_str_eq(run_ok(TOLD), "a.tar/member\nfailed\nguest\nknown\nnotes\nskipped\n");
    expect_rows(CATALOG, "SELECT " NAME " FROM trace WHERE status != 'ok'", "notes");
    cr_expect_null(strstr(run_ok("tracemill info out"), "earlier release"));
    block_file("in/a.tar");
    block_file("in/notes");
    expect_contains(run_ok("tracemill batch in -o out --timeout 1"), "(9 up to date)");
    expect_tidy("out");
}

Test(batch_revisions, content_that_is_no_trace_fails_again_without_being_read)
{
    make_trace("in/t", 1);
    run("cd in && printf '\\377\\376\\1' >noise && ln -s t link && "
        "tar --remove-files -cf a.tar link noise t && tracemill batch . -o ../out");
    block_file("in/a.tar");
    struct run again = run("tracemill batch in -o out --timeout 1");
    cr_expect_eq(again.status, 1);
    expect_contains(again.out, "1 ok, 0 damaged, 1 failed, 1 skipped (2 up to date)");
    expect_contains(again.err, "a.tar/noise: not a trace");
}

Test(batch_revisions, a_merge_takes_what_a_part_has_read_since_and_never_goes_back)
{
    make_trace("in/log", 1);
    make_trace("in/guest", 2);
    run_ok("tracemill batch in -o new && cp -r new out");
    make_unread("log", "skipped");
    query(CATALOG, "DROP TABLE _revision; UPDATE trace SET row_count = 1");
    run_ok("cp -r out old && tracemill merge new -o out && tracemill merge old -o out");
    expect_rows(CATALOG,
                "SELECT status, row_count > 1, id IN (SELECT trace_id FROM _revision) FROM trace",
                "ok|1|1\nok|1|1");
    expect_tidy("out");
}
