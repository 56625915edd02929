#include "sql/statement.h"
#include "sql/tables/stored.h"
#include "sql/token.h"

struct stores {
    struct store *newest;
    sqlite3_stmt *version; /* While it is stepped, `main` is in a read transaction. */
    int readers;
};

static void free_store(struct store *store)
{
    LIST_FOR_EACH (table, &store->tables) {
        frame_release(table->frame);
        LIST_FREE(&table->columns);
    }
    LIST_FREE(&store->tables);
    arena_free(store->connection, &store->texts);
    region_free(store->connection, &store->reader);
    sqlite3_free(store);
}

static void release_stores(void *state)
{
    struct stores *stores = state;
    sqlite3_finalize(stores->version);
    for (struct store *store; (store = stores->newest);) {
        stores->newest = store->older;
        free_store(store);
    }
}

static const struct state_kind stores_kind = {sizeof(struct stores), release_stores};

static int explain(sqlite3 *db, int code, char **error)
{
    if (code != SQLITE_OK && !*error && code == sqlite3_errcode(db))
        *error = sqlite3_mprintf("%s", sqlite3_errmsg(db));
    return code;
}

int store_failure(const struct store *store, int code, char **error)
{
    return explain(store->connection->db, code, error);
}

int store_no_such_table(const char *name, char **error)
{
    *error = sqlite3_mprintf("no such table: main.%s", name);
    return SQLITE_ERROR;
}

void store_return_failure(sqlite3_context *call, int code, char *error)
{
    if (error)
        sqlite3_result_error(call, error, -1);
    sqlite3_result_error_code(call, code);
    sqlite3_free(error);
}

static int begin_reading(sqlite3 *db, struct stores *stores, int64_t *version, char **error)
{
    if (!stores->version && !(stores->version = statement_prepare(db, "PRAGMA main.data_version")))
        return explain(db, sqlite3_errcode(db), error);
    if (!stores->readers && !statement_next(stores->version))
        return explain(db, sqlite3_reset(stores->version), error);
    stores->readers++;
    *version = sqlite3_column_int64(stores->version, 0);
    return SQLITE_OK;
}

static void end_reading(struct stores *stores)
{
    if (--stores->readers == 0)
        sqlite3_reset(stores->version);
}

int store_begin_reading(struct store *store, char **error)
{
    struct stores *stores = connection_state(store->connection, &stores_kind);
    int64_t version = 0;
    int code = begin_reading(store->connection->db, stores, &version, error);
    if (code != SQLITE_OK || version == store->version)
        return code;
    end_reading(stores);
    *error = sqlite3_mprintf("another program changed the database while it was being read");
    return SQLITE_ERROR;
}

void store_end_reading(struct store *store)
{
    end_reading(connection_state(store->connection, &stores_kind));
}

int store_keep(struct store *store, struct bytes *text)
{
    void *copy = NULL;
    int code = arena_take(store->connection, &store->texts, text->size + 1, &copy);
    if (code == SQLITE_OK)
        text->data = text->size ? memcpy(copy, text->data, text->size) : copy;
    return code;
}

struct stored *store_find(const struct store *store, struct bytes name)
{
    LIST_FOR_EACH (table, &store->tables)
        if (names_equal(table->name, name))
            return table;
    return NULL;
}

static int list_tables(struct store *store, char **error)
{
    enum { IS_INDEX, NAME, TABLE, ROOT, SQL };
    sqlite3 *db = store->connection->db;
    sqlite3_stmt *row =
        statement_prepare(db, "SELECT type = 'index', name, tbl_name, rootpage, sql "
                              "FROM main.sqlite_master WHERE type != 'trigger'");
    int code = row ? SQLITE_OK : sqlite3_errcode(db);
    while (code == SQLITE_OK && statement_next(row)) {
        struct stored table = {store, column_bytes(row, TABLE), column_bytes(row, SQL),
                               sqlite3_column_int64(row, ROOT)};
        if (sqlite3_column_int(row, IS_INDEX)) {
            struct stored *indexed = store_find(store, table.name);
            if (indexed && !bytes_start_with(column_bytes(row, NAME), BYTES(STORED_INDEX_PREFIX)))
                indexed->has_own_index = true;
        } else if ((code = store_keep(store, &table.name)) == SQLITE_OK &&
                   (code = store_keep(store, &table.sql)) == SQLITE_OK) {
            code = LIST_PUSH(&store->tables, table) ? SQLITE_OK : SQLITE_NOMEM;
        }
    }
    int ending = sqlite3_finalize(row);
    return explain(db, code == SQLITE_OK ? ending : code, error);
}

static int add_store(struct connection *connection, struct stores *stores, int64_t version,
                     char **error)
{
    struct store *store = sqlite3_malloc64(sizeof *store);
    if (!store)
        return SQLITE_NOMEM;
    *store = (struct store){connection, stores->newest, version};
    btree_file_open(connection->db, &store->file);
    int code = list_tables(store, error);
    if (code == SQLITE_OK)
        stores->newest = store;
    else
        free_store(store);
    return code;
}

int store_current(struct connection *connection, struct store **store, char **error)
{
    struct stores *stores = connection_state(connection, &stores_kind);
    int64_t version = 0;
    int code = stores ? begin_reading(connection->db, stores, &version, error) : SQLITE_NOMEM;
    if (code != SQLITE_OK)
        return code;
    if (!stores->newest || stores->newest->version != version)
        code = add_store(connection, stores, version, error);
    end_reading(stores);
    *store = stores->newest;
    return code;
}

int stored_named(struct connection *connection, const char *name, struct stored **table,
                 char **error)
{
    struct store *store = NULL;
    int code = store_current(connection, &store, error);
    if (code != SQLITE_OK)
        return code;
    *table = store_find(store, bytes_of(name));
    return *table ? stored_open(*table, error) : store_no_such_table(name, error);
}
