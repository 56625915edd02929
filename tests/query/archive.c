#include "batch/fixtures.h"

/* Traces 1, 2 and 3 have that many slices. */
static void make_archive(void)
{
    enter_test_folder();
    make_trace("in/old/a", 1);
    make_trace("in/old/b", 2);
    make_trace("in/young/c", 3);
    run_ok(
        "echo notes >in/z.txt && tracemill batch in -o out --no-sync --path-pattern '{label}/*'");
}

TestSuite(query_archive, .init = make_archive);

#define QUERY "tracemill query out --format csv "
#define SHORTEN " | sed 's,/.*/in/,,'"

Test(query_archive, rows_say_which_trace_they_are_from)
{
    cr_expect_str_eq(run_ok(QUERY "'SELECT max(dur) AS source, trace_start() FROM slice'" SHORTEN),
                     "trace_id,source,source_2,trace_start()\n"
                     "1,old/a,1,1000\n2,old/b,2,1000\n3,young/c,3,1000\n");
}

Test(query_archive, where_picks_by_the_catalog)
{
    cr_expect_str_eq(run_ok(QUERY "'SELECT 0 AS n' --where \"label = 'young' -- why\"" SHORTEN),
                     "trace_id,source,n\n3,young/c,0\n");
    cr_expect_str_eq(
        run_ok(QUERY "'SELECT 0 AS n' --where 0 --then 'SELECT count(n) c FROM result'"), "c\n0\n");
    expect_contains(run(QUERY "'SELECT 1' --where nothing_here").err, "no such column");
}

Test(query_archive, then_aggregates_and_may_read_the_catalog)
{
    cr_expect_str_eq(run_ok(QUERY
                            "'SELECT dur FROM slice' --then 'SELECT label, percentile(dur, 50) "
                            "AS p FROM result JOIN trace ON id = trace_id GROUP BY label'"),
                     "label,p\nold,1.0\nyoung,2.0\n");
    expect_contains(run(QUERY "'SELECT 1' --then 'DELETE FROM trace'").err,
                    "--then:1:1: not authorized");
}

Test(query_archive, output_replaces_only_an_earlier_result)
{
    cr_expect_str_eq(run_ok(QUERY "'SELECT 1' -o r.db && " QUERY
                                  "\"SELECT dur, name, 0.5, x'00', NULL FROM slice\" -o r.db"),
                     "");
    expect_rows("r.db", "SELECT count(*), sum(dur), max(name), typeof(\"0.5\") FROM result",
                "6|10|step|real");
    cr_expect_eq(run(QUERY "'SELECT 1' -o r.db --then 'SELECT slip'").status, 1);
    expect_rows("r.db", "SELECT count(*) FROM result", "6");
    expect_contains(run(QUERY "'SELECT 1' -o " CATALOG).err, "is not replaced");
    cr_expect_str_eq(run_ok("ls -A"), "in\nout\nr.db\n");
}

Test(query_archive, a_bad_database_costs_only_its_rows)
{
    struct run result = run("echo junk >$(ls out/traces/a-*) && " QUERY
                            "'SELECT 1 FROM slice' --then 'SELECT count(*) AS n FROM result'");
    cr_expect_eq(result.status, 1);
    cr_expect_str_eq(result.out, "n\n5\n");
    expect_contains(result.err, "in/old/a: ");
    expect_contains(result.err, "failed on 1 of 3 traces");
}

Test(query_archive, a_first_database_that_lacks_a_table_costs_only_its_rows)
{
    struct run result = run("sqlite3 out/traces/a-* 'DROP TABLE trace_file' && " QUERY
                            "'SELECT 1 FROM trace_file' --then 'SELECT trace_id FROM result'");
    cr_expect_eq(result.status, 1);
    cr_expect_str_eq(result.out, "trace_id\n2\n3\n");
    expect_contains(result.err, "in/old/a: <query>:1:15: no such table: trace_file");
    cr_expect_str_eq(run(QUERY "'SELECT 1 FROM slip' 2>&1 | grep -c 'no such table'").out, "1\n");
}

Test(query_archive, large_answers_arrive_whole_and_in_order)
{
    /* More than workers may have waiting, so the later ones have to pause. */
    cr_expect_str_eq(run_ok(QUERY "-j3 'SELECT zeroblob(4000000 * dur) AS b FROM slice' --then "
                                  "'SELECT trace_id, length(b) / 4000000 AS n FROM result'"),
                     "trace_id,n\n1,1\n2,1\n2,2\n3,1\n3,2\n3,3\n");
}

Test(query_archive, there_is_no_limit_on_the_number_of_traces)
{
    query(CATALOG, "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2100) "
                   "INSERT INTO trace (source, file, path, status) "
                   "SELECT i, file, path, status FROM n, trace WHERE id = 1");
    cr_expect_str_eq(run_ok("ulimit -n 32 && " QUERY "-j2 'SELECT 1' "
                            "--then 'SELECT count(DISTINCT trace_id) AS n FROM result'"),
                     "n\n2103\n");
}
