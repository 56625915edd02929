/* The tables and views of a database. They are defined in .sql files, from which generate_tables.c
 * makes, for FILE.sql, the header "generated/tables/FILE.h". For a table `x` or `_x` it holds:
 *
 *     struct x_row                         one 8-byte member per column, except the id
 *     struct x_row *x_row_add(db)          appends a row of NULLs
 *     struct x_row *x_row_put(db, row)     appends that row
 *     int64_t x_row_count(db)              ids count from 0, so this is also the next row's id
 *     struct x_row *x_row_at(db, id)       see table.h for how long rows can be reached
 *
 * Column types, and what their members hold:
 *
 *     INTEGER PRIMARY KEY                  the row's id; it has no member
 *     INTEGER                              a number or NULL_CELL
 *     INTEGER NOT NULL                     a number, which is quicker to write
 *     REAL                                 a double; NaN is NULL
 *     TEXT                                 a string_id; the text is stored in the row
 *     INTEGER REFERENCES _string           a string_id, stored as such; a view looks it up
 *
 * A table whose statement holds the comment "-- streamed" leaves memory as it fills. It has no TEXT
 * column and at most STREAMED_COLUMNS_MAX others, and its id comes last. Trailing NULLs take no
 * room in the file. No table may have an index or another constraint.
 *
 * Every database holds these statements, so they are stored without comments and layout.
 *
 * A number that C knows too is written $NAME: see base/stored_numbers.def.
 *
 * DuckDB runs a view's SQL itself, so it must mean the same there: a computed column is CAST to
 * BIGINT or TEXT (INTEGER has 32 bits), the branches of a CASE have one type, and a scalar subquery
 * has at most one row. .ci/duckdb checks that. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { STREAMED_COLUMNS_MAX = 13 };
enum { KEYED_COLUMNS_MAX = 11 }; /* A wider row WITHOUT ROWID could overflow the smallest page. */

enum column_type { COLUMN_INTEGER, COLUMN_REAL, COLUMN_TEXT, COLUMN_STRING_ID };

struct column_spec {
    const char *name;
    enum column_type type;
};

/* What encoding a streamed table's rows depends on. The masks have a bit for each column. */
struct row_layout {
    unsigned width;
    unsigned reals, string_ids, not_nulls;
};

struct table_spec {
    const char *name;
    const char *sql;
    const struct column_spec *columns; /* Without the id. */
    unsigned column_count;
    unsigned id_position; /* Among all columns; column_count if it is last or missing. */
    unsigned index;       /* In the schema's tables. */
    int duration_column;  /* The column named dur, or -1. Such rows are finished later. */
    bool streamed;
    bool without_rowid; /* Keyed by its leading columns; rows must be added in key order. */
    struct row_layout layout;
    const char
        *empty_view_sql; /* Of a private table: the same columns, with no rows and no page. */
};

struct view_spec {
    const char *name;
    const char *sql;
};

struct schema {
    const struct table_spec *const *tables;
    size_t table_count;
    const struct view_spec *views;
    size_t view_count;
};

extern const struct schema trace_schema;
