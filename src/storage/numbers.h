/* Numbers as SQLite stores them: a type code, and 0 to 8 big-endian bytes. Nearly all of a large
 * database is numbers, so they are encoded many rows at a time, with AVX2 where there is that. */
#pragma once

#include "base/macros.h"
#include "storage/cell.h"
#include "storage/schema.h"

enum { TYPE_NULL = 0, TYPE_REAL = 7, TYPE_ZERO = 8, TYPE_FIRST_TEXT = 13 };

struct number {
    uint8_t type, size;
    uint64_t bytes; /* In memory order; the first `size` count. */
};

static inline int64_t null_cell_of(enum column_type type)
{
    return type >= COLUMN_TEXT ? NULL_STRING : NULL_CELL;
}

struct number number_encode(enum column_type type, int64_t cell);

enum { NUMBER_BATCH_ROWS = 32, NUMBER_BATCH_CELLS = NUMBER_BATCH_ROWS * STREAMED_COLUMNS_MAX };

/* Consecutive rows of one streamed table, cell by cell. */
struct number_batch {
    const struct table_spec *spec;
    int64_t nulls[NUMBER_BATCH_CELLS], real_masks[NUMBER_BATCH_CELLS];
    bool has_reals;
    uint64_t bytes[NUMBER_BATCH_CELLS];
    uint8_t sizes[NUMBER_BATCH_CELLS];
    uint8_t types[NUMBER_BATCH_CELLS + 16]; /* A row's are read 16 at a time. */
};

void number_batch_init(struct number_batch *batch, const struct table_spec *spec);

/* Both encode up to NUMBER_BATCH_ROWS rows, with the same result. */
void number_batch_fill(struct number_batch *batch, const int64_t *cells, size_t rows);
void number_batch_fill_portably(struct number_batch *batch, const int64_t *cells, size_t rows);
