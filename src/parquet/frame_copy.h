/* Moves a frame's columns into a row group. A block that has the column's type is only unpacked,
 * and a text that recurs is not looked at again. */
#pragma once

#include "parquet/rows.h"
#include "sql/frame/columns.h"

enum { KNOWN_TEXTS = 1 << 13 };

/* A frame's number for a text, and the row group's. That holds for one call only. */
struct known_text {
    uint64_t call;
    uint32_t number, index;
};

struct frame_copier {
    struct frame *frame;
    size_t first, end; /* Of the blocks to copy, which must be loaded. */
    struct cell misfit;
    uint64_t calls;
    struct known_text known[KNOWN_TEXTS];
};

/* How many rows those blocks hold. */
size_t frame_copier_rows(const struct frame_copier *copier);

/* False, with `misfit` set, at the first value that parquet_rows_add() refuses. */
bool frame_copy(struct frame_copier *copier, int from, struct parquet_rows *rows, size_t to);
