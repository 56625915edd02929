#include "parquet/fixtures.h"

#include "parquet/reader.h"
#include "sql/statement.h"

#include <glob.h>

static struct parquet_reader *open_reader(const char *path)
{
    struct error error;
    struct parquet_reader *reader = parquet_reader_open(path, &error);
    cr_assert(reader, "%s", error.message);
    return reader;
}

static const char *list_columns(struct parquet_schema schema, const char *quote, bool has_types)
{
    struct buffer list = {0};
    for (size_t i = 0; i < schema.count; i++)
        buffer_printf(&list, "%s%s%s%s%s%s", i ? ", " : "", quote, schema.fields[i].name, quote,
                      has_types ? " " : "", has_types ? type_name(schema.fields[i].type) : "");
    return list.items;
}

const char *parquet_columns(const char *path)
{
    return list_columns(parquet_reader_schema(open_reader(path)), "", true);
}

static sqlite3_stmt *create(sqlite3 *db, const char *table, struct parquet_schema schema)
{
    struct error error;
    cr_assert(statements_run(db, &error,
                             "DROP TABLE IF EXISTS \"%w\"; CREATE TABLE \"%w\" (%s, %s)", table,
                             table, list_columns(schema, "\"", false), "parquet_file"),
              "%s", error.message);
    struct buffer insert = {0};
    buffer_printf(&insert, "INSERT INTO \"%s\" VALUES (?", table);
    for (size_t i = 0; i < schema.count; i++)
        buffer_append(&insert, BYTES(", ?"));
    buffer_append(&insert, BYTES(")"));
    return statement_prepare(db, insert.items);
}

static void load_file(sqlite3_stmt *insert, const char *path)
{
    struct parquet_reader *reader = open_reader(path);
    int count = (int)parquet_reader_schema(reader).count;
    bool is_stored = true;
    for (const struct cell *row; (row = parquet_read_row(reader));) {
        for (int i = 0; i <= count; i++)
            cell_bind(insert, i + 1, i < count ? row[i] : cell_text(path));
        is_stored &= sqlite3_step(insert) == SQLITE_DONE;
        sqlite3_reset(insert);
    }
    struct error error = {""};
    cr_assert(is_stored && parquet_reader_check(reader, &error), "%s", error.message);
}

void parquet_load(const char *database, const char *table, const char *pattern)
{
    glob_t files;
    cr_assert_eq(glob(pattern, 0, NULL, &files), 0, "no file matches %s", pattern);
    sqlite3 *db = NULL;
    sqlite3_open(database, &db);
    sqlite3_exec(db, "PRAGMA synchronous = OFF; BEGIN", NULL, NULL, NULL);
    sqlite3_stmt *insert = create(db, table, parquet_reader_schema(open_reader(files.gl_pathv[0])));
    const char *columns = parquet_columns(files.gl_pathv[0]);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        cr_assert_str_eq(parquet_columns(files.gl_pathv[i]), columns);
        load_file(insert, files.gl_pathv[i]);
    }
    sqlite3_finalize(insert);
    sqlite3_exec(db, "COMMIT", NULL, NULL, NULL);
    sqlite3_close(db);
    globfree(&files);
}

const char *parquet_rows(const char *path)
{
    parquet_load("parquet-rows.db", "loaded", path);
    return query("parquet-rows.db", "SELECT %s FROM loaded",
                 list_columns(parquet_reader_schema(open_reader(path)), "\"", false));
}
