/* Writes a Parquet file from start to end, and never seeks:
 *
 *     struct parquet_writer writer = {schema};
 *     for each row group:
 *         parquet_rows_add(&rows, ...) ...
 *         parquet_group_encode(&group, &rows);
 *         parquet_write_group(&writer, out, &group);
 *     parquet_write_end(&writer, out);
 *
 * Failures show in ferror(out). Threads may take turns at a writer, and `out` may be closed and
 * opened for appending in between. */
#pragma once

#include "parquet/chunk.h"

#include <stdio.h>

struct parquet_writer {
    struct parquet_schema schema;
    int64_t rows, bytes;
    struct chunk *chunks; /* Of every group, on the heap. */
    size_t group_count;
};

void parquet_write_group(struct parquet_writer *writer, FILE *out,
                         const struct parquet_group *group);
void parquet_write_end(struct parquet_writer *writer, FILE *out);
void parquet_writer_free(struct parquet_writer *writer);
