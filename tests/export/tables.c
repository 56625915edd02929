#include "base/vec.h"
#include "export/fixtures.h"
#include "export/label.h"
#include "support/synthetic.h"

TestSuite(export_tables, .init = enter_test_folder);

/* An empty table is checked only to be there and empty, which is quicker. */
static void expect_every_table(int trace_id, const char *database)
{
    struct bytes names =
        bytes_of(query(database, "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') "
                                 "AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite*'"));
    while (names.data) {
        const char *table = pool_copy(bytes_split(&names, '\n')).data;
        if (*query(database, "SELECT 1 FROM %s LIMIT 1", table)) {
            expect_same_rows(table, trace_id, database);
        } else {
            load_from_lake(table);
            cr_expect_str_empty(
                query("got.db", "SELECT 1 FROM %s WHERE trace_id = %d", table, trace_id));
        }
    }
}

#define ALL "--no-sync --tables '*,thread_slice,process_slice,thread_or_process_slice'"

Test(export_tables, every_table_has_its_rows_and_one_schema_across_releases)
{
    run_ok("tracemill convert '%s' -o new.db && gzip -d <'%s' >old.db",
           source_path("examples/demo.pftrace"), source_path("tests/sql/first-release.db.gz"));
    run_ok("tracemill export new.db -o lake " ALL " && tracemill export old.db -o lake " ALL);
    expect_every_table(1, "new.db");
    expect_every_table(2, "old.db");
    cr_expect_str_eq(parquet_columns("lake/flow/" LABEL_OF_NO_ROWS "empty.parquet"),
                     "trace_id BIGINT, id BIGINT, slice_out BIGINT, slice_in BIGINT, "
                     "trace_id_2 BIGINT, arg_set_id BIGINT");
    load_from_lake("trace");
    expect_rows("got.db", "SELECT trace_id, status, format, story, label FROM trace WHERE id = 1",
                "1|ok|proto|cold|demo");
}

Test(export_tables, an_archive_of_the_first_release_is_exported_and_left_as_it_is)
{
    run_ok("zstd -d <'%s' | tar x && cp archive/catalog.db before",
           source_path("tests/query/archive-v1.tar.zst"));
    run_ok("tracemill export archive -o lake --tables slice && cmp before archive/catalog.db");
    expect_same_rows("slice", 1,
                     query("before", "SELECT 'archive/' || path FROM trace WHERE id = 1"));
}

/* The catalog says that it is large, so that threads share it. */
Test(export_tables, a_large_trace_with_gaps_is_shared_among_threads)
{
    run_ok("mkdir -p in/x");
    FILE *out = fopen("in/x/t", "w");
    cr_assert(synthetic_write((struct synthetic){SYNTHETIC_LINUX, 1 << 20}, out));
    fclose(out);
    run_ok(BATCH " && mv out/traces/*.db t.db");
    query(CATALOG, "UPDATE trace SET row_count = 9000000, path = '../t.db'");
    query("t.db",
          "DELETE FROM _sched WHERE id %% 1500 = 7 OR id BETWEEN 2000 AND 4200;"
          "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 140000)"
          "REPLACE INTO _counter (id, ts, track_id, value) SELECT 4 * i, i, 0, i / 2.0 FROM n");
    run_ok(EXPORT " -j 3 --memory 200M --tables 'sched,counter,args,instant,thread,slice'");
    for (const char *const *table =
             (const char *[]){"sched", "counter", "args", "instant", "thread", "slice", NULL};
         *table; table++)
        expect_same_rows(*table, 1, "t.db");
    cr_expect_str_eq(run_ok("ls lake/sched/label=x | wc -l"), "1\n");
}

Test(export_tables, args_of_every_type_and_unusual_ones_are_as_their_view_has_them)
{
    static const char *const unusual[] = {
        "SELECT 1",
        "UPDATE _arg SET whole = NULL WHERE arg_set_id = 90001 AND position = 1",
        "UPDATE _arg SET whole = -9223372036854775808 WHERE arg_set_id = 90001 AND position = 0",
        "DELETE FROM _arg_text WHERE id = (5 << 32) + 3",
        "DELETE FROM _arg_key WHERE id = 5 << 32",
    };
    run_ok("tracemill convert '%s' -o sound.db", source_path("examples/demo.pftrace"));
    query("sound.db",
          "CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n "
          "  WHERE i < 2399) SELECT i FROM n;"
          "INSERT INTO _arg_key SELECT i << 32, 'a', 'a[' || i || ']' FROM n WHERE i IN (4, 5);"
          "INSERT INTO _arg_text SELECT (4 + i %% 2 << 32) + i / 2, 't' || i FROM n WHERE i < 10;"
          "INSERT INTO _arg SELECT 70001 + i / 1200 * 20000, i %% 1200, i %% 8,"
          "  iif(i & 6 = 4, i %% 5, (i %% 7 - 3) * 3074457345618258602), iif(i %% 8 = 6, i / 4.0, "
          "NULL)"
          "FROM n");
    for (size_t i = 0; i < COUNT_OF(unusual); i++) {
        run_ok("rm -rf lake; cp sound.db t.db");
        query("t.db", "%s", unusual[i]);
        run_ok("tracemill export t.db -o lake --no-sync --tables args");
        expect_same_rows("args", 1, "t.db");
    }
}

Test(export_tables, small_traces_share_a_file_until_it_is_large)
{
    run_ok("'%s' 24 in && " BATCH, source_path("tests/batch/small-traces.sh"));
    run_ok(EXPORT " -j 4 --tables slice");
    load_from_lake("slice");
    const char *counts =
        "SELECT count(DISTINCT parquet_file), count(DISTINCT trace_id), count(*) FROM slice";
    expect_rows("got.db", counts, "1|24|4800");
    query(CATALOG, "UPDATE trace SET row_count = 3000000");
    run_ok(EXPORT " -j 4 --tables slice");
    load_from_lake("slice");
    expect_rows("got.db", counts, "3|24|4800");
}

Test(export_tables, labels_are_escaped_as_readers_expect)
{
    static const char *const cases[][2] = {
        {NULL, "__HIVE_DEFAULT_PARTITION__"},
        {"__HIVE_DEFAULT_PARTITION__", "%5F_HIVE_DEFAULT_PARTITION__"},
        {"null", "%6Eull"},
        {"../a b=c%2F+*\n", "..%2Fa%20b%3Dc%252F%2B%2A%0A"},
        {"v1.2-rc_é", "v1.2-rc_é"},
    };
    bool is_exact = false;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer wanted = {0};
        buffer_printf(&wanted, "label=%s/", cases[i][1]);
        cr_expect_str_eq(label_folder(cases[i][0], &is_exact), wanted.items);
        cr_expect(is_exact);
    }
    cr_expect_str_neq(label_folder("a\xff", &is_exact), label_folder("a\xfe", &is_exact));
    cr_expect_not(is_exact);

    make_trace("in/x/a", 1);
    run_ok(BATCH " && tracemill tag out --where 1 label=$(printf '/%%.0s' $(seq 100))");
    expect_contains(run(EXPORT " --tables slice").err, "is too long or not UTF-8");
    expect_contains(slices_in_lake(), "%2F%2F-");
}

Test(export_tables, a_value_that_does_not_fit_fails_its_trace_and_no_other)
{
    make_trace("in/x/a", 1);
    make_trace("in/x/b", 2);
    make_trace("in/x/c", 3);
    run_ok(BATCH " && sqlite3 out/traces/b-* 'UPDATE _slice SET dur = 1.5 WHERE id = 1'");
    struct run result = run(EXPORT " --tables 'slice,process'");
    cr_expect_eq(result.status, 1);
    expect_contains(result.err,
                    "/b: table slice: its column dur is declared BIGINT, but holds the DOUBLE 1.5");
    expect_contains(result.out, "2 exported, 0 relabelled, 0 up to date, 1 failed");
    cr_expect_str_eq(slices_in_lake(), "1|x|1\n3|x|3");
    load_from_lake("process");
    load_from_lake("trace");
    expect_rows("got.db", "SELECT trace_id FROM process UNION SELECT id FROM trace", "1\n3");
    run_ok("sqlite3 out/traces/b-* 'UPDATE _slice SET dur = 1' && " EXPORT
           " --tables 'slice,process'");
    cr_expect_str_eq(slices_in_lake(), "1|x|1\n2|x|2\n3|x|3");
}

Test(export_tables, what_a_database_lacks_is_null_and_bad_bytes_are_replaced_aloud)
{
    make_trace("a", 1);
    run_ok("tracemill convert a -o a.db");
    query("a.db", "DROP VIEW thread; CREATE VIEW thread AS SELECT CAST(x'61ff' AS TEXT) AS name, "
                  "7.0 AS tid, 1 AS extra; DROP VIEW counter");
    expect_contains(run("tracemill export a.db -o lake --tables thread,counter").err, "not UTF-8");
    load_from_lake("thread");
    expect_rows("got.db", "SELECT trace_id, id, tid, name FROM thread", "1|NULL|7|a\uFFFD");
}

Test(export_tables, the_catalog_comes_along)
{
    make_trace("in/x/a", 1);
    run_ok("echo notes >in/x/z.txt && " BATCH " --tag run_index=first && tracemill metrics out");
    query(CATALOG, "INSERT INTO metric VALUES (1, 'mine', NULL, 0.5, 'ms')");
    run_ok(EXPORT " --tables slice");
    static const char *const checks[][2] = {
        {"trace",
         "SELECT id, source, path, status, seconds, label, file_stamp FROM trace ORDER BY 1"},
        {"tag", "SELECT trace_id, key, value FROM tag ORDER BY 1, 2"},
        {"metric", "SELECT trace_id, name, subject, value * 1.0, unit FROM metric ORDER BY 2, 3"}};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        load_from_lake(checks[i][0]);
        expect_rows("got.db", checks[i][1], query(CATALOG, "%s", checks[i][1]));
    }
    expect_rows("got.db", "SELECT count(*) > 1 FROM metric", "1");
}

#define MODULE_FILE "mine/spans.sql"
#define WITH_MODULE " --add-sql-package mine --module mine.spans"

Test(export_tables, named_tables_narrow_all_the_modules_of_a_glob)
{
    make_trace("in/x/a", 1);
    run_ok(BATCH
           " && mkdir mine && for name in a b c; do "
           "echo \"CREATE PERFETTO VIEW $name(n LONG) AS SELECT 1 AS n\" >mine/$name.sql; done");
    run_ok(EXPORT " --add-sql-package mine --module 'mine.*' --module mine.c --tables a");
    cr_expect_str_eq(run_ok("ls lake"), "a\nc\nmetric\ntag\ntrace\n");
}

Test(export_tables, a_module_is_exported_by_its_declared_types_and_again_when_it_changes)
{
    make_trace("in/x/a", 2);
    run_ok(BATCH " && mkdir mine");
    write_file(MODULE_FILE, BYTES("CREATE PERFETTO VIEW span(label STRING, ms DOUBLE) AS "
                                  "SELECT name AS label, dur AS ms FROM slice;"
                                  "CREATE PERFETTO TABLE other(n LONG) AS SELECT 1 AS n;"));
    run_ok(EXPORT WITH_MODULE " --tables span");
    cr_expect_str_eq(run_ok("ls lake"), "metric\nspan\ntag\ntrace\n");
    run_ok("sed -i 's/dur AS/2 * dur AS/' " MODULE_FILE " && " EXPORT WITH_MODULE
           " --tables slice");
    cr_expect_str_eq(run_ok("ls lake"), "metric\nother\nslice\nslices\nspan\ntag\ntrace\n");
    load_from_lake("span");
    expect_rows("got.db", "SELECT label_2, ms FROM span", "step|2.0\nstep|4.0");

    expect_contains(run("sed -i 's/DOUBLE/LONG/' " MODULE_FILE "; " EXPORT WITH_MODULE).err,
                    "lake/span has the column ms DOUBLE, which");
    run_ok("rm -r lake/span && " EXPORT WITH_MODULE " --tables slice");
    load_from_lake("span");
    expect_rows("got.db", "SELECT ms FROM span", "2\n4");

    write_file(MODULE_FILE, BYTES("CREATE PERFETTO VIEW span AS SELECT 1 AS n"));
    expect_contains(run(EXPORT WITH_MODULE).err, "must declare its columns");
    write_file(MODULE_FILE, BYTES("CREATE PERFETTO VIEW \"../up\"(n LONG) AS SELECT 1 AS n"));
    expect_contains(run(EXPORT WITH_MODULE).err, "letters, digits");
}

Test(export_tables, a_slip_is_explained_and_makes_no_lake)
{
    make_trace("in/x/a", 1);
    run_ok(BATCH);
    expect_contains(run(EXPORT " --tables slise").err, "did you mean slice?");
    expect_contains(run(EXPORT " --module no.such").err, "no.such");
    expect_contains(run(EXPORT " --where nonsense").err, "no such column");
    expect_contains(run("tracemill export in -o lake").err, "has no catalog.db");
    expect_contains(run("tracemill export in/x/a -o lake").err, "'batch' or 'convert'");
    cr_expect_eq(run("tracemill export out").status, 2);
    cr_expect_eq(run(EXPORT " --shard 2/2").status, 2);
    run_ok("test ! -e lake");
}
