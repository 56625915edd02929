#include "batch/fixtures.h"
#include "parquet/fixtures.h"

static void make_files(void)
{
    enter_test_folder();
    make_trace("in/a", 1);
    make_trace("in/b", 2);
}

TestSuite(parquet_result, .init = make_files);

#define TO_FILE " --format parquet -o r.parquet"

Test(parquet_result, comes_from_a_trace_or_its_database)
{
    run_ok("tracemill convert in/b -o b.db");
    for (const char *const *target = (const char *[]){"in/b", "b.db", NULL}; *target; target++) {
        cr_expect_str_eq(
            run_ok("tracemill query %s 'SELECT ts, name, dur / 2.0 AS name FROM slice'" TO_FILE,
                   *target),
            "");
        cr_expect_str_eq(parquet_columns("r.parquet"), "ts BIGINT, name VARCHAR, name_2 DOUBLE");
        cr_expect_str_eq(parquet_rows("r.parquet"), "1000|step|0.5\n2000|step|1.0");
    }
    run_ok("tracemill query b.db 'SELECT 7 AS n' --format parquet -o - | cat >piped");
    cr_expect_str_eq(parquet_rows("piped"), "7");
}

Test(parquet_result, comes_from_an_archive_with_or_without_then)
{
    run_ok("tracemill batch in -o out --no-sync && tracemill query out 'SELECT dur FROM "
           "slice'" TO_FILE);
    cr_expect_str_eq(parquet_columns("r.parquet"), "trace_id BIGINT, source VARCHAR, dur BIGINT");
    parquet_load("got.db", "r", "r.parquet");
    expect_rows("got.db", "SELECT trace_id, " NAME ", dur FROM r", "1|a|1\n2|b|1\n2|b|2");
    run_ok("tracemill query out 'SELECT dur FROM slice' --then 'SELECT sum(dur) s FROM "
           "result'" TO_FILE);
    cr_expect_str_eq(parquet_rows("r.parquet"), "4");

    struct run result =
        run("rm out/traces/a-*; tracemill query out 'SELECT dur FROM slice'" TO_FILE);
    cr_expect_eq(result.status, 1);
    parquet_load("got.db", "r", "r.parquet");
    expect_rows("got.db", "SELECT trace_id, dur FROM r", "2|1\n2|2");
}

Test(parquet_result, types_lose_no_value_however_late_it_comes)
{
    struct run result =
        run("tracemill query in/a \"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL "
            "SELECT i + 1 FROM n WHERE i < 140000) SELECT i,"
            "iif(i < 140000, i, 0.5) AS r, iif(i < 140000, i, 'x') AS t,"
            "iif(i > 1, 0.5, 9007199254740993) AS wide, x'ff00' AS b FROM n\"" TO_FILE);
    cr_expect_eq(result.status, 0);
    cr_expect_str_eq(
        result.err,
        "tracemill: column t has values of several types, so it is written as text\n"
        "tracemill: column wide has values of several types, so it is written as text\n");
    cr_expect_str_eq(parquet_columns("r.parquet"),
                     "i BIGINT, r DOUBLE, t VARCHAR, wide VARCHAR, b BLOB");
    parquet_load("got.db", "r", "r.parquet");
    expect_rows("got.db", "SELECT rowid, r, t, wide, hex(b) FROM r WHERE i IN (1, 140000)",
                "1|1.0|1|9007199254740993|FF00\n140000|0.5|x|0.5|FF00");
}

Test(parquet_result, columns_without_values_keep_their_declared_types)
{
    run_ok("tracemill query in/a 'SELECT ts, value, NULL AS n FROM counter'" TO_FILE);
    cr_expect_str_eq(parquet_columns("r.parquet"), "ts BIGINT, value DOUBLE, n VARCHAR");
    cr_expect_str_eq(parquet_rows("r.parquet"), "");
}

Test(parquet_result, bytes_that_are_not_utf8_are_replaced_aloud)
{
    expect_contains(run("tracemill query in/a \"SELECT CAST(x'61ff' AS TEXT) t\"" TO_FILE).err,
                    "not UTF-8");
    cr_expect_str_eq(parquet_rows("r.parquet"), "a\uFFFD");
}

Test(parquet_result, a_failure_or_a_slip_destroys_nothing)
{
    run_ok("tracemill query in/a 'SELECT 1 AS n'" TO_FILE);
    cr_expect_eq(
        run("tracemill query in/b 'SELECT abs(-9223372036854775806 - dur) FROM slice'" TO_FILE)
            .status,
        1);
    expect_contains(run("tracemill query in/b 'CREATE TABLE t (a)'" TO_FILE).err, "no columns");
    cr_expect_str_eq(parquet_rows("r.parquet"), "1");
    cr_expect_str_eq(run_ok("ls r.*"), "r.parquet\n");
    expect_contains(run("tracemill query in/a 'SELECT 1' --format parquet -o in/a").err,
                    "is not a Parquet file");
    cr_expect_eq(run("tracemill query in/a 'SELECT 1' --format parquet").status, 2);
}

Test(parquet_result, a_batch_skips_one_that_lies_among_its_traces)
{
    make_trace("runs/a", 1);
    run_ok("tracemill query runs/a 'SELECT 1' --format parquet -o runs/result");
    expect_contains(run_ok("tracemill batch runs -o archive --no-sync"), "0 failed, 1 skipped");
}
