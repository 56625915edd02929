/* Reads back a file of writer.h, so that rows can leave it when their database is gone. It refuses
 * the rest of the format, and trusts no byte.
 *
 *     struct parquet_reader *reader = parquet_reader_open(path, &error);
 *     for (const struct cell *row; (row = parquet_read_row(reader));) ...
 *     bool is_whole = parquet_reader_check(reader, &error);
 */
#pragma once

#include "base/error.h"
#include "parquet/rows.h"

/* It lasts as long as the pool scope. NULL on failure. */
struct parquet_reader *parquet_reader_open(const char *path, struct error *error);

struct parquet_schema parquet_reader_schema(const struct parquet_reader *reader);

/* It lasts until the next. NULL at the end, and where the file is corrupt. */
const struct cell *parquet_read_row(struct parquet_reader *reader);

/* False if it was. */
bool parquet_reader_check(const struct parquet_reader *reader, struct error *error);
