/* The rows of one table, in blocks of cells.
 *
 * A resident table stays in pool memory to the end; its rows never move and can be read and changed
 * at any time. A streamed table hands each full block to the page writers, so a row pointer lasts
 * only until that table's next row is added, and old rows cannot be read. They can still be changed
 * with ROW_SET: that is a store while the block is here (tables with a `dur` column hold some back
 * for this), and an UPDATE at the very end once it has gone. */
#pragma once

#include "base/invariant.h"
#include "base/vec.h"
#include "storage/cell.h"
#include "storage/page_jobs.h"
#include "storage/schema.h"

struct late_change {
    int64_t id, value;
    unsigned column;
};

struct table {
    int64_t *next_row, *block_end;
    int64_t *null_row;
    int64_t count;
    int64_t first_held;   /* The rows before it have been handed out. */
    unsigned block_shift; /* A block has 1 << block_shift rows. */
    unsigned column_count;
    VEC(int64_t *) blocks; /* NULL once handed out. */
    const struct table_spec *spec;
    struct page_jobs *jobs;
    struct page_queue queue;
    size_t blocks_submitted;
    VEC(int64_t *) spare_blocks;
    VEC(struct bytes) leaves; /* Of what has been written, as btree.h lists them. */
    VEC(struct late_change) late_changes;
};

void table_init(struct table *table, const struct table_spec *spec, struct page_jobs *jobs);

COLD void table_start_block(struct table *table);

/* Room for a row, which the caller fills. */
static inline void *table_extend(struct table *table, size_t row_size)
{
    if (UNLIKELY(table->next_row == table->block_end))
        table_start_block(table);
    int64_t *row = table->next_row;
    table->next_row += row_size / sizeof *row;
    table->count++;
    PREFETCH_TO_WRITE(row, KIB);
    if (row_size > CACHE_LINE_BYTES)
        PREFETCH_TO_WRITE(row, KIB + CACHE_LINE_BYTES);
    return row;
}

static inline void *table_add(struct table *table, size_t row_size)
{
    return memcpy(table_extend(table, row_size), table->null_row, row_size);
}

/* NULL if the row has been handed out. */
static inline void *table_row(const struct table *table, int64_t id)
{
    int64_t *block = table->blocks.items[id >> table->block_shift];
    return block ? block + (id & ((1 << table->block_shift) - 1)) * table->column_count : NULL;
}

COLD void table_set_late(struct table *table, int64_t id, unsigned column, int64_t cell);

/* `row` is where row `id` was added. */
static inline void table_set_at(struct table *table, int64_t id, void *row, unsigned column,
                                int64_t cell)
{
    HOT_INVARIANT(id < table->count && column < table->column_count &&
                  (id < table->first_held || row == table_row(table, id)));
    if (LIKELY(id >= table->first_held))
        ((int64_t *)row)[column] = cell;
    else
        table_set_late(table, id, column, cell);
}

static inline void table_set(struct table *table, int64_t id, unsigned column, int64_t cell)
{
    table_set_at(table, id, table_row(table, id), column, cell);
}

/* ROW_SET(db, sched, id, dur, 17). A REAL column takes real_bits(value). */
#define ROW_SET(db, stem, id, member, cell) \
    table_set(&(db)->tables[stem##_table], id, offsetof(struct stem##_row, member) / 8, cell)

/* The same, but quicker, given anything that has the `id` and the `row` pointer that adding gave.
 */
#define ROW_SET_AT(db, stem, place, member, cell)                        \
    table_set_at(&(db)->tables[stem##_table], (place)->id, (place)->row, \
                 offsetof(struct stem##_row, member) / 8, cell)

/* Hands out all that a streamed table still holds. No row can be added or changed afterwards. */
void table_submit_rest(struct table *table);

/* For a table whose rows become pages in another way: its next leaves, which must last. */
void table_accept_rows(struct table *table, struct bytes leaves, int64_t row_count);
