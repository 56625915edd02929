/* Up to 1,024 values of one column. Every value is a 64-bit number: an integer itself, the bits of
 * a real, or the number of a text or blob in its frame. A block of one type stores each number's
 * distance from the least, in as few bytes as the greatest needs. */
#pragma once

#include "base/bytes.h"

#include <endian.h>
#include <sqlite3.h>

enum { BLOCK_SHIFT = 10, BLOCK_ROWS = 1 << BLOCK_SHIFT };

/* Besides SQLite's five types. */
enum { BLOCK_UNLOADED = 0, BLOCK_MIXED = 6 };

/* Stands for NULL. A block in which this number is a value is mixed. */
#define NULL_NUMBER INT64_MIN

struct typed_number {
    int64_t number;
    int type;
};

struct block {
    const void *data; /* If it is mixed, an array of struct typed_number. */
    int64_t least, most;
    uint64_t mask;
    uint8_t type, width;
    bool has_nulls;   /* They are stored as 0, and the least number as 1. */
    bool is_sorted;   /* It has no NULL, and no number is less than the one before. */
    bool is_sequence; /* Each number is one more than the one before, so none is stored. */
};

static inline uint64_t block_stored(const struct block *block, size_t at)
{
    uint64_t word;
    memcpy(&word, (const char *)block->data + at * block->width, sizeof word);
    return le64toh(word) & block->mask;
}

/* Not for a mixed block. */
static inline int64_t block_number(const struct block *block, size_t at)
{
    uint64_t stored = block_stored(block, at);
    if (block->has_nulls)
        return stored ? (int64_t)((uint64_t)block->least + stored - 1) : NULL_NUMBER;
    return (int64_t)((uint64_t)block->least + (block->is_sequence ? at : stored));
}

static inline struct typed_number block_value(const struct block *block, size_t at)
{
    if (block->type == BLOCK_MIXED)
        return ((const struct typed_number *)block->data)[at];
    int64_t number = block_number(block, at);
    return (struct typed_number){number, number == NULL_NUMBER ? SQLITE_NULL : block->type};
}

bool numbers_never_fall(const int64_t *numbers, size_t count);

/* Integers that count up from `first`. */
struct block block_sequence(int64_t first, size_t count);

/* Packing has two steps, so that threads need a lock only to get the room. The first describes the
 * numbers and gives the bytes that they need; if that is 0, the block is finished. */
size_t block_measure(struct block *block, int type, const int64_t *numbers, size_t count);
void block_pack(struct block *block, void *room, const int64_t *numbers, size_t count);
