/* Tables whose columns change between two exports, as by a new release or an edited module. */
#include "export/fixtures.h"

#include <unistd.h>

TestSuite(export_columns, .init = make_archive_to_export);

#define LEDGER "lake/.tracemill/catalog.db"
#define MODULE EXPORT " --add-sql-package mine --module mine.m"

/* What a release would have left whose `slice` had only these columns, in this order. */
static void export_with_fewer_columns(void)
{
    run_ok(SLICES " && tracemill query out 'SELECT id, dur FROM slice' --format parquet "
                  "--then 'SELECT trace_id, dur, id FROM result WHERE 0' "
                  "-o lake/slice/label=__EMPTY__/empty.parquet");
    static const char *const labels[] = {"old", "young"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *file = run_ok("printf %%s lake/slice/label=%s/*", labels[i]);
        run_ok("tracemill query out 'SELECT id, dur FROM slice' --where \"label = '%s'\" "
               "--then 'SELECT trace_id, dur, id FROM result' --format parquet -o %s",
               labels[i], file);
        query(LEDGER, "UPDATE lake_file SET bytes = %s WHERE folder = 'label=%s/'",
              run_ok("stat -c %%s %s", file), labels[i]);
    }
    query(LEDGER, "UPDATE lake_table SET columns = 'trace_id BIGINT, dur BIGINT, id BIGINT' "
                  "WHERE name = 'slice'");
}

/* Loading fails the test if two files differ in their columns. */
static const char *named_slices(void)
{
    load_from_lake("slice");
    return query("got.db",
                 "SELECT trace_id, count(*), count(name), sum(dur) FROM slice GROUP BY 1");
}

Test(export_columns, a_new_column_is_filled_from_the_databases_that_are_left)
{
    export_with_fewer_columns();
    run_ok("mkdir away && mv out/traces/[ac]-* away");
    expect_contains(run(EXPORT " --tables trace").out, "1 exported");
    cr_expect_str_eq(named_slices(), "1|1|0|1\n2|2|2|3\n3|3|0|6");
    expect_contains(run_ok("mv away/* out/traces && " SLICES), "2 exported");
    cr_expect_str_eq(named_slices(), "1|1|1|1\n2|2|2|3\n3|3|3|6");
    expect_contains(run_ok(SLICES), "3 up to date");
}

Test(export_columns, a_file_that_moves_gets_it_too)
{
    export_with_fewer_columns();
    run_ok("rm out/traces/* && tracemill tag out --where 'id = 3' label=new && " SLICES);
    cr_expect_str_eq(named_slices(), "1|1|0|1\n2|2|0|3\n3|3|0|6");
    cr_expect_str_eq(slices_in_lake(), "1|old|1\n2|old|2\n3|new|3");
}

static void act_as_a_later_release(void)
{
    query(LEDGER,
          "UPDATE lake_table SET columns = columns || ', mood VARCHAR' WHERE name = 'slice'");
}

Test(export_columns, an_earlier_release_is_refused)
{
    run_ok(SLICES " --where 'id = 1'");
    act_as_a_later_release();
    struct run result = run(SLICES);
    expect_contains(result.err, "lake/slice has the column mood VARCHAR");
    expect_contains(result.err, "use the tracemill that wrote it");
    cr_expect_str_eq(slices_in_lake(), "1|old|1");
}

Test(export_columns, also_if_it_was_already_running)
{
    int blocked = block_file(query(CATALOG, "SELECT 'out/' || path FROM trace WHERE id = 1"));
    pid_t export = start_tracemill("export out -o lake --no-sync --tables slice -j 1");
    wait_until("test -L lake/slices");
    act_as_a_later_release();
    close(blocked);
    cr_expect_eq(wait_for_exit(export), 1);
    cr_expect_str_eq(slices_in_lake(), "");
}

Test(export_columns, the_tables_of_an_edited_module_stay_when_it_is_no_longer_named)
{
    run_ok("mkdir mine");
    write_file("mine/m.sql", BYTES("CREATE PERFETTO VIEW one(n LONG) AS SELECT 1 AS n;"
                                   "CREATE PERFETTO VIEW two(n LONG) AS SELECT 2 AS n;"));
    run_ok(MODULE " --tables slice && sed -i 's/2 AS/3 AS/' mine/m.sql");
    run_ok(MODULE " --tables one && " SLICES);
    load_from_lake("two");
    expect_rows("got.db", "SELECT count(*), max(n) FROM two", "3|3");
}
