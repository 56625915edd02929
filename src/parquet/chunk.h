/* Turns a column's rows into compressed pages, in the encoding that suits them. */
#pragma once

#include "parquet/rows.h"

enum { BOUND_BYTES_MAX = 64 };

/* As the statistics hold it. A long text is cut short. */
struct bound {
    uint8_t size;
    bool is_exact;
    char bytes[BOUND_BYTES_MAX];
};

/* What the file's footer says of a chunk. */
struct chunk {
    enum encoding encoding;
    int64_t rows, nulls;
    int64_t bytes, stored_bytes; /* Before and after compression. */
    int64_t dictionary_bytes;    /* The first of the stored ones. */
    bool has_bounds;
    struct bound least, most;
};

/* A row group that is ready to be written. It is used again for the next one, and by one thread, in
 * whose pool scope it is. Zero it at first. */
struct parquet_group {
    struct buffer pages;
    VEC(struct chunk) chunks;

    struct ZSTD_CCtx_s *compressor;
    struct buffer page, compressed;
    VEC(int64_t) entries, indexes; /* Of a dictionary of numbers. */
    VEC(uint16_t) slots;
};

/* There must be a row. */
void parquet_group_encode(struct parquet_group *group, const struct parquet_rows *rows);
void parquet_group_free(struct parquet_group *group);
