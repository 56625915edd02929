#include "core/page_check.h"

#include "storage/arg_list.h"
#include "storage/btree.h"
#include "storage/database.h"

#include <fcntl.h>
#include <math.h>
#include <sqlite3.h>
#include <unistd.h>

enum { STREAMED, KEYED, RESIDENT, WIDE, TABLE_COUNT, WIDE_COLUMNS = 150, TEXTS = 64 };

static const struct column_spec numbers[] = {
    {"a", COLUMN_INTEGER}, {"dur", COLUMN_INTEGER}, {"r", COLUMN_REAL}, {"s", COLUMN_STRING_ID}};
static const struct column_spec mixed[] = {
    {"t", COLUMN_TEXT}, {"a", COLUMN_INTEGER}, {"r", COLUMN_REAL}, {"u", COLUMN_TEXT}};

struct fixture {
    const struct page_check *check;
    struct column_spec wide_columns[WIDE_COLUMNS];
    struct table_spec specs[TABLE_COUNT];
    const struct table_spec *spec_list[TABLE_COUNT];
    struct schema schema;
    struct database db;
    struct map changed; /* New durations, by row. */
};

static void define_tables(struct fixture *fixture)
{
    struct buffer wide = {0};
    buffer_printf(&wide, "CREATE TABLE wide (id INTEGER PRIMARY KEY");
    for (size_t i = 0; i < WIDE_COLUMNS; i++) {
        fixture->wide_columns[i] = (struct column_spec){"", i % 9 ? COLUMN_INTEGER : COLUMN_TEXT};
        buffer_printf(&wide, ", c%zu %s", i, i % 9 ? "INTEGER" : "TEXT");
    }
    buffer_printf(&wide, ")");
    const struct row_layout layout = {.width = 4, .reals = 1 << 2, .string_ids = 1 << 3};
    const struct table_spec specs[TABLE_COUNT] = {
        {"streamed",
         "CREATE TABLE streamed (a INTEGER, dur INTEGER, r REAL, s INTEGER, id INTEGER PRIMARY "
         "KEY)",
         numbers, 4, 4, STREAMED, 1, true, false, layout},
        {"keyed",
         "CREATE TABLE keyed (a INTEGER PRIMARY KEY, b INTEGER, r REAL, s INTEGER) WITHOUT ROWID",
         numbers, 4, 4, KEYED, -1, true, true, layout},
        {"resident",
         "CREATE TABLE resident (t TEXT, id INTEGER PRIMARY KEY, a INTEGER, r REAL, u TEXT)", mixed,
         4, 1, RESIDENT, -1, false, false},
        {"wide", wide.items, fixture->wide_columns, WIDE_COLUMNS, 0, WIDE, -1, false, false},
    };
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        fixture->specs[i] = specs[i];
        fixture->spec_list[i] = &fixture->specs[i];
    }
    fixture->schema = (struct schema){fixture->spec_list, TABLE_COUNT, NULL, 0};
}

static uint64_t next(const struct fixture *fixture)
{
    return fixture->check->next(fixture->check->source);
}

/* Mostly at the edges of a storage size. */
static int64_t next_integer(const struct fixture *fixture)
{
    uint64_t choice = next(fixture);
    int64_t edge = (int64_t)(((uint64_t)1 << (choice >> 8) % 64) + (choice >> 16) % 3 - 1);
    const int64_t values[] = {NULL_CELL,
                              0,
                              1,
                              -1,
                              edge,
                              (int64_t) - (uint64_t)edge,
                              (int64_t)choice,
                              (int64_t)choice >> (choice >> 24) % 64};
    return values[choice % COUNT_OF(values)];
}

static int64_t next_cell(const struct fixture *fixture, enum column_type type)
{
    if (type == COLUMN_TEXT || type == COLUMN_STRING_ID)
        return (int64_t)(next(fixture) % (fixture->db.strings.last_interned + 1));
    int64_t integer = next_integer(fixture);
    if (type == COLUMN_INTEGER)
        return integer;
    const int64_t reals[] = {
        integer,        real_bits((double)integer), real_bits((double)integer / 8),
        real_bits(NAN), real_bits(-INFINITY),       NULL_CELL};
    return reals[next(fixture) % COUNT_OF(reals)];
}

static void next_row(const struct fixture *fixture, const struct table_spec *spec, int64_t id,
                     int64_t *row)
{
    for (size_t i = 0; i < spec->column_count; i++)
        row[i] = next_cell(fixture, spec->columns[i].type);
    if (spec->without_rowid)
        row[0] = id * 3;
}

static void add_texts(struct fixture *fixture)
{
    const struct page_check *check = fixture->check;
    char *text = pool_alloc(check->text_most + 1);
    for (size_t i = 0; i < TEXTS; i++) {
        size_t size =
            check->text_least + next(fixture) % (check->text_most - check->text_least + 1);
        for (size_t at = 0; at < size; at++)
            text[at] = (char)(1 + (at * 7 + i + at / 251) % 127);
        intern(&fixture->db, (struct bytes){text, size});
    }
}

static size_t row_count(const struct page_check *check, size_t table)
{
    return (const size_t[]){check->streamed_rows, check->keyed_rows, check->resident_rows,
                            check->wide_rows}[table];
}

static void add_rows(struct fixture *fixture)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        for (size_t id = 0; id < row_count(fixture->check, i); id++)
            next_row(fixture, &fixture->specs[i], (int64_t)id,
                     table_add(&fixture->db.tables[i],
                               fixture->specs[i].column_count * sizeof(int64_t)));
    for (size_t i = 0; fixture->check->streamed_rows && i < fixture->check->late_changes; i++) {
        uint64_t id = next(fixture) % fixture->check->streamed_rows;
        int64_t dur = next_integer(fixture);
        table_set(&fixture->db.tables[STREAMED], (int64_t)id, 1, dur);
        *map_slot(&fixture->changed, id) = (uint64_t)dur;
    }
}

static bool cell_matches(const struct fixture *fixture, enum column_type type, int64_t cell,
                         sqlite3_stmt *row, int column)
{
    double real;
    memcpy(&real, &cell, sizeof real);
    int stored = sqlite3_column_type(row, column);
    if (type == COLUMN_REAL ? isnan(real)
                            : cell == (type == COLUMN_INTEGER ? NULL_CELL : NULL_STRING))
        return stored == SQLITE_NULL;
    if (type == COLUMN_REAL)
        return stored == SQLITE_FLOAT && sqlite3_column_double(row, column) == real;
    if (type != COLUMN_TEXT)
        return stored == SQLITE_INTEGER && sqlite3_column_int64(row, column) == cell;
    const char *text = (const char *)sqlite3_column_text(row, column);
    return stored == SQLITE_TEXT &&
           bytes_equal(text_of(&fixture->db, cell),
                       (struct bytes){text, (size_t)sqlite3_column_bytes(row, column)});
}

static bool row_matches(const struct fixture *fixture, const struct table_spec *spec, int64_t id,
                        sqlite3_stmt *row)
{
    int64_t cells[WIDE_COLUMNS] = {0};
    next_row(fixture, spec, id, cells);
    const uint64_t *change =
        spec->index == STREAMED ? map_find(&fixture->changed, (uint64_t)id) : NULL;
    if (change)
        cells[1] = (int64_t)*change;
    bool same = sqlite3_step(row) == SQLITE_ROW &&
                (spec->without_rowid || sqlite3_column_int64(row, (int)spec->id_position) == id);
    for (unsigned i = 0; same && i < spec->column_count; i++)
        same = cell_matches(fixture, spec->columns[i].type, cells[i], row,
                            (int)(i + (i >= spec->id_position)));
    return same;
}

static bool table_matches(const struct fixture *fixture, sqlite3 *file,
                          const struct table_spec *spec, struct error *error)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "SELECT * FROM %s", spec->name);
    sqlite3_stmt *row = NULL;
    sqlite3_prepare_v2(file, sql.items, -1, &row, NULL);
    size_t id = 0, count = row_count(fixture->check, spec->index);
    while (id < count && row_matches(fixture, spec, (int64_t)id, row))
        id++;
    bool same = id == count && sqlite3_step(row) == SQLITE_DONE;
    sqlite3_finalize(row);
    return same || fail(error, "%s differs at row %zu of %zu", spec->name, id, count);
}

static int note_verdict(void *error, int count, char **values, char **names)
{
    (void)count, (void)names;
    fail(error, "%s", values[0]);
    return 0;
}

static bool file_matches(struct fixture *fixture, const char *path, struct error *error)
{
    sqlite3 *file = NULL;
    sqlite3_open(path, &file);
    bool same =
        sqlite3_exec(file, "PRAGMA integrity_check(1)", note_verdict, error, NULL) == SQLITE_OK
            ? !strcmp(error->message, "ok")
            : fail(error, "%s", sqlite3_errmsg(file));
    fixture->check->rewind(fixture->check->source);
    add_texts(fixture);
    for (size_t i = 0; same && i < TABLE_COUNT; i++)
        same = table_matches(fixture, file, &fixture->specs[i], error);
    sqlite3_close(file);
    return same;
}

bool page_check_run(const struct page_check *check, const char *path, struct error *error)
{
    struct page_file pages = {open(path, O_RDWR | O_CREAT | O_TRUNC, 0600), path,
                              .halvings = check->halvings};
    struct helpers helpers = {0};
    helpers_start(&helpers, check->helpers, SIZE_MAX, ".");
    pool_begin(SIZE_MAX, ".");
    struct fixture *fixture = pool_alloc(sizeof *fixture);
    fixture->check = check;
    define_tables(fixture);
    database_init(&fixture->db, &fixture->schema, &pages, &helpers);
    check->rewind(check->source);
    add_texts(fixture);
    add_rows(fixture);
    database_write_pages(&fixture->db);
    bool same =
        database_finish(&fixture->db, path, path, error) && file_matches(fixture, path, error);
    helpers_stop(&helpers);
    pool_end();
    close(pages.fd);
    return same;
}
