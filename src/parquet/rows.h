/* The rows of a row group, gathered column by column in pool memory. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "parquet/format.h"
#include "sql/cell.h"

/* Readers share their work, and skip it, by row group. */
enum { PARQUET_GROUP_ROWS = 1 << 17 };

struct parquet_field {
    const char *name;
    int type; /* SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT or SQLITE_BLOB. */
};

struct parquet_schema {
    const struct parquet_field *fields;
    size_t count;
};

static inline bool type_has_text(int type)
{
    return type == SQLITE_TEXT || type == SQLITE_BLOB;
}

enum physical_type type_physical(int type);

/* What DuckDB calls it. */
const char *type_name(int type);

/* Each value is a 64-bit number: an integer, the bits of a real, or a text's index. */
struct parquet_column {
    int type;
    VEC(uint8_t) levels; /* For each row, whether it has a value. */
    VEC(int64_t) values;
    struct buffer dictionary; /* The texts, as their page holds them. */
    VEC(uint32_t) starts;     /* Where each is. */
    struct map indexes;       /* By hash, one more than a text's. */
};

struct parquet_rows {
    struct parquet_column *columns;
    size_t column_count;
    int64_t mended; /* Counts the texts that were not UTF-8. Clearing leaves it. */
};

struct parquet_rows parquet_rows_new(struct parquet_schema schema);
void parquet_rows_clear(struct parquet_rows *rows);
void parquet_rows_free(struct parquet_rows *rows); /* Accepts a zeroed struct. */

static inline size_t parquet_rows_count(const struct parquet_rows *rows)
{
    return rows->column_count ? rows->columns[0].levels.count : 0;
}

/* The memory that they hold on to. */
size_t parquet_rows_memory(const struct parquet_rows *rows);

/* Whether they are enough for a row group. */
bool parquet_rows_are_full(const struct parquet_rows *rows);

bool integer_fits_real(int64_t integer);

/* Adds a value to one column. False, with nothing added, unless the column's type holds it exactly.
 * An integer and a real may stand for each other, and text for a blob. */
bool parquet_rows_add(struct parquet_rows *rows, size_t column, struct cell cell);

/* The number that stands for a text until the rows are cleared. In a column of text, each byte that
 * is not UTF-8 becomes U+FFFD. */
int64_t parquet_rows_index(struct parquet_rows *rows, size_t column, struct bytes text);

/* Adds `count` rows that have a value, for the caller to fill in. */
int64_t *parquet_column_extend(struct parquet_column *column, size_t count);
void parquet_column_add_nulls(struct parquet_column *column, size_t count);

struct bytes parquet_column_text(const struct parquet_column *column, size_t index);
