#include "core/fixtures.h"
#include "storage/schema.h"

TestSuite(core_small_databases, .init = enter_test_folder);

static const char *convert(const char *database, size_t bytes)
{
    write_synthetic("trace", (struct synthetic){SYNTHETIC_LINUX, bytes});
    run_ok("tracemill convert trace -o %s -q --no-sync", database);
    expect_rows(database, "PRAGMA integrity_check", "ok");
    return database;
}

static const char *almost_empty(void)
{
    return convert_text("packet { timestamp: 1 trusted_packet_sequence_id: 1"
                        "  track_event { type: TYPE_INSTANT name: 'a' } }");
}

Test(core_small_databases, an_almost_empty_one_takes_at_most_160_kb)
{
    cr_expect_leq(read_file(almost_empty()).size, 160000);
}

Test(core_small_databases, pages_grow_with_the_trace_and_columns_stay_the_same)
{
    static const char columns[] =
        "SELECT t.name, iif(t.name GLOB '_*', '', t.type), group_concat(c.name || ' ' || c.type) "
        "FROM sqlite_master t, pragma_table_info(t.name) c GROUP BY t.name";
    const char *const databases[] = {almost_empty(), convert("medium.db", 100 * KIB),
                                     convert("large.db", 1100 * KIB)};
    const char *const page_sizes[] = {"512", "1024", "4096"};
    for (size_t i = 0; i < COUNT_OF(databases); i++) {
        expect_rows(databases[i], "PRAGMA page_size", page_sizes[i]);
        expect_rows(databases[i], columns, query("large.db", columns));
        cr_expect_eq((size_t)query_number(databases[i], "SELECT count(*) FROM sqlite_master"),
                     trace_schema.table_count + trace_schema.view_count);
    }
}

Test(core_small_databases, stock_sqlite_can_change_one)
{
    const char *db = almost_empty();
    for (int i = 0; i < 100; i++)
        query(db, "CREATE TABLE mine%d AS SELECT name FROM slice", i);
    query(db,
          "INSERT INTO clock_snapshot (clock_name) VALUES ('x'); CREATE INDEX i ON stats (name);"
          "ALTER TABLE mine7 RENAME TO other; DROP TABLE mine8");
    expect_rows(db, "PRAGMA integrity_check; VACUUM; SELECT * FROM other", "ok\na");
    run_ok("tracemill index %s", db);
    expect_contains(run_ok("tracemill query %s 'SELECT name FROM slice' --format csv", db), "\na");
}

Test(core_small_databases, the_stored_schema_has_no_comments_or_layout)
{
    expect_rows(almost_empty(),
                "SELECT name FROM sqlite_master WHERE sql GLOB '*--*' OR instr(sql, char(10))", "");
}
