#include "sql/tables/args.h"

#include "base/stored_numbers.h"
#include "sql/frame/index.h"
#include "sql/statement.h"

/* What it costs to have SQLite find one value or a whole set, in sets read from the pages. */
enum { VALUE_SEEK_COST = 12, SET_SEEK_COST = 48, FRAME_COST_MIN = 1024 };
enum { ARGS_PER_SET = 4, REMEMBERED_BITS = 14 };

struct extraction {
    int64_t set, key;          /* The second is a number in `texts`. */
    struct typed_number value; /* Of no type if the place is free. */
};

struct args {
    struct store *store;
    struct stored *view; /* NULL if it cannot become a frame. */
    int64_t sets, spent;

    /* Many rows share a set, so extract_arg() is often asked the same. */
    struct frame *texts;
    struct region remembered;
};

static void release_args(void *state)
{
    struct args *args = state;
    if (args->texts)
        region_free(args->texts->connection, &args->remembered);
    frame_release(args->texts);
    *args = (struct args){0};
}

/* Ids fill a block from its start, but whole blocks may be unused. */
static int count_sets(struct connection *connection, struct args *args)
{
    sqlite3_stmt *row = connection_statement(
        connection,
        "WITH RECURSIVE last(id) AS (SELECT max(arg_set_id) FROM main._arg UNION "
        "SELECT (SELECT max(arg_set_id) FROM main._arg WHERE arg_set_id < id - id % ?1) "
        "FROM last) SELECT total(id % ?1 + 1) FROM last");
    if (row)
        sqlite3_bind_int(row, 1, 1 << ARG_BLOCK_SHIFT);
    args->sets = statement_next(row) ? MIN(MAX(sqlite3_column_int64(row, 0), 0), INT32_MAX) : 0;
    return row ? sqlite3_reset(row) : sqlite3_errcode(connection->db);
}

static int current_args(struct connection *connection, struct args **result, char **error)
{
    static const struct state_kind kind = {sizeof(struct args), release_args};
    struct args *args = *result = connection_state(connection, &kind);
    struct store *store = NULL;
    int code = args ? store_current(connection, &store, error) : SQLITE_NOMEM;
    if (code != SQLITE_OK || args->store == store)
        return code;
    release_args(args);
    struct stored *view = store_find(store, BYTES("args"));
    args->view = view && args_are_known(view) ? view : NULL;
    if (args->view && (code = count_sets(connection, args)) != SQLITE_OK)
        return store_failure(store, code, error);
    if (!(args->texts = frame_new(connection, 0)))
        return SQLITE_NOMEM;
    args->store = store;
    return SQLITE_OK;
}

static bool should_seek(struct args *args, int cost)
{
    return !args->view ||
           (!args->view->frame && (args->spent += cost) < FRAME_COST_MIN + args->sets);
}

static int describe(void *connection, struct frame_shape *shape, char **error)
{
    struct args *args = NULL;
    int code = current_args(connection, &args, error);
    if (code == SQLITE_OK)
        shape->rows = (size_t)args->sets * ARGS_PER_SET + 1;
    return code;
}

static int compute(struct connection *connection, void *context, sqlite3_value **arguments,
                   struct frame **rows, char **error)
{
    (void)context, (void)arguments;
    struct args *args = NULL;
    int code = current_args(connection, &args, error);
    if (code != SQLITE_OK)
        return code;
    if (!args->view) {
        *error = sqlite3_mprintf("another program changed the columns of args");
        return SQLITE_ERROR;
    }
    if ((code = args_open(args->view, error)) == SQLITE_OK)
        *rows = frame_retain(args->view->frame);
    return code;
}

static int seek(struct connection *connection, void *context, sqlite3_value *set,
                struct frame **rows, char **error)
{
    (void)context;
    struct args *args = NULL;
    int code = current_args(connection, &args, error);
    if (code != SQLITE_OK || !args->view || !should_seek(args, SET_SEEK_COST))
        return code;
    sqlite3_stmt *row =
        connection_statement(connection, "SELECT * FROM main.args WHERE arg_set_id = ?");
    if (!row || !(*rows = frame_new(connection, ARGS_COLUMNS)))
        return SQLITE_NOMEM;
    sqlite3_bind_value(row, 1, set);
    code = store_failure(args->store, frame_append_rows(*rows, row), error);
    sqlite3_reset(row);
    return code;
}

static int extract_by_sql(struct args *args, sqlite3_value *set, sqlite3_value *key,
                          struct typed_number *value, char **error)
{
    struct connection *connection = args->store->connection;
    sqlite3_stmt *row = connection_statement(
        connection, "SELECT coalesce(int_value, real_value, string_value) FROM main.args "
                    "WHERE arg_set_id = ? AND key = ?");
    if (!row)
        return store_failure(args->store, sqlite3_errcode(connection->db), error);
    sqlite3_bind_value(row, 1, set);
    sqlite3_bind_value(row, 2, key);
    int code =
        frame_encode(args->texts, statement_next(row) ? cell_of_column(row, 0) : CELL_NULL, value);
    int ending = store_failure(args->store, sqlite3_reset(row), error);
    return code == SQLITE_OK ? ending : code;
}

static int read_value(struct frame *frame, size_t row, struct cell *cell)
{
    static const int columns[] = {ARGS_INT_VALUE, ARGS_REAL_VALUE, ARGS_STRING_VALUE};
    int code = SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(columns) && cell->type == SQLITE_NULL && code == SQLITE_OK; i++)
        if ((code = frame_reach(frame, row, columns[i])) == SQLITE_OK)
            *cell = frame_cell(frame, row, columns[i]);
    return code;
}

static int extract_from_frame(struct frame *frame, struct cell set, struct cell key,
                              struct cell *cell)
{
    struct index *index = NULL;
    int code = index_require(frame, &(struct index_keys){1, {{ARGS_SET}}}, &index);
    struct row_span rows = index ? index_find(index, &set).span : (struct row_span){0};
    for (size_t at = rows.begin; at < rows.end && code == SQLITE_OK; at++) {
        size_t row = span_row(rows, at);
        if ((code = frame_reach(frame, row, ARGS_KEY)) != SQLITE_OK)
            break;
        struct cell found = frame_cell(frame, row, ARGS_KEY);
        if (found.type == SQLITE_TEXT && bytes_equal(found.text, key.text))
            return read_value(frame, row, cell);
    }
    return code;
}

static int extract_remembered(struct args *args, sqlite3_value *set, sqlite3_value *key,
                              struct extraction **place, char **error)
{
    struct extraction wanted = {sqlite3_value_int64(set)};
    int code = frame_encode(args->texts, cell_of_value(key), &wanted.value);
    if (code == SQLITE_OK)
        code = region_reserve(args->store->connection, &args->remembered,
                              sizeof wanted << REMEMBERED_BITS);
    if (code != SQLITE_OK)
        return code;
    wanted.key = wanted.value.number;
    size_t at =
        ((uint64_t)wanted.set + hash_number((uint64_t)wanted.key)) % (1U << REMEMBERED_BITS);
    *place = (struct extraction *)args->remembered.data + at;
    if ((*place)->value.type && (*place)->set == wanted.set && (*place)->key == wanted.key)
        return SQLITE_OK;
    if (!should_seek(args, VALUE_SEEK_COST)) {
        *place = NULL;
        return args_open(args->view, error);
    }
    if ((code = extract_by_sql(args, set, key, &wanted.value, error)) == SQLITE_OK)
        **place = wanted;
    return code;
}

static int extract(struct args *args, sqlite3_value *set, sqlite3_value *key, struct cell *cell,
                   char **error)
{
    struct extraction unusual = {0}, *found = NULL;
    int code = SQLITE_OK;
    if (sqlite3_value_type(set) != SQLITE_INTEGER || sqlite3_value_type(key) != SQLITE_TEXT)
        code = extract_by_sql(args, set, key, &(found = &unusual)->value, error);
    else if (!args->view || !args->view->frame)
        code = extract_remembered(args, set, key, &found, error);
    if (code == SQLITE_OK && found) {
        *cell = frame_decode(args->texts, found->value);
    } else if (code == SQLITE_OK) {
        code = extract_from_frame(args->view->frame, cell_of_value(set), cell_of_value(key), cell);
        *error = frame_take_error(args->view->frame);
    }
    return code;
}

static void extract_arg(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    enum { SET, KEY };
    (void)count;
    if (sqlite3_value_type(arguments[SET]) == SQLITE_NULL)
        return;
    /* SQLite keeps it for as long as the statement runs with the same key. */
    struct args *kept = sqlite3_get_auxdata(call, KEY), *args = kept;
    struct cell cell = CELL_NULL;
    char *error = NULL;
    int code =
        kept && kept->store ? SQLITE_OK : current_args(sqlite3_user_data(call), &args, &error);
    if (code == SQLITE_OK)
        code = extract(args, arguments[SET], arguments[KEY], &cell, &error);
    if (code != SQLITE_OK) {
        store_return_failure(call, code, error);
        return;
    }
    cell_return(call, cell);
    if (!kept)
        sqlite3_set_auxdata(call, KEY, args, NULL);
}

int args_add(struct connection *connection)
{
    static const struct frame_source source = {
        {"id BIGINT, arg_set_id INTEGER, flat_key TEXT, key TEXT, int_value BIGINT, "
         "string_value TEXT, real_value REAL, value_type TEXT, display_value TEXT",
         ARGS_COLUMNS, .has_own_rowid = true, .rowid_column = ARGS_ID, .rows_per_key = ARGS_PER_SET,
         .key_column = ARGS_SET},
        describe,
        compute,
        .seek = seek};
    int code = frame_table_add(connection, ARGS_MODULE, &source, connection);
    if (code == SQLITE_OK)
        code = sqlite3_create_function(connection->db, "extract_arg", 2,
                                       SQLITE_UTF8 | SQLITE_DETERMINISTIC, connection, extract_arg,
                                       NULL, NULL);
    return code;
}
