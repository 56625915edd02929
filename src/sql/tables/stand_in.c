#include "sql/tables/stand_in.h"

#include "sql/statement.h"
#include "sql/tables/args.h"
#include "sql/token.h"

#define MODULE "__stored"
#define VIEW "CREATE VIEW"

/* A column that refers to another table has about as many values as that has rows. */
static int count_distinct(struct stand_in *stand_in, const struct stored *table, char **error)
{
    static const char *const references[][2] = {{"track_id", "_track"},
                                                {"utid", "_thread"},
                                                {"waker_utid", "_thread"},
                                                {"upid", "_process"}};
    if (!LIST_RESERVE(&stand_in->distinct, table->columns.count))
        return SQLITE_NOMEM;
    memset(stand_in->distinct.items, 0, table->columns.count * sizeof(size_t));
    int code = SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(references) && code == SQLITE_OK; i++) {
        int column = stored_find_column(table, bytes_of(references[i][0]));
        struct stored *other = store_find(table->store, bytes_of(references[i][1]));
        if (column >= 0 && other && (code = stored_open(other, error)) == SQLITE_OK)
            stand_in->distinct.items[column] = MIN(other->frame->rows, table->frame->rows);
    }
    return code;
}

/* No column is declared NOT NULL, though that would speed up min(): SQLite 3.40 then takes
 * `ts IS NULL` to be false even beside an aggregate over no rows. */
int stand_in_describe(struct stand_in *stand_in, struct frame_shape *shape, char **error)
{
    struct stored *table = NULL;
    int code = stored_named(stand_in->connection, stand_in->name, &table, error);
    if (code != SQLITE_OK || (code = count_distinct(stand_in, table, error)) != SQLITE_OK)
        return code;
    sqlite3_str *columns = sqlite3_str_new(NULL);
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct stored_column *column = &table->columns.items[i];
        sqlite3_str_appendf(columns, "%s\"%w\" %.*s", i ? ", " : "", column->name.data,
                            BYTES_FORMAT(column->declared_type));
        if (stored_column_is_id(column) && i < LAZY_COLUMNS_MAX)
            shape->unique_columns |= COLUMN_BIT(i);
    }
    sqlite3_free(stand_in->columns);
    shape->columns = stand_in->columns = sqlite3_str_finish(columns);
    shape->column_count = (int)table->columns.count;
    shape->rows = table->frame->rows;
    shape->distinct = stand_in->distinct.items;
    shape->has_own_rowid = table->id >= 0;
    shape->rowid_column = table->id;
    stand_in->described = table;
    return shape->columns ? SQLITE_OK : SQLITE_NOMEM;
}

static bool have_same_columns(const struct stored *a, const struct stored *b)
{
    bool are_same = a->columns.count == b->columns.count && a->id == b->id;
    for (size_t i = 0; are_same && i < a->columns.count; i++)
        are_same = bytes_equal(a->columns.items[i].name, b->columns.items[i].name);
    return are_same;
}

int stand_in_open(const struct stand_in *stand_in, struct stored **table, char **error)
{
    int code = stored_named(stand_in->connection, stand_in->name, table, error);
    if (code != SQLITE_OK || *table == stand_in->described ||
        have_same_columns(*table, stand_in->described))
        return code;
    *error = sqlite3_mprintf("another program changed the columns of %s", stand_in->name);
    return SQLITE_ERROR;
}

void stand_in_clear(struct stand_in *stand_in)
{
    sqlite3_free(stand_in->columns);
    LIST_FREE(&stand_in->distinct);
}

static int describe(void *context, struct frame_shape *shape, char **error)
{
    return stand_in_describe(context, shape, error);
}

static int compute(struct connection *connection, void *context, sqlite3_value **arguments,
                   struct frame **rows, char **error)
{
    (void)connection, (void)arguments;
    struct stored *table = NULL;
    int code = stand_in_open(context, &table, error);
    if (code == SQLITE_OK)
        *rows = frame_retain(table->frame);
    return code;
}

static void release(void *context)
{
    stand_in_clear(context);
    sqlite3_free(context);
}

static int create(struct connection *connection, int count, const char *const *words,
                  void **context, char **error)
{
    if (count != 1) {
        *error = sqlite3_mprintf(MODULE " takes the name of one stored table");
        return SQLITE_ERROR;
    }
    struct bytes name = token_name(token_at(bytes_of(*words), 0));
    struct stand_in *stand_in = sqlite3_malloc64(sizeof *stand_in + name.size + 1);
    if (!stand_in)
        return SQLITE_NOMEM;
    *stand_in = (struct stand_in){
        connection, sqlite3_snprintf((int)name.size + 1, (char *)(stand_in + 1), "%s", name.data)};
    *context = stand_in;
    return SQLITE_OK;
}

/* Of the private tables, only those that copied views join. */
static bool is_wanted(const struct stored *table)
{
    static const char *const joined[] = {"_track", "_thread", "_process"};
    for (size_t i = 0; i < COUNT_OF(joined); i++)
        if (strcmp(table->name.data, joined[i]) == 0)
            return true;
    return table->name.data[0] != '_' && !strchr(table->name.data, '"');
}

static bool reads_stand_in(const struct stored *view)
{
    struct token before = {0};
    FOR_EACH_TOKEN (token, view->sql) {
        const struct stored *source = token_is(before, "FROM") || token_is(before, "JOIN")
                                          ? store_find(view->store, token_name(token))
                                          : NULL;
        if (source && source->has_stand_in)
            return true;
        before = token;
    }
    return false;
}

/* Takes over `sql`. */
static int declare(sqlite3_stmt *insert, struct stored *table, char *sql)
{
    if (!sql)
        return SQLITE_NOMEM;
    table->has_stand_in = true;
    sqlite3_bind_text(insert, 1, strncmp(sql, VIEW, strlen(VIEW)) ? "table" : "view", -1,
                      SQLITE_STATIC);
    sqlite3_bind_text(insert, 2, table->name.data, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 3, sql, -1, sqlite3_free);
    sqlite3_step(insert);
    return sqlite3_reset(insert);
}

static int declare_table(sqlite3_stmt *insert, struct stored *table)
{
    const char *name = table->name.data;
    if (strcmp(name, "args") == 0 && args_are_known(table))
        return declare(insert, table,
                       sqlite3_mprintf("CREATE VIRTUAL TABLE args USING " ARGS_MODULE));
    const struct stored *base = stored_guess_base(table);
    table->is_empty = base && btree_is_empty(&table->store->file, base->root);
    if (!base || table->is_empty || table->has_own_index)
        return SQLITE_OK;
    return declare(
        insert, table,
        sqlite3_mprintf("CREATE VIRTUAL TABLE \"%w\" USING " MODULE "(\"%w\")", name, name));
}

static int declare_all(struct store *store, sqlite3_stmt *insert)
{
    int code = SQLITE_OK;
    LIST_FOR_EACH (table, &store->tables)
        if (code == SQLITE_OK && is_wanted(table))
            code = declare_table(insert, table);
    LIST_FOR_EACH (view, &store->tables)
        if (code == SQLITE_OK && !view->has_stand_in && !view->is_empty && is_wanted(view) &&
            bytes_start_with(view->sql, BYTES(VIEW)) && reads_stand_in(view))
            code = declare(insert, view, sqlite3_mprintf("%s", view->sql.data));
    return code;
}

/* CREATE VIRTUAL TABLE would describe each table now, though a query reads few. So the schema's
 * rows are written directly, and a new schema version makes SQLite read them. */
static int write_schema(struct store *store)
{
    sqlite3 *db = store->connection->db;
    sqlite3_stmt *insert = NULL, *version = statement_prepare(db, "PRAGMA temp.schema_version");
    char *ending =
        sqlite3_mprintf("PRAGMA temp.schema_version = %d; RELEASE stand_ins",
                        statement_next(version) ? sqlite3_column_int(version, 0) + 1 : 1);
    sqlite3_finalize(version);
    sqlite3_db_config(db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    int code = ending ? sqlite3_exec(db, "SAVEPOINT stand_ins", NULL, NULL, NULL) : SQLITE_NOMEM;
    if (code == SQLITE_OK)
        code = sqlite3_prepare_v2(db, "INSERT INTO temp.sqlite_master VALUES (?1, ?2, ?2, 0, ?3)",
                                  -1, &insert, NULL);
    if (code == SQLITE_OK)
        code = declare_all(store, insert);
    sqlite3_finalize(insert);
    if (code == SQLITE_OK)
        code = sqlite3_exec(db, ending, NULL, NULL, NULL);
    sqlite3_free(ending);
    sqlite3_db_config(db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 0, NULL);
    /* Only a statement that runs notices the new version. */
    return code == SQLITE_OK
               ? sqlite3_exec(db, "SELECT 1 FROM temp.sqlite_master LIMIT 0", NULL, NULL, NULL)
               : code;
}

int stand_ins_add(struct connection *connection)
{
    static const struct frame_source source = {
        .describe = describe, .compute = compute, .release = release};
    struct store *store = NULL;
    char *error = NULL; /* The connection has it too. */
    int code = store_current(connection, &store, &error);
    if (code == SQLITE_OK && store_find(store, BYTES("_slice")) &&
        (code = frame_module_add(connection, MODULE, &source, create)) == SQLITE_OK &&
        (code = store_begin_reading(store, &error)) == SQLITE_OK) {
        code = write_schema(store);
        store_end_reading(store);
    }
    sqlite3_free(error);
    return code;
}
