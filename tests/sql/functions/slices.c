#include "generated/tables/events.h"
#include "sql/functions/fixtures.h"

TestSuite(sql_functions_slices, .init = enter_test_folder);

#define FLOWS(function, name)                                        \
    "SELECT (SELECT name FROM slice WHERE id = slice_out) || '>' ||" \
    "  (SELECT name FROM slice WHERE id = slice_in) "                \
    "FROM " function "((SELECT id FROM slice WHERE name = '" name "')) ORDER BY 1"

Test(sql_functions_slices, flows_pass_through_relatives_or_not)
{
    /* a > b > d, and c, which is inside b, > e. */
    const char *db =
        CONVERT(TRACKS, SLICE(1, 10, 20, "a", "flow_ids: 1"), BEGIN(2, 30, "b", "flow_ids: 1"),
                SLICE(2, 32, 34, "c", "flow_ids: 2"), END(2, 40),
                SLICE(1, 50, 60, "d", "flow_ids: 1"), SLICE(3, 70, 80, "e", "flow_ids: 2"));
    expect_answer(db, FLOWS("following_flow", "a"), "a>b\nb>d\nc>e");
    expect_answer(db, FLOWS("following_flow", "c"), "c>e");
    expect_answer(db, FLOWS("preceding_flow", "e"), "a>b\nc>e");
    expect_answer(db, FLOWS("directly_connected_flow", "b"), "a>b\nb>d");
    expect_answer(db, FLOWS("following_flow", "no such slice"), "");
    expect_answer(db, "SELECT * FROM following_flow(99)",
                  "following_flow() finds no slice with the id 99");
    expect_contains(answer(db, "SELECT * FROM preceding_flow('a')"), "which is an integer");
}

static const char *database_to_fill(void)
{
    const char *db = CONVERT(TRACKS);
    query(db, "DROP VIEW _slice; DROP VIEW _flow; %s; %s", trace_schema.tables[slice_table]->sql,
          trace_schema.tables[flow_table]->sql);
    return db;
}

Test(sql_functions_slices, a_long_ring_of_flows_ends)
{
    const char *db = database_to_fill();
    query(db,
          "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 19999)"
          "INSERT INTO _slice (id, ts, dur, track_id, depth) SELECT i, i, 1, 0, 0 FROM n;"
          "INSERT INTO _flow (id, slice_in, gap) SELECT id, id, iif(id, 1, -19999) FROM _slice");
    expect_answer(db,
                  "SELECT count(*) FROM following_flow(5) UNION ALL "
                  "SELECT count(*) FROM preceding_flow(5)",
                  "20000\n20000");
}

/* How many slices have other flows than a recursive query finds, and whether any has many. */
#define DISAGREEMENTS(function, from, to, relative, of)                                            \
    "WITH RECURSIVE reached(start, id) AS (SELECT id, id FROM slice"                               \
    "  UNION SELECT start, " to " FROM reached r JOIN flow ON " from " = r.id"                     \
    "  UNION SELECT start, s." relative " FROM reached r JOIN slice s ON s." of " = r.id) "        \
    "SELECT sum(found IS NOT (SELECT sum(slice_out * 1000 + slice_in) FROM " function "(start)))," \
    "  max(flows) > 10 FROM (SELECT start, sum(slice_out * 1000 + slice_in) AS found,"             \
    "  count(flow.id) AS flows FROM reached r LEFT JOIN flow ON " from " = r.id GROUP BY start)"

Test(sql_functions_slices, random_flows_agree_with_a_recursive_query)
{
    enum { SLICES = 120, FLOW_COUNT = 70 };
    const char *db = database_to_fill();
    struct buffer sql = {0};
    uint64_t seed = 1;
    for (int id = 0; id < SLICES; id++)
        buffer_printf(&sql,
                      "INSERT INTO _slice (id, ts, dur, track_id, depth, parent_gap)"
                      " VALUES (%d, 0, 1, 0, 0, nullif(%d, 0));",
                      id, id < 3 ? 0 : (int)(random_next(&seed) % 4));
    for (int i = 0; i < FLOW_COUNT; i++) {
        int from = (int)(random_next(&seed) % SLICES), to = (int)(random_next(&seed) % SLICES);
        buffer_printf(&sql, "INSERT INTO _flow (id, slice_in, gap) VALUES (%d, %d, %d);", i, to,
                      to - from);
    }
    query(db, "BEGIN; %s COMMIT", sql.items);
    expect_answer(db, DISAGREEMENTS("following_flow", "slice_out", "slice_in", "id", "parent_id"),
                  "0|1");
    expect_answer(db, DISAGREEMENTS("preceding_flow", "slice_in", "slice_out", "parent_id", "id"),
                  "0|1");
}

Test(sql_functions_slices, flattening_covers_the_range)
{
    const char *db = CONVERT(TRACKS, BEGIN(1, 10, "outer", ""), SLICE(1, 20, 30, "inner", ""),
                             EVENT(1, 35, "type: TYPE_INSTANT name: 'mark'"), END(1, 40),
                             BEGIN(1, 50, "open", ""));
    expect_answer(db, "SELECT ts, dur, name, source_id FROM experimental_flat_slice(5, 60)",
                  "5|5|NULL|NULL\n10|10|outer|0\n20|10|inner|1\n30|10|outer|0\n40|10|NULL|NULL\n"
                  "50|10|open|3");
    expect_answer(db, "SELECT ts, dur, name FROM experimental_flat_slice(15, 55)",
                  "15|35|NULL\n50|5|open");
    expect_answer(db, "SELECT ts, dur, name FROM experimental_flat_slice(10, 25) WHERE dur > 0",
                  "10|10|outer\n20|5|inner");
}

#define LAYOUT(tracks)                                                                   \
    "SELECT name, layout_depth FROM experimental_slice_layout((SELECT group_concat(id) " \
    "FROM track WHERE id IN (SELECT track_id FROM slice WHERE name IN (" tracks "))))"   \
    "JOIN slice USING (id) ORDER BY ts"

Test(sql_functions_slices, taller_boxes_are_laid_out_first)
{
    const char *db =
        CONVERT(TRACKS, SLICE(1, 10, 50, "wide", ""), BEGIN(2, 20, "tall", ""),
                SLICE(2, 22, 24, "below", ""), END(2, 30), SLICE(3, 30, 60, "after", ""));
    expect_answer(db, LAYOUT("'wide', 'tall', 'after'"), "wide|2\ntall|0\nbelow|1\nafter|0");
    expect_answer(db, LAYOUT("'wide', 'after'"), "wide|0\nafter|1");
}
