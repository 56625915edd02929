#include "sql/operators/operators.h"

#include "sql/frame/frame_table.h"
#include "sql/operators/operator.h"
#include "sql/operators/span_join.h"

enum { ANY_COUNT = -1 };

/* Results have names that no table has, since the arguments of a table function can see them.
 * SQLite indexes a subquery for a join with a number only if its column is declared as one. But a
 * column of the user's must have no type, or text that looks like a number would not be found. */
#define C0_TO_C3 "c0 INT, c1 INT, c2 INT, c3 INT"
#define FROM_C2                                                                                    \
    "c2, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12, c13, c14, c15, c16, c17, c18, c19, c20, c21, " \
    "c22, c23, c24, c25, c26, c27, c28, c29, c30, c31"

static const char numbers[] = C0_TO_C3 ", c4 INT";
static const char samples[] = C0_TO_C3 ", c4 REAL, c5 REAL, c6 REAL";
static const char times_and_keys[] = "c0 INT, c1 INT, " FROM_C2;
static const char id_and_values[] = "c0 INT, c1, " FROM_C2;
static const char untyped[] = "c0, c1, " FROM_C2;
static const char intersections[] =
    "c0 INT, c1 INT, c2, c3, c4, c5, c6 INT, c7 INT, c8 INT, c9 INT, c10 INT, c11 INT, c12 INT, "
    "c13 INT, c14 INT, c15 INT, c16 INT, c17 INT, c18 INT, c19 INT, c20 INT";

static const struct operator_entry {
    const char *name, *title;
    operator_function *run;
    int table_count, value_count;
    int least_columns[2]; /* Of the first table, and of any other. */
    const char *columns;  /* The result may lack the last ones, which then read as NULL. */
} entries[] = {
#define OPERATOR(function, title, ...)               \
    {                                                \
        "__" #function, title, function, __VA_ARGS__ \
    }
    OPERATOR(interval_intersect, "_interval_intersect", ANY_COUNT, 0, {3, 3}, intersections),
    OPERATOR(interval_pieces, "interval_self_intersect", 1, 0, {3}, numbers),
    OPERATOR(interval_create, "_interval_create", 2, 0, {2, 2}, numbers),
    OPERATOR(interval_gaps, "_intervals_fill_gaps", 1, 2, {2}, times_and_keys),
    OPERATOR(interval_count, "intervals_overlap_count", 1, 0, {2}, times_and_keys),
    OPERATOR(interval_merge, "interval_merge_overlapping", 1, 0, {2}, times_and_keys),
    OPERATOR(interval_flatten, "_intervals_flatten", 1, 0, {7}, numbers),
    OPERATOR(time_by_class, "_slice_time_by", 2, 0, {4, 3}, times_and_keys),
    OPERATOR(counter_intervals, "counter_leading_intervals", 1, 1, {5}, samples),
    OPERATOR(graph_dfs, "graph_reachable_dfs", 2, 0, {2, 1}, numbers),
    OPERATOR(graph_bfs, "graph_reachable_bfs", 2, 0, {2, 1}, numbers),
    OPERATOR(graph_bounded, "graph_reachable_weight_bounded_dfs", 2, 1, {3, 2}, numbers),
    OPERATOR(graph_dominators, "graph_dominator_tree", 1, 1, {2}, numbers),
    OPERATOR(tree_partition, "tree_structural_partition_by_group", 1, 0, {3}, numbers),
    OPERATOR(subtree_totals, "_subtree_totals", 1, 0, {2}, times_and_keys),
    OPERATOR(self_times, "slice_self_dur", 1, 0, {3}, numbers),
    OPERATOR(sums_by_key, "_sums_by", 1, 1, {1}, untyped),
    OPERATOR(graph_scan, "_graph_scan", 2, 2, {2, 1}, id_and_values),
    OPERATOR(graph_aggregating_scan, "_graph_aggregating_scan", 2, 2, {2, 1}, id_and_values),
#undef OPERATOR
};

/* What SQLite keeps with each operator's function. */
struct binding {
    struct connection *connection;
    const struct operator_entry *entry;
};

static void release_frame(void *frame)
{
    frame_release(frame);
}

static void return_frame(sqlite3_context *call, struct frame *frame)
{
    sqlite3_result_pointer(call, frame, FRAME_POINTER, release_frame);
}

static void return_failure(sqlite3_context *call, int code, const char *message)
{
    if (message)
        sqlite3_result_error(call, message, -1);
    sqlite3_result_error_code(call, code);
}

static void collect_row(sqlite3_context *call, int count, sqlite3_value **values)
{
    if (count < 1 || count > OPERATOR_COLUMNS_MAX) {
        char message[64];
        sqlite3_snprintf(sizeof message, message, "an operator takes tables of 1 to %d columns",
                         OPERATOR_COLUMNS_MAX);
        return_failure(call, SQLITE_ERROR, message);
        return;
    }
    struct frame **rows = sqlite3_aggregate_context(call, sizeof *rows);
    if (rows && !*rows)
        *rows = frame_new(sqlite3_user_data(call), count);
    struct cell row[OPERATOR_COLUMNS_MAX];
    for (int i = 0; i < count; i++)
        row[i] = cell_of_value(values[i]);
    int code = rows && *rows ? frame_append(*rows, row) : SQLITE_NOMEM;
    if (code != SQLITE_OK)
        return_failure(call, code, NULL);
}

static void finish_collecting(sqlite3_context *call)
{
    struct frame **collected = sqlite3_aggregate_context(call, 0);
    struct frame *rows = collected ? *collected : frame_new(sqlite3_user_data(call), 1);
    if (rows)
        return_frame(call, rows);
    else
        sqlite3_result_error_nomem(call);
}

static bool take_operands(struct job *job, const struct operator_entry *entry, int count,
                          sqlite3_value **arguments, struct operands *operands)
{
    operands->table_count = count - entry->value_count;
    operands->values = arguments + operands->table_count;
    if (operands->table_count < 1 || operands->table_count > OPERAND_TABLES_MAX)
        return job_fail(job, "expected 1 to %d tables", OPERAND_TABLES_MAX);
    for (int i = 0; i < operands->table_count; i++) {
        const struct frame *rows = sqlite3_value_pointer(arguments[i], FRAME_POINTER);
        int least = entry->least_columns[i > 0];
        if (!rows || (frame_rows(rows) && frame_columns(rows) < least))
            return job_fail(job, "argument %d must be a __collect() of %d columns", i + 1, least);
        operands->tables[i] = rows;
    }
    return true;
}

static void run_operator(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    const struct binding *binding = sqlite3_user_data(call);
    struct job job = {binding->connection, binding->entry->title};
    struct operands operands = {0};
    if (take_operands(&job, binding->entry, count, arguments, &operands))
        binding->entry->run(&job, &operands);
    struct frame *rows = NULL;
    char *error = NULL;
    int code = job_finish(&job, &rows, &error);
    if (code == SQLITE_OK)
        return_frame(call, rows);
    else
        return_failure(call, code, error);
    sqlite3_free(error);
}

static int describe_result(void *context, struct frame_shape *shape, char **error)
{
    (void)error;
    /* If it expected few rows, SQLite would scan for each what it should index. */
    enum { USUAL_ROWS = 10000 };
    static const char *const arguments[] = {"__result"};
    const struct operator_entry *entry = context;
    *shape = (struct frame_shape){entry->columns, 1, arguments, 1, .rows = USUAL_ROWS};
    for (const char *at = entry->columns; *at; at++)
        shape->column_count += *at == ',';
    return SQLITE_OK;
}

static int add_operator(struct connection *connection, const struct operator_entry *entry)
{
    static const struct frame_source result = {.describe = describe_result,
                                               .compute = frame_table_pointed_rows};
    struct binding *binding = sqlite3_malloc64(sizeof *binding);
    if (!binding)
        return SQLITE_NOMEM;
    *binding = (struct binding){connection, entry};
    int count = entry->table_count == ANY_COUNT ? -1 : entry->table_count + entry->value_count;
    int code = sqlite3_create_function_v2(connection->db, entry->name, count, SQLITE_UTF8, binding,
                                          run_operator, NULL, NULL, sqlite3_free);
    return code == SQLITE_OK ? frame_table_add(connection, entry->name, &result, (void *)entry)
                             : code;
}

int operators_add(struct connection *connection)
{
    int code = span_tables_add(connection);
    if (code == SQLITE_OK)
        code = sqlite3_create_function(connection->db, "__collect", -1, SQLITE_UTF8, connection,
                                       NULL, collect_row, finish_collecting);
    for (size_t i = 0; i < COUNT_OF(entries) && code == SQLITE_OK; i++)
        code = add_operator(connection, &entries[i]);
    return code;
}
