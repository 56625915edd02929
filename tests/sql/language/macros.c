#include "base/vec.h"
#include "sql/language/script.h"
#include "sql/token.h"

TestSuite(sql_macros, .init = start_session, .fini = end_session);

Test(sql_macros, arguments_are_put_in_as_written)
{
    expect_result("CREATE PERFETTO MACRO best(t TableOrSubquery, c ColumnName) RETURNS "
                  "TableOrSubquery AS (SELECT max($c), '$c' FROM $t);"
                  "SELECT * FROM best!((SELECT * FROM slice WHERE name IN ('a,(', 'inflate')) -- "
                  "only\n, name)",
                  "inflate|$c");
    expect_result("CREATE PERFETTO MACRO minus(x Expr) RETURNS Expr AS -$x; SELECT minus!(-1), 5 "
                  "-minus!(2), 1!=2, 'minus!(3)'",
                  "1|7|1|minus!(3)");
}

Test(sql_macros, lists_are_taken_apart)
{
    expect_result("CREATE PERFETTO MACRO quoted(x Expr) RETURNS Expr AS __intrinsic_stringify!($x);"
                  "CREATE PERFETTO MACRO same(a Expr, b Expr) RETURNS Expr AS $a = $b;"
                  "SELECT 0 __intrinsic_token_apply_prefix!(quoted, (a, f(b, 'c'))) "
                  "__intrinsic_token_apply_prefix!(quoted, ()),"
                  "  __intrinsic_token_apply_and!(same, (1, 2), (1, 3))",
                  "0|a|f(b, 'c')|0");
}

Test(sql_macros, bad_calls_are_refused)
{
    expect_result("CREATE PERFETTO MACRO m(x Expr) RETURNS Expr AS $x", "");
    expect_mistake("SELECT m!(1, 2)", "q.sql:1:8: m! takes 1 argument, not 2");
    expect_mistake("SELECT m!(1", "brackets are not closed");
    expect_mistake("SELECT m!(1,)", "an argument is empty");
    expect_mistake("SELECT n!(1)", "no such macro: n");
    expect_mistake("CREATE PERFETTO MACRO m() RETURNS Expr AS 1", "m already exists");
}

Test(sql_macros, runaway_expansions_meet_a_limit)
{
    expect_mistake("CREATE PERFETTO MACRO loop() RETURNS Expr AS loop!(); SELECT loop!()",
                   "nested more than 100 deep");
    expect_mistake(
        "CREATE PERFETTO MACRO grow(x Expr) RETURNS Expr AS grow!($x + $x); SELECT grow!(1)",
        "more than 16 MiB");
    expect_result("CREATE PERFETTO MACRO m0() RETURNS Expr AS 1", "");
    for (int i = 1; i < 40; i++)
        run_script("CREATE PERFETTO MACRO m%d() RETURNS Expr AS m%d!() + m%d!()", i, i - 1, i - 1);
    expect_result("SELECT m8!()", "256");
    expect_mistake("SELECT m39!()", "more than 100,000 macros");
}

Test(sql_macros, scripts_split_where_sqlite_splits_them)
{
    static const char *const parts[] = {";",  ";",  "'",  "\"",  "`",  "[", "]", "--",
                                        "\n", "/*", "*/", " x ", "''", "(", "-", "/"};
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        struct buffer script = {0};
        buffer_append(&script, BYTES("SELECT "));
        size_t first_end = SIZE_MAX;
        for (int i = 0; i < 12; i++) {
            const char *part = parts[random_next(&seed) % COUNT_OF(parts)];
            buffer_append(&script, bytes_of(part));
            if (*part == ';' && first_end == SIZE_MAX && sqlite3_complete(script.items))
                first_end = script.count - 1;
        }
        struct bytes sql = buffer_bytes(&script);
        cr_assert_eq(token_at(sql, statement_at(sql, 0).end).start, MIN(first_end, sql.size), "%s",
                     sql.data);
        VEC_FREE(&script);
    }
}

Test(sql_macros, group_concat_takes_an_order)
{
    expect_result("CREATE TABLE t (g, x, k); INSERT INTO t VALUES (1, 'b', 2), (1, 'A', NULL), (1, "
                  "'C', 1), (2, 'd', 1), (2, 'd', 0);"
                  "SELECT group_concat(x ORDER BY k DESC NULLS FIRST), string_agg(x, '' ORDER BY x "
                  "COLLATE nocase, (SELECT 1 ORDER BY 1)),"
                  "  group_concat(DISTINCT x ORDER BY x) FILTER (WHERE k >= 0), group_concat(x "
                  "ORDER BY k) FILTER (WHERE 0) FROM t GROUP BY g",
                  "A,b,C|AbC|C,b|NULL\nd,d|dd|d|NULL");
    expect_result("SELECT group_concat((SELECT group_concat(x ORDER BY k) FROM t WHERE g = o.g), "
                  "';' ORDER BY -g) FROM (SELECT DISTINCT g FROM t) o",
                  "d,d;A,C,b");
    expect_result("CREATE VIEW v AS SELECT g, group_concat(x ORDER BY k) FROM t; SELECT name FROM "
                  "pragma_table_info('v')",
                  "g\ngroup_concat(x ORDER BY k)");
    expect_mistake("SELECT group_concat(x ORDER BY nope) FROM t",
                   "q.sql:1:32: no such column: nope");
    expect_mistake("SELECT group_concat(x ORDER BY k COLLATE nope) FROM t", "no such collation");
    expect_mistake("CREATE VIEW w AS SELECT __in_order('SELECT * FROM w', 1); SELECT * FROM w",
                   "cannot order");
}
