#include "batch/fixtures.h"

TestSuite(batch_inputs, .init = enter_test_folder);

#define STATUSES "SELECT " NAME ", status FROM trace ORDER BY id"

Test(batch_inputs, files_folders_and_lists_with_equal_names)
{
    make_trace("in/a/deep/t.pftrace", 1);
    make_trace("in/b/t.pftrace", 2);
    make_trace("in/c d/t.pftrace", 3);
    write_file("list", BYTES("\xef\xbb\xbfin/c d/t.pftrace\r\n\r\n# a note\r\n./in/b/t.pftrace"));
    expect_contains(run_ok("tracemill batch in/a in/b/t.pftrace @list -o out"), "3 ok, 0 damaged");
    expect_rows(CATALOG, STATUSES, "a/deep/t.pftrace|ok\nb/t.pftrace|ok\nc d/t.pftrace|ok");
    cr_expect_str_eq(run_ok("tracemill query out 'SELECT count(*) FROM slice' --format csv | "
                            "cut -d, -f1,3"),
                     "trace_id,count(*)\n1,1\n2,2\n3,3\n");
    expect_rows(CATALOG,
                "SELECT DISTINCT length(content_hash), source_bytes = trace_bytes, seconds > 0,"
                "  database_bytes > 0, row_count > 0, converter_version != '', error FROM trace",
                "32|1|1|1|1|1|NULL");
    expect_tidy("out");
}

Test(batch_inputs, the_output_and_link_loops_are_not_walked)
{
    make_trace("in/t.pftrace", 1);
    run_ok("ln -s . in/loop && mkfifo in/pipe && mkdir in/.git && echo x >in/.git/HEAD");
    run_ok("tracemill batch in -o in/out && tracemill batch in -o in/out --strict");
    expect_rows("in/out/catalog.db", STATUSES, "t.pftrace|ok");
    expect_contains(run("tracemill batch in -o in").err, "both an input and the output");
}

Test(batch_inputs, every_status_and_the_exit_code)
{
    make_trace("in/good.pftrace", 40);
    run_ok("cd in && head -c -3 good.pftrace >cut.pftrace && echo '# Nightly runs' >README.md && "
           "gzip -k README.md");
    write_file("in/shot.png", BYTES("\x89PNG\r\n\x1a\n\0\0\0\rIHDR"));
    run_ok("tracemill batch in -o out");
    cr_expect_eq(run("tracemill batch in -o out --strict").status, 1);

    run_ok("cd in && : >empty && head -c 5000 /dev/zero >zeros && echo Not Found >page.pftrace");
    write_file("in/junk", BYTES("\x07\xf3\x01\x9c\xff\x02\x81\x03"));
    struct run batch = run("tracemill batch in in/absent -o out");
    cr_expect_eq(batch.status, 1);
    expect_contains(batch.out, "1 ok, 1 damaged, 5 failed, 3 skipped (5 up to date)");
    expect_contains(batch.err, "in/absent: No such file");
    expect_rows(CATALOG,
                "SELECT " NAME ", status, path NOT NULL, error NOT NULL FROM trace ORDER BY source",
                "README.md|skipped|0|1\nREADME.md.gz|skipped|0|1\nabsent|failed|0|1\n"
                "cut.pftrace|damaged|1|1\nempty|failed|0|1\ngood.pftrace|ok|1|0\njunk|failed|0|1\n"
                "page.pftrace|failed|0|1\nshot.png|skipped|0|1\nzeros|failed|0|1");
    expect_contains(query(CATALOG, "SELECT error FROM trace WHERE status = 'damaged'"), "cut off");
    expect_tidy("out");
}

Test(batch_inputs, largest_first_in_plain_lines)
{
    make_trace("in/a", 1);
    make_trace("in/b", 30);
    make_trace("in/c\033[2J", 10);
    cr_expect_str_eq(run_ok("tracemill batch in -o out -j1 2>&1 >/dev/null | sed 's,.*/,,'"),
                     "b\nc\\x1b[2J\na\n");
}

Test(batch_inputs, one_bar_on_a_terminal)
{
    make_trace("in/a", 1);
    if (run("script -qec true /dev/null").status != 0)
        cr_skip_test("script(1) cannot make a terminal here");
    const char *screen = run_ok("script -qec 'tracemill batch in -o out' /dev/null");
    expect_contains(screen, "\r[   ");
    expect_contains(screen, "B/s  ? left");
    cr_expect_null(strstr(screen, "in/a"));
}

Test(batch_inputs, usage_errors_write_nothing)
{
    static const char *const mistakes[] = {
        "in",
        "-o out",
        "in -o out --tag label",
        "in -o out --tag a=1 --tag a=2",
        "in -o out --path-pattern '{label'",
        "in -o out --shard 2/2",
        "in -o out --shard 1",
        "in -o out --timeout 0",
        "in -o out --memory lots",
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        cr_expect_eq(run("tracemill batch %s", mistakes[i]).status, 2, "%s", mistakes[i]);
    expect_contains(run("tracemill batch @absent -o out").err, "cannot read the list absent");
    cr_expect_str_eq(run_ok("ls"), "");
}
