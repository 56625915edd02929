#include "sql/tables/stored.h"
#include "base/hash.h"
#include "core/fixtures.h"
#include "sql/statement.h"
#include "sql/tables/tables.h"
#include "support/support.h"

static struct connection connection;

static void close_connection(void)
{
    connection_close(&connection);
    cr_expect_eq(connection.memory_used, 0);
}

TestSuite(sql_stored, .init = enter_test_folder, .fini = close_connection);

static void convert(enum synthetic_shape shape, size_t bytes)
{
    write_synthetic("trace", (struct synthetic){shape, bytes});
    run_ok("tracemill convert trace -o t.db -q --no-sync");
}

static void edit(const char *sql)
{
    query("t.db", "%s", sql);
}

static void open_plainly(void)
{
    close_connection();
    connection = (struct connection){.memory_budget = CONNECTION_MEMORY_DEFAULT};
    cr_assert_eq(sqlite3_open_v2("t.db", &connection.db, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
}

static void open_database(void)
{
    open_plainly();
    cr_assert_eq(tables_add(&connection), SQLITE_OK);
}

/* Of the names of the columns and of the rows, in any order. 0 for an error. */
static uint64_t digest(const char *format, const char *schema, const char *name)
{
    char *sql = sqlite3_mprintf(format, schema, name, schema, name);
    sqlite3_stmt *row = statement_prepare(connection.db, sql);
    uint64_t sum = 1;
    for (int i = 0; i < sqlite3_column_count(row); i++)
        sum = hash_bytes(bytes_of(sqlite3_column_name(row, i)), sum);
    while (statement_next(row)) {
        uint64_t hash = 0;
        for (int i = 0; i < sqlite3_column_count(row); i++) {
            struct cell cell = cell_of_column(row, i);
            struct bytes number = {(const char *)&cell.integer, cell_is_number(cell) ? 8 : 0};
            hash = hash_bytes(cell_has_text(cell) ? cell.text : number, hash + (uint64_t)cell.type);
        }
        sum += hash;
    }
    sqlite3_free(sql);
    return row && sqlite3_finalize(row) == SQLITE_OK ? sum : 0;
}

static void expect_same(const char *format, const char *name)
{
    uint64_t expected = digest(format, "main", name);
    cr_expect_neq(expected, 0, "%s on %s: %s", format, name, sqlite3_errmsg(connection.db));
    cr_expect_eq(digest(format, "temp", name), expected, "%s on %s", format, name);
}

static void expect_same_as_stored(void)
{
    int count = 0;
    sqlite3_stmt *row = statement_prepare(connection.db, "SELECT name FROM temp.sqlite_master");
    for (; statement_next(row); count++)
        expect_same("SELECT * FROM %s.%s", column_text(row, 0));
    sqlite3_finalize(row);
    cr_expect_gt(count, 10);
    expect_same("SELECT count(*), count(DISTINCT name) FROM %s.%s WHERE id > 1000", "slice");
    expect_same("SELECT a.id, b.id FROM %s.%s a LEFT JOIN %s.%s b ON b.id = a.parent_id", "slice");
    expect_same("SELECT min(dur), ts IS NULL FROM %s.%s WHERE name = 'none'", "slice");
    expect_same("SELECT id FROM %s.%s ORDER BY id DESC LIMIT 3", "slice");
    expect_same("SELECT rowid AS r, id FROM %s.%s WHERE rowid > 3", "stats");
}

static struct stored *stored(const char *name)
{
    struct stored *table = NULL;
    char *error = NULL;
    cr_assert_eq(stored_named(&connection, name, &table, &error), SQLITE_OK, "%s", error);
    return table;
}

static void expect_read_from_pages(void)
{
    static const char *const names[] = {"slice",
                                        "slices",
                                        "sched",
                                        "sched_slice",
                                        "thread_state",
                                        "counter",
                                        "ftrace_event",
                                        "raw",
                                        "flow",
                                        "thread",
                                        "heap_graph_object",
                                        "stack_profile_frame"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct stored *table = stored(names[i]);
        cr_expect(table->frame->loader && table->store->file.page_size, "%s", names[i]);
        LIST_FOR_EACH (column, &table->columns)
            cr_expect(!table->frame->rows ||
                          (column->making != MADE_BY_SQL && column->declared_type.size),
                      "%s.%s", names[i], column->name.data);
    }
}

Test(sql_stored, stand_ins_have_the_stored_rows)
{
    static const enum synthetic_shape shapes[] = {SYNTHETIC_LINUX, SYNTHETIC_CHROME,
                                                  SYNTHETIC_STRINGS};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        convert(shapes[i], 300 * KIB);
        open_database();
        expect_read_from_pages();
        expect_same_as_stored();
    }
}

Test(sql_stored, so_they_have_in_older_databases)
{
    static const char *const files[] = {"tests/core/trace-v1.db.gz",
                                        "tests/sql/first-release.db.gz"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        run_ok("gzip -d <'%s' >t.db", source_path(files[i]));
        open_database();
        expect_read_from_pages();
        expect_same_as_stored();
    }
    expect_same("SELECT count(*) FROM %s.%s", "args");
}

Test(sql_stored, so_they_have_with_any_page_size_or_journal)
{
    static const char *const changes[] = {
        "PRAGMA page_size = 512; VACUUM",
        "PRAGMA page_size = 65536; PRAGMA auto_vacuum = 1; VACUUM", "PRAGMA journal_mode = WAL"};
    convert(SYNTHETIC_LINUX, 200 * KIB);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        edit(changes[i]);
        open_database();
        expect_same_as_stored();
    }
}

Test(sql_stored, so_they_have_in_memory)
{
    convert(SYNTHETIC_LINUX, 100 * KIB);
    struct bytes file = read_file("t.db");
    sqlite3_open(":memory:", &connection.db);
    sqlite3_deserialize(connection.db, "main", (unsigned char *)file.data, (int64_t)file.size,
                        (int64_t)file.size, SQLITE_DESERIALIZE_READONLY);
    cr_assert_eq(tables_add(&connection), SQLITE_OK);
    expect_read_from_pages();
    expect_same_as_stored();
}

Test(sql_stored, so_they_have_after_edits)
{
    static const char *const changes[] = {
        "DELETE FROM _slice WHERE id % 7 = 0 AND id < 1100 OR id BETWEEN 1500 AND 1800;"
        "DELETE FROM _sched WHERE id < 1030; DELETE FROM _string WHERE id % 5 = 0;"
        "UPDATE _string SET text = x'00' WHERE id % 11 = 0;"
        "UPDATE _thread SET name = hex(zeroblob(5000)) WHERE id = 2;"
        "UPDATE _thread_state SET dur = 1.5, packed = -1 WHERE id = 9;"
        "UPDATE _thread_state SET utid = 'x', waker_gap = -9223372036854775807 WHERE id = 1200;"
        "UPDATE _sched SET priority = -9223372036854775808 WHERE id = 1040;"
        "UPDATE _counter SET value = iif(id % 2, 0.25, NULL) WHERE id < 50;"
        "ALTER TABLE stats ADD COLUMN doubled AS (value * 2);"
        "ALTER TABLE stats ADD COLUMN mark INTEGER DEFAULT 7;"
        "CREATE VIEW slow AS SELECT id, dur * 2 AS twice, -dur AS less, dur - ts - 3 AS odd "
        "FROM slice WHERE dur > 1000;"
        "CREATE VIEW summed AS SELECT id, sum(dur) FROM slice",
        "INSERT INTO _slice (id, ts, dur, track_id, depth) VALUES (1 << 50, 1, 1, 0, 0);"
        "INSERT INTO stats (id) VALUES (-5); UPDATE _origin SET ts = NULL"};
    convert(SYNTHETIC_LINUX, 300 * KIB);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        edit(changes[i]);
        open_database();
        expect_same_as_stored();
    }
}

static void expect_same_arguments(void)
{
    static const char *const queries[] = {
        "SELECT a.* FROM slice s JOIN %s.%s a USING (arg_set_id)",
        "SELECT * FROM %s.%s WHERE arg_set_id IN (3, '5', 7.0, NULL) OR arg_set_id = 9 AND id > 0",
        "SELECT * FROM %s.%s"};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        open_database();
        expect_same(queries[i], "args");
    }
    open_database();
    /* Each is asked twice, and there are enough for `args` to become a frame on the way. */
    cr_expect_eq(
        digest("SELECT extract_arg(arg_set_id, key) AS v, extract_arg(arg_set_id, key) AS w, "
               "extract_arg(arg_set_id + 0.0, key) AS x, extract_arg(arg_set_id, 'no') AS y "
               "FROM %s.%s",
               "main", "args"),
        digest("SELECT v, v AS w, v AS x, NULL AS y FROM (SELECT coalesce(int_value, "
               "real_value, string_value) AS v FROM %s.%s)",
               "main", "args"));
}

Test(sql_stored, arguments_of_every_type_are_as_stored)
{
    convert(SYNTHETIC_CHROME, 100 * KIB);
    edit("WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 3000) "
         "INSERT INTO _arg SELECT 10000 + i, 0, i % 8, nullif(i % 5 - 1, 2) * (1 - i % 3 * 77), "
         "iif(i % 8 = 6, nullif(i % 7, 1) / 3.0, NULL) FROM n");
    expect_same_arguments();
    cr_expect(stored("args")->frame->loader);
    edit("UPDATE _arg SET whole = 'text' WHERE arg_set_id = 10000");
    expect_same_arguments();
    cr_expect(!stored("args")->frame->loader);
}

Test(sql_stored, threads_load_a_large_table)
{
    convert(SYNTHETIC_LINUX, 7 * MIB);
    open_database();
    cr_assert_gt(stored("ftrace_event")->frame->rows, 110000);
    expect_same("SELECT name, count(*), sum(ts / 9), sum(id) FROM %s.%s GROUP BY 1",
                "ftrace_event");
}

Test(sql_stored, a_look_up_by_id_loads_one_block_of_the_columns_it_reads)
{
    convert(SYNTHETIC_LINUX, 300 * KIB);
    open_database();
    expect_same("SELECT dur FROM %s.%s WHERE id = 1500", "sched");
    const struct frame *frame = stored("sched")->frame;
    int loaded = 0;
    for (int column = 0; column < frame->column_count; column++)
        for (size_t block = 0; block < frame_blocks(frame); block++)
            loaded += frame->columns[column].blocks[block].type != BLOCK_UNLOADED;
    cr_expect_eq(loaded, 2); /* With that of the id. */
}

Test(sql_stored, a_join_keeps_the_order_of_events_unless_it_groups)
{
    convert(SYNTHETIC_LINUX, 300 * KIB);
    open_database();
    expect_same("SELECT group_concat(s.id) FROM %s.%s s JOIN track t ON t.id = s.track_id",
                "slice");
    const char *plan = run_ok("tracemill query t.db 'EXPLAIN QUERY PLAN SELECT sum(dur) FROM sched "
                              "JOIN thread USING (utid) JOIN process USING (upid) GROUP BY upid'");
    cr_expect(strstr(plan, "sched VIRTUAL TABLE") && !strstr(plan, "B-TREE"), "%s", plan);
}

Test(sql_stored, a_change_by_another_program_is_seen)
{
    convert(SYNTHETIC_LINUX, 100 * KIB);
    open_database();
    expect_same("SELECT sum(dur) FROM %s.%s", "slice");
    edit("UPDATE _slice SET dur = dur + 1; DELETE FROM _slice WHERE id % 3 = 0; VACUUM");
    expect_same("SELECT sum(dur), sum(depth) FROM %s.%s", "slice");
}

Test(sql_stored, corrupt_pages_give_rows_or_an_error)
{
    convert(SYNTHETIC_CHROME, 100 * KIB);
    struct bytes file = read_file("t.db");
    int64_t first = query_number("t.db", "SELECT min(pageno) FROM dbstat WHERE name = '_slice'");
    int64_t root = query_number("t.db", "SELECT rootpage FROM sqlite_master WHERE name = '_slice'");
    size_t size = (size_t)query_number("t.db", "PRAGMA page_size");
    uint64_t seed = 1;
    int errors = 0;
    for (int round = 0; round < 60; round++) {
        size_t page = (size_t)(round % 3 ? first : root) - 1;
        char *byte = (char *)file.data + page * size + random_next(&seed) % (round % 2 ? size : 16);
        char was = *byte;
        *byte = (char)random_next(&seed);
        write_file("t.db", file);
        *byte = was;
        open_database();
        errors += !digest("SELECT name, dur, parent_id, thread_ts FROM %s.%s", "temp", "slice");
    }
    cr_expect_gt(errors, 0);
}

Test(sql_stored, a_script_can_take_a_stored_name)
{
    convert(SYNTHETIC_LINUX, 100 * KIB);
    const char *count = run_ok("tracemill query t.db 'SELECT count(*) FROM thread_slice'");
    cr_expect_str_eq(run_ok("tracemill query t.db 'CREATE TABLE slice(x); CREATE TABLE _process(y);"
                            "SELECT count(*) FROM thread_slice'"),
                     count);
}

Test(sql_stored, a_table_that_its_own_connection_dropped_is_missing)
{
    convert(SYNTHETIC_CHROME, 4 * KIB);
    connection = (struct connection){.memory_budget = CONNECTION_MEMORY_DEFAULT};
    cr_assert_eq(sqlite3_open("t.db", &connection.db), SQLITE_OK);
    cr_assert_eq(tables_add(&connection), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(connection.db, "DROP VIEW main.slice", NULL, NULL, NULL), SQLITE_OK);
    cr_expect_null(statement_prepare(connection.db, "SELECT * FROM ancestor_slice(0)"));
    cr_expect_str_eq(sqlite3_errmsg(connection.db), "no such table: main.slice");
}

#define FAMILY                                                                                     \
    "WITH RECURSIVE pair(above, below) AS (SELECT parent_id, id FROM main.slice WHERE parent_id "  \
    "IN (SELECT id FROM main.slice) UNION SELECT s.id, below FROM pair, main.slice a, main.slice " \
    "s "                                                                                           \
    "WHERE a.id = above AND s.id = a.parent_id) "

static void expect_family(void)
{
    open_database();
    cr_expect_eq(digest("SELECT s.id AS start, a.* FROM slice s, ancestor_slice(s.id) a", "", ""),
                 digest(FAMILY "SELECT below AS start, s.* FROM pair, main.slice s "
                               "WHERE s.id = above AND above != below",
                        "", ""));
    cr_expect_eq(digest("SELECT s.id AS start, d.* FROM slice s, descendant_slice(s.id) d", "", ""),
                 digest(FAMILY "SELECT above AS start, s.* FROM pair, main.slice s "
                               "WHERE s.id = below AND above != below",
                        "", ""));
}

Test(sql_stored, the_slice_tree_follows_parents)
{
    convert(SYNTHETIC_CHROME, 40 * KIB);
    expect_family();
    cr_expect_str_eq(
        run_ok("tracemill query t.db --format csv 'SELECT min(slice_is_ancestor(parent_id, "
               "id)) a, max(slice_is_ancestor(id, parent_id)) b, slice_is_ancestor(0, -1) c "
               "FROM slice' | tr -d '\\r'"),
        "a,b,c\n1,0,\n");
    edit("UPDATE _slice SET parent_gap = iif(id = 10, -5, 1) WHERE id BETWEEN 10 AND 20;"
         "DELETE FROM _slice WHERE id = 30");
    expect_family();
    edit("UPDATE _slice SET id = -7, parent_gap = -9 WHERE id = 40");
    expect_family();
}
