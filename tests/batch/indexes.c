#include "core/fixtures.h"
#include "support/support.h"

TestSuite(batch_indexes, .init = enter_test_folder);

static void expect_searches(const char *database)
{
    static const char *const queries[] = {
        "SELECT (SELECT sum(dur) FROM slice WHERE parent_id = s.id) FROM slice s WHERE id = 1",
        "SELECT * FROM slice WHERE track_id = 1 AND ts > 5",
        "SELECT * FROM slice WHERE name = 'x'",
        "SELECT * FROM slices WHERE ts BETWEEN 1 AND 2",
        "SELECT * FROM slice a LEFT JOIN slice b ON b.name = a.name WHERE a.id = 1",
        "SELECT * FROM thread t JOIN sched s USING (utid) WHERE t.id = 1",
        "SELECT * FROM sched_slice WHERE ts BETWEEN 1 AND 2",
        "SELECT * FROM thread_state WHERE utid = 1 AND ts BETWEEN 1 AND 2",
        "SELECT * FROM counter WHERE track_id = 1 AND ts <= 5 ORDER BY ts DESC LIMIT 1",
        "SELECT * FROM ftrace_event WHERE name = 'x'",
        "SELECT * FROM ftrace_event WHERE ts BETWEEN 1 AND 2",
        "SELECT * FROM slice s JOIN flow ON slice_out = s.id WHERE s.id = 1",
        "SELECT * FROM thread WHERE upid = 1",
        "SELECT * FROM thread_track WHERE utid = 1",
    };
    /* With what ANALYZE knows, SQLite would rightly scan such small tables. */
    run_ok("cp %s unanalyzed.db", database);
    query("unanalyzed.db", "DELETE FROM sqlite_stat1");
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        const char *plan = query("unanalyzed.db", "EXPLAIN QUERY PLAN %s", queries[i]);
        const bool is_searched = strstr(plan, "INDEX _index_") && !strstr(plan, "SCAN");
        cr_expect(is_searched || strstr(plan, "SCAN _nothing"), "%s\n%s", queries[i], plan);
    }
}

static void expect_same_rows(const char *before, const char *after)
{
    static const char *const views[] = {"slice",    "sched", "thread_state", "ftrace_event",
                                        "counters", "flow",  "thread_slice"};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        cr_expect_str_eq(query(after, "SELECT * FROM %s ORDER BY id", views[i]),
                         query(before, "SELECT * FROM %s ORDER BY id", views[i]));
        cr_expect_str_eq(
            run_ok("tracemill query %s 'SELECT * FROM %s ORDER BY id'", after, views[i]),
            run_ok("tracemill query %s 'SELECT * FROM %s ORDER BY id'", before, views[i]));
    }
    expect_rows(after, "PRAGMA integrity_check; PRAGMA user_version", "ok\n1");
}

Test(batch_indexes, convert_adds_them)
{
    write_synthetic("trace", (struct synthetic){SYNTHETIC_LINUX, 60 * KIB});
    run_ok("tracemill convert trace -o plain.db --no-sync && "
           "tracemill convert trace -o t.db --no-sync --index");
    expect_searches("t.db");
    expect_same_rows("plain.db", "t.db");
}

Test(batch_indexes, so_do_the_tables_of_modules_that_convert_stores)
{
    write_synthetic("trace", (struct synthetic){SYNTHETIC_LINUX, 60 * KIB});
    expect_contains(
        run("tracemill convert trace -o t.db --no-sync --index --module sched.time_in_state").err,
        "Added modules and indexes in");
    expect_rows("t.db",
                "SELECT count(*) FROM sqlite_master WHERE name = "
                "'_index_sched_time_in_state_for_thread_utid'",
                "1");
    expect_searches("t.db");
}

Test(batch_indexes, format_1_gets_them_once)
{
    run_ok("gzip -d <'%s' >old.db && cp old.db t.db && chmod 640 t.db",
           source_path("tests/sql/first-release.db.gz"));
    query("t.db", "PRAGMA journal_mode = WAL; CREATE TABLE mine AS SELECT 7");
    cr_expect_str_eq(run_ok("tracemill index t.db"), "1 indexed, 0 indexed already, 0 failed\n");
    cr_expect_str_eq(run_ok("cp t.db once.db && tracemill index t.db && cmp t.db once.db"),
                     "0 indexed, 1 indexed already, 0 failed\n");
    cr_expect_str_eq(run_ok("stat -c %%a t.db"), "640\n");
    expect_rows("t.db", "SELECT * FROM mine", "7");
    expect_searches("t.db");
    expect_same_rows("old.db", "t.db");
}

Test(batch_indexes, a_failure_leaves_the_file_as_it_was)
{
    run_ok("gzip -d <'%s' >old.db && cp old.db t.db", source_path("tests/sql/first-release.db.gz"));
    struct run full = run("ulimit -f $(($(stat -c %%s t.db) / 512 + 8)); tracemill index t.db");
    cr_expect_eq(full.status, 1);
    expect_contains(full.err, "t.db: ");
    run_ok("cmp old.db t.db");
    cr_expect(!strstr(folder_listing(), "draft"));
    expect_contains(run("echo text >other && tracemill index other").err, "other: ");
}

Test(batch_indexes, a_folder_goes_on_past_a_bad_database_and_keeps_its_sizes_true)
{
    run_ok("mkdir in");
    write_synthetic("in/a", (struct synthetic){SYNTHETIC_LINUX, 30 * KIB});
    write_synthetic("in/b", (struct synthetic){SYNTHETIC_CHROME, 30 * KIB});
    write_synthetic("in/c", (struct synthetic){SYNTHETIC_JSON, 30 * KIB});
    run_ok("tracemill batch in -o out --no-sync && echo text >$(echo out/traces/b-*)");
    struct run first = run("tracemill index out -j 2 --no-sync");
    cr_expect_eq(first.status, 1);
    cr_expect_str_eq(first.out, "2 indexed, 0 indexed already, 1 failed\n");
    expect_contains(first.err, "out/traces/b-");
    cr_expect_str_eq(run_ok("stat -c %%s out/traces/* | head -c -1"),
                     query("out/catalog.db", "SELECT database_bytes FROM trace ORDER BY path"));
    cr_expect_str_eq(run("tracemill index out").out, "0 indexed, 2 indexed already, 1 failed\n");
}
