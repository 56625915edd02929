#include "storage/database.h"

#include "base/alloc.h"
#include "storage/arg_sets.h"
#include "storage/btree.h"
#include "storage/open.h"

#include <stdarg.h>
#include <stdio.h>

enum { RESIDENT_ROWS_PER_JOB = 1 << 15 };

void database_init(struct database *db, const struct schema *schema, struct page_file *file,
                   struct helpers *helpers)
{
    *db = (struct database){.tables = pool_alloc(schema->table_count * sizeof *db->tables),
                            .schema = schema,
                            .jobs = {file, helpers},
                            .arg_sets.db = db};
    for (size_t i = 0; i < schema->table_count; i++)
        table_init(&db->tables[i], schema->tables[i], &db->jobs);
}

string_id intern_printf(struct database *db, const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int size = vasprintf(&text, format, values);
    va_end(values);
    string_id id = intern(db, (struct bytes){allocated(size < 0 ? NULL : text), (size_t)size});
    free(text);
    return id;
}

int64_t database_row_count(const struct database *db)
{
    int64_t count = 0;
    for (size_t i = 0; i < db->schema->table_count; i++)
        count += db->tables[i].count;
    return count;
}

/* Some rows of a resident table. */
struct resident_job {
    struct page_job job;
    struct table *table;
    const struct strings *strings;
    int64_t first_id, end_id;
    struct bytes leaves;
};

static void write_resident(struct page_job *base, struct btree_writer *writer, unsigned thread)
{
    (void)thread;
    struct resident_job *job = (struct resident_job *)base;
    job->leaves = pool_copy(
        btree_write_resident(writer, job->table, job->first_id, job->end_id, job->strings));
}

static void accept_resident(struct page_job *base)
{
    const struct resident_job *job = (struct resident_job *)base;
    VEC_PUSH(&job->table->leaves, job->leaves);
}

static void submit_resident(struct database *db, struct table *table)
{
    for (int64_t id = 0; id < table->count; id += RESIDENT_ROWS_PER_JOB) {
        struct resident_job *job = pool_alloc(sizeof *job);
        *job = (struct resident_job){{.write = write_resident, .accept = accept_resident},
                                     table,
                                     &db->strings,
                                     id,
                                     MIN(id + RESIDENT_ROWS_PER_JOB, table->count)};
        page_jobs_submit(&db->jobs, &table->queue, &job->job);
    }
}

static void fill_string_table(struct table *table, const struct strings *strings)
{
    for (int64_t id = 0; id <= (int64_t)strings->last_interned; id++)
        *(int64_t *)table_add(table, sizeof id) = id;
}

void database_submit_rest(struct database *db)
{
    arg_sets_write_all(db);
    for (struct table *table = db->tables; table < db->tables + db->schema->table_count; table++) {
        if (!strcmp(table->spec->name, "_string"))
            fill_string_table(table, &db->strings);
        if (table->spec->streamed)
            table_submit_rest(table);
        else if (table->blocks.count)
            submit_resident(db, table);
    }
}

static uint32_t write_root(struct btree_writer *writer, const struct table *table)
{
    struct buffer leaves = {0};
    VEC_FOR_EACH (list, &table->leaves)
        buffer_append(&leaves, *list);
    const uint32_t root = btree_write_root(writer, table->spec, buffer_bytes(&leaves));
    VEC_FREE(&leaves);
    return root;
}

static const struct column_spec master_columns[] = {{"type", COLUMN_TEXT},
                                                    {"name", COLUMN_TEXT},
                                                    {"tbl_name", COLUMN_TEXT},
                                                    {"rootpage", COLUMN_INTEGER},
                                                    {"sql", COLUMN_TEXT}};
static const struct table_spec master_spec = {.columns = master_columns,
                                              .column_count = COUNT_OF(master_columns),
                                              .id_position = COUNT_OF(master_columns)};

/* A view has no root. */
static void declare(struct table *master, struct strings *strings, const char *name, uint32_t root,
                    const char *sql)
{
    const string_id name_id = strings_add_inline(strings, name);
    const int64_t row[] = {strings_add_inline(strings, root ? "table" : "view"), name_id, name_id,
                           root, strings_add_inline(strings, sql)};
    memcpy(table_extend(master, sizeof row), row, sizeof row);
}

void database_write_pages(struct database *db)
{
    database_submit_rest(db);
    for (size_t i = 0; i < db->schema->table_count; i++)
        page_jobs_drain(&db->jobs, &db->tables[i].queue);
    struct btree_writer *writer = page_jobs_writer(&db->jobs, 0);
    const struct schema *schema = db->schema;
    struct table master;
    table_init(&master, &master_spec, &db->jobs);
    table_add(&master, COUNT_OF(master_columns) * sizeof(int64_t)); /* Its rowids start at 1. */
    for (const struct table *table = db->tables; table < db->tables + schema->table_count;
         table++) {
        const struct table_spec *spec = table->spec;
        if (!table->count && spec->empty_view_sql && db->jobs.file->halvings)
            declare(&master, &db->strings, spec->name, 0, spec->empty_view_sql);
        else
            declare(&master, &db->strings, spec->name, write_root(writer, table), spec->sql);
    }
    for (size_t i = 0; i < schema->view_count; i++)
        declare(&master, &db->strings, schema->views[i].name, 0, schema->views[i].sql);
    uint8_t first[PAGE_BYTES_MAX];
    btree_fill_first_page(
        writer, btree_write_resident(writer, &master, 1, master.count, &db->strings), first);
    btree_writer_flush(writer);
    page_file_write_first(db->jobs.file, first, DATABASE_APPLICATION_ID, DATABASE_FORMAT_VERSION);
}

static bool run_once(sqlite3_stmt *statement)
{
    return sqlite3_step(statement) == SQLITE_DONE && sqlite3_reset(statement) == SQLITE_OK;
}

static void bind_cell(sqlite3_stmt *statement, int parameter, enum column_type type, int64_t cell)
{
    double real;
    memcpy(&real, &cell, sizeof real);
    if (type == COLUMN_REAL)
        sqlite3_bind_double(statement, parameter, real);
    else if (cell == (type == COLUMN_STRING_ID ? NULL_STRING : NULL_CELL))
        sqlite3_bind_null(statement, parameter);
    else
        sqlite3_bind_int64(statement, parameter, cell);
}

static bool apply_late_changes(sqlite3 *file, const struct table *table)
{
    sqlite3_stmt *updates[STREAMED_COLUMNS_MAX] = {0};
    bool done = true;
    for (size_t i = 0; done && i < table->late_changes.count; i++) {
        const struct late_change *change = &table->late_changes.items[i];
        const struct column_spec *column = &table->spec->columns[change->column];
        sqlite3_stmt **update = &updates[change->column];
        if (!*update) {
            char *sql = xasprintf("UPDATE %s SET [%s] = ?1 WHERE rowid = ?2", table->spec->name,
                                  column->name);
            sqlite3_prepare_v2(file, sql, -1, update, NULL);
            free(sql);
        }
        bind_cell(*update, 1, column->type, change->value);
        sqlite3_bind_int64(*update, 2, change->id);
        done = run_once(*update);
    }
    for (size_t i = 0; i < COUNT_OF(updates); i++)
        sqlite3_finalize(updates[i]);
    return done;
}

static bool execute(sqlite3 *file, const char *sql)
{
    return sqlite3_exec(file, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static bool has_late_changes(const struct database *db)
{
    for (size_t i = 0; i < db->schema->table_count; i++)
        if (db->tables[i].late_changes.count)
            return true;
    return false;
}

bool database_finish(const struct database *db, const char *path, const char *name,
                     struct error *error)
{
    if (!has_late_changes(db))
        return true;
    /* Nobody else knows of the file yet, so it needs no journal and no locks. */
    sqlite3 *file = NULL;
    bool done =
        sqlite3_open_v2(path, &file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none") ==
            SQLITE_OK &&
        execute(file,
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16384;"
                "BEGIN");
    for (size_t i = 0; done && i < db->schema->table_count; i++)
        done = apply_late_changes(file, &db->tables[i]);
    done = done && execute(file, "COMMIT");
    if (!done)
        fail(error, "cannot write %s: %s", name,
             sqlite3_system_errno(file) ? strerror(sqlite3_system_errno(file))
                                        : sqlite3_errmsg(file));
    sqlite3_close(file);
    return done;
}
