#include "catalog/catalog.h"

#include "base/alloc.h"
#include "base/folders.h"
#include "base/lock.h"
#include "catalog/metric_store.h"
#include "query/open.h"
#include "query/rows.h"
#include "sql/functions/functions.h"
#include "storage/open.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x546d6c43 /* "TmlC" */ };

static const char schema[] =
    "CREATE TABLE trace (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  source TEXT NOT NULL,   -- file, or file/member\n"
    "  file TEXT NOT NULL,\n"
    "  member TEXT,\n"
    "  path TEXT,              -- the database, relative to this folder; NULL if there is none\n"
    "  status TEXT NOT NULL CHECK (status IN ('ok', 'damaged', 'failed', 'skipped')),\n"
    "  error TEXT,\n"
    "  format TEXT,\n"
    "  content_hash TEXT,      -- XXH3-128\n"
    "  source_bytes INTEGER,\n"
    "  trace_bytes INTEGER,\n"
    "  database_bytes INTEGER,\n"
    "  row_count INTEGER,\n"
    "  seconds REAL,\n"
    "  converter_version TEXT,\n"
    "  recorded_at TEXT,       -- UTC, as YYYY-MM-DD HH:MM:SS.SSS\n"
    "  benchmark TEXT,\n"
    "  benchmark_description TEXT,\n"
    "  story TEXT,\n"
    "  label TEXT,\n"
    "  run_index INTEGER,\n"
    "  had_failures INTEGER,\n"
    "  superseded INTEGER NOT NULL DEFAULT 0, -- the source has since held other content\n"
    "  pruned INTEGER NOT NULL DEFAULT 0,\n"
    "  file_stamp INTEGER,     -- changes with the file's size and times\n"
    "  UNIQUE (source, content_hash)\n"
    ");\n"
    "CREATE INDEX trace_by_file ON trace (file, file_stamp);\n"
    "CREATE TABLE tag (\n"
    "  trace_id INTEGER NOT NULL REFERENCES trace,\n"
    "  key TEXT NOT NULL,      -- 'story_tag' for the trace's own\n"
    "  value TEXT NOT NULL,\n"
    "  PRIMARY KEY (trace_id, key, value)\n"
    ") WITHOUT ROWID;\n"
    "CREATE TABLE _finished_archive (file TEXT PRIMARY KEY, file_stamp INTEGER) WITHOUT ROWID;\n"
    "CREATE TABLE _numbering (last_final_id INTEGER NOT NULL);\n"
    "INSERT INTO _numbering VALUES (0);";

static bool fail_catalog(const struct catalog *catalog, struct error *error)
{
    return fail(error, "%s/" CATALOG_NAME ": %s", catalog->folder, sqlite3_errmsg(catalog->db));
}

_Noreturn static void give_up(const struct catalog *catalog)
{
    struct error error;
    fail_catalog(catalog, &error);
    sqlite3_exec(catalog->db, "ROLLBACK", NULL, NULL, NULL);
    fatal("%s", error.message);
}

static bool open_file(struct catalog *catalog, const char *path, enum catalog_access access,
                      struct error *error)
{
    static const int modes[] = {[CATALOG_READ] = O_RDONLY,
                                [CATALOG_COPY] = O_RDONLY,
                                [CATALOG_WRITE] = O_RDWR,
                                [CATALOG_CREATE] = O_RDWR | O_CREAT};
    catalog->lock = open(path, modes[access] | O_CLOEXEC, 0666);
    if (catalog->lock < 0 && errno == ENOENT)
        return fail(error, "%s has no " CATALOG_NAME "; 'tracemill batch' makes one",
                    catalog->folder);
    if (catalog->lock < 0)
        return fail_errno(error, "cannot open %s", path);
    enum lock_result lock = modes[access] == O_RDONLY ? LOCK_TAKEN : lock_take(catalog->lock);
    if (lock == LOCK_BUSY)
        return fail(error, "%s is in use: another tracemill is already writing to it",
                    catalog->folder);
    return lock == LOCK_TAKEN ||
           fail(error,
                "cannot write to %s: its file system has no locks (%s), which a catalog needs; "
                "mount it with locks, or work on a local disk and copy the folder",
                catalog->folder, strerror(errno));
}

bool catalog_is_being_written(const struct catalog *catalog)
{
    return lock_is_held_by_another(catalog->lock);
}

bool catalog_is_writable(const struct catalog *catalog)
{
    return !sqlite3_db_readonly(catalog->db, "main") && access(catalog->folder, W_OK) == 0;
}

static void create_tables(struct catalog *catalog)
{
    catalog_execute(catalog,
                    "PRAGMA synchronous = OFF; BEGIN; PRAGMA application_id = %d;"
                    "PRAGMA user_version = %d; %s COMMIT; PRAGMA synchronous = FULL",
                    APPLICATION_ID, CATALOG_FORMAT, schema);
    catalog->format = CATALOG_FORMAT;
}

static bool check_format(struct catalog *catalog, enum catalog_access access, struct error *error)
{
    sqlite3_stmt *row = statement_prepare(
        catalog->db, "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
                     "FROM pragma_application_id, pragma_user_version");
    bool is_read = statement_next(row) || fail_catalog(catalog, error);
    int application = sqlite3_column_int(row, 0);
    catalog->format = sqlite3_column_int(row, 1);
    bool is_new = application == 0 && sqlite3_column_int(row, 2) == 0;
    sqlite3_finalize(row);
    if (!is_read)
        return false;
    if (is_new && access == CATALOG_CREATE)
        create_tables(catalog);
    else if (application != APPLICATION_ID)
        return fail(error, "%s/" CATALOG_NAME " is not a tracemill catalog", catalog->folder);
    else if (catalog->format > CATALOG_FORMAT)
        return fail(error,
                    "%s/" CATALOG_NAME " has format version %d, and this tracemill reads up to "
                    "version %d: it needs a newer tracemill",
                    catalog->folder, catalog->format, CATALOG_FORMAT);
    return true;
}

/* SQLite keeps a database with no name in memory, and then in a file that vanishes. */
static sqlite3 *open_temporary(void)
{
    sqlite3 *db = NULL;
    if (sqlite3_open("", &db) != SQLITE_OK)
        fatal("cannot make a temporary catalog: %s", sqlite3_errmsg(db));
    return db;
}

static bool switch_to_copy(struct catalog *catalog, struct error *error)
{
    sqlite3 *original = catalog->db;
    catalog->connection.db = catalog->db = open_temporary();
    sqlite3_backup *backup = sqlite3_backup_init(catalog->db, "main", original, "main");
    bool is_copied = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
    sqlite3_backup_finish(backup);
    sqlite3_close(original);
    return is_copied || fail_catalog(catalog, error);
}

void catalog_shrink(struct catalog *catalog)
{
    if (catalog_run(catalog,
                    "SELECT 10 * freelist_count > page_count "
                    "FROM pragma_freelist_count, pragma_page_count",
                    NULL, 0))
        sqlite3_exec(catalog->db, "VACUUM", NULL, NULL, NULL);
}

/* Format 2 differs from 1 only in how metrics are stored. */
static void migrate(struct catalog *catalog)
{
    catalog_execute(catalog, "BEGIN IMMEDIATE");
    if (metric_store_exists(catalog, "main"))
        metric_store_migrate(catalog);
    catalog_execute(catalog, "PRAGMA user_version = %d; COMMIT", CATALOG_FORMAT);
    catalog->format = CATALOG_FORMAT;
    catalog_shrink(catalog);
}

static struct catalog *new_catalog(const char *folder)
{
    struct catalog *catalog = xmalloc(sizeof *catalog);
    *catalog = (struct catalog){.folder = xstrdup(folder), .lock = -1};
    return catalog;
}

struct catalog *catalog_open_temporary(const char *folder)
{
    struct catalog *catalog = new_catalog(folder);
    catalog->connection.db = catalog->db = open_temporary();
    create_tables(catalog);
    return catalog;
}

static bool open_database(struct catalog *catalog, const char *path, struct error *error)
{
    bool is_open = database_open_file(path, &catalog->db, SQLITE_OPEN_READWRITE);
    catalog->connection.db = catalog->db;
    return is_open || fail_catalog(catalog, error);
}

struct catalog *catalog_open(const char *folder, enum catalog_access access, struct error *error)
{
    if (!*folder) {
        fail(error, "the folder's name is empty");
        return NULL;
    }
    struct catalog *catalog = new_catalog(folder);
    char *path = xasprintf("%s/" CATALOG_NAME, folder);
    /* Even a reader asks for write access, to roll back what a killed writer left half done. */
    bool is_open = (access != CATALOG_CREATE || folders_make(folder, error)) &&
                   open_file(catalog, path, access, error) && open_database(catalog, path, error) &&
                   sqlite3_busy_timeout(catalog->db, QUERY_BUSY_MILLISECONDS) == SQLITE_OK &&
                   check_format(catalog, access, error) &&
                   (access != CATALOG_COPY || switch_to_copy(catalog, error));
    free(path);
    if (!is_open) {
        catalog_close(catalog);
        return NULL;
    }
    if (access != CATALOG_READ && catalog->format < CATALOG_FORMAT)
        migrate(catalog);
    if (functions_add(&catalog->connection) != SQLITE_OK)
        give_up(catalog);
    return catalog;
}

void catalog_close(struct catalog *catalog)
{
    if (!catalog)
        return;
    connection_close(&catalog->connection);
    if (catalog->lock >= 0)
        close(catalog->lock);
    free(catalog->folder);
    free(catalog);
}

sqlite3_stmt *catalog_prepare_where(struct catalog *catalog, const char *columns,
                                    const char *condition)
{
    struct name_list tags = catalog_list(
        catalog, "SELECT printf(', (SELECT min(value) FROM tag WHERE trace_id = id AND key = %Q "
                 "COLLATE NOCASE)"
                 " AS \"%w\"', key, key) FROM tag "
                 "WHERE key COLLATE NOCASE NOT IN (SELECT name FROM pragma_table_info('trace')) "
                 "GROUP BY key COLLATE NOCASE LIMIT 1000");
    struct buffer sql = {0};
    buffer_printf(&sql, "SELECT %s FROM (SELECT *", columns);
    VEC_FOR_EACH (tag, &tags)
        buffer_append(&sql, bytes_of(*tag));
    buffer_printf(&sql, " FROM trace) AS trace WHERE (%s\n) ORDER BY id",
                  condition ? condition : "true");
    sqlite3_stmt *statement = statement_prepare(catalog->db, sql.items);
    VEC_FREE(&sql);
    VEC_FREE(&tags);
    return statement;
}

bool catalog_select(struct catalog *catalog, const char *condition,
                    struct catalog_selection *selection, struct error *error)
{
    *selection = (struct catalog_selection){0};
    sqlite3_stmt *row = catalog_prepare_where(catalog, "id, source, ? || '/' || path", condition);
    if (!row)
        return fail_catalog(catalog, error);
    cells_bind(row, CELLS(cell_text(catalog->folder)));
    while (statement_next(row)) {
        if (!column_text(row, 2))
            continue;
        VEC_PUSH(&selection->traces,
                 (struct catalog_trace){sqlite3_column_int64(row, 0), column_copy(row, 1)});
        VEC_PUSH(&selection->paths, column_copy(row, 2));
    }
    return sqlite3_finalize(row) == SQLITE_OK || fail_catalog(catalog, error);
}

sqlite3_stmt *catalog_prepare(const struct catalog *catalog, const char *sql)
{
    sqlite3_stmt *statement = statement_prepare(catalog->db, sql);
    if (!statement)
        give_up(catalog);
    return statement;
}

sqlite3_stmt *catalog_query(struct catalog *catalog, const char *sql, const struct cell *parameters,
                            int count)
{
    sqlite3_stmt *statement = connection_statement(&catalog->connection, sql);
    if (!statement)
        give_up(catalog);
    sqlite3_reset(statement);
    cells_bind(statement, parameters, count);
    return statement;
}

bool catalog_step(const struct catalog *catalog, sqlite3_stmt *statement)
{
    int code = sqlite3_step(statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        give_up(catalog);
    return code == SQLITE_ROW;
}

int64_t catalog_run(struct catalog *catalog, const char *sql, const struct cell *parameters,
                    int count)
{
    int64_t value = 0;
    for (sqlite3_stmt *row = catalog_query(catalog, sql, parameters, count);
         catalog_step(catalog, row);)
        value = sqlite3_column_int64(row, 0);
    return value;
}

struct name_list catalog_list(struct catalog *catalog, const char *sql)
{
    struct name_list list = {0};
    for (sqlite3_stmt *row = catalog_query(catalog, sql, NULL, 0); catalog_step(catalog, row);)
        VEC_PUSH(&list, column_copy(row, 0));
    return list;
}

void catalog_execute(const struct catalog *catalog, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *sql = allocated(sqlite3_vmprintf(format, values));
    va_end(values);
    if (sqlite3_exec(catalog->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        give_up(catalog);
    sqlite3_free(sql);
}
