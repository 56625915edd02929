/* A query's rows as a Parquet file. There a column has one type, while in SQLite each value has its
 * own. So all rows are first held in a frame, and each column gets the type that loses nothing. */
#pragma once

#include "parquet/rows.h"
#include "sql/session.h"

#include <stdio.h>

/* Of the options, it takes the memory and the scratch folder. */
struct parquet_result *parquet_result_new(const struct sql_options *options);
void parquet_result_free(struct parquet_result *result);

/* Its columns are these and then the statement's. Declared types count where there is no value. */
void parquet_result_begin(struct parquet_result *result, struct parquet_schema leading,
                          sqlite3_stmt *statement);
void parquet_result_add(struct parquet_result *result, const struct cell *cells);

/* Both of those, for a statement that is stepped to its end. sql_finish() tells if that failed. */
void parquet_result_take(struct parquet_result *result, sqlite3_stmt *statement);

/* Notes whether all rows have come, and gives that. */
bool parquet_result_end(struct parquet_result *result, bool is_whole);
bool parquet_result_is_whole(const struct parquet_result *result);

/* It must have a column. What had to be changed is told on standard error. */
void parquet_result_write(struct parquet_result *result, FILE *out);

/* False for a file that holds something else than Parquet, such as a trace. */
bool parquet_result_may_replace(const char *path, struct error *error);
