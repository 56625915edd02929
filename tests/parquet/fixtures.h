/* Parquet files as text, to compare with what SQLite gives. */
#pragma once

#include "support/support.h"

/* "id BIGINT, name VARCHAR" */
const char *parquet_columns(const char *path);

/* Makes a table from all the files that match the pattern, whose schemas must agree. Its
 * columns have no type, so values stay as they are. A last one, `parquet_file`, has the path. */
void parquet_load(const char *database, const char *table, const char *pattern);

/* As query() gives them. */
const char *parquet_rows(const char *path);
