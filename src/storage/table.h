/* The rows of one table, in blocks of cells.
 *
 * A resident table stays in pool memory to the end; its rows never move and can be read and changed
 * at any time. A streamed table hands each full block to the page writers, so a row pointer lasts
 * only until that table's next row is added, and old rows cannot be read. They can still be changed
 * with ROW_SET: that is a store while the block is here (tables with a `dur` column hold some back
 * for this), and an UPDATE at the very end once it has gone. */
#pragma once

#include "base/vec.h"
#include "storage/cell.h"
#include "storage/schema.h"

#define STREAMED_BLOCK_BYTES (512 * KIB)

/* A block of a streamed table, on its way to becoming leaf pages. */
struct block_job {
    unsigned table;
    int64_t first_id;
    size_t row_count;
    bool is_last;
    int64_t *cells;
};

/* Where streamed blocks come from and go. Each submitted job is answered, in any order, by a call
 * of table_accept_leaves(). `drain` returns when all are answered. */
struct block_exchange {
    int64_t *(*acquire)(void *context);
    void (*submit)(void *context, const struct block_job *job);
    void (*drain)(void *context);
    void *context;
};

struct late_change {
    int64_t id, value;
    unsigned column;
};

struct table {
    int64_t *next_row, *block_end;
    int64_t *null_row;
    int64_t count;
    unsigned block_shift; /* A block has 1 << block_shift rows. */
    unsigned column_count;
    VEC(int64_t *) blocks; /* NULL once handed out. */
    const struct table_spec *spec;
    const struct block_exchange *exchange;
    size_t blocks_submitted;
    VEC(struct bytes) leaves; /* Of each submitted block, as btree.h lists them. */
    VEC(struct late_change) late_changes;
};

void table_init(struct table *table, const struct table_spec *spec,
                const struct block_exchange *exchange);

/* The most blocks that a table keeps from the exchange at one time. */
size_t table_blocks_held(const struct table_spec *spec);

void table_start_block(struct table *table);

static inline void *table_add(struct table *table, size_t row_size)
{
    if (UNLIKELY(table->next_row == table->block_end))
        table_start_block(table);
    int64_t *row = table->next_row;
    table->next_row += row_size / sizeof *row;
    table->count++;
    PREFETCH_BEYOND(row, 512);
    return memcpy(row, table->null_row, row_size);
}

/* NULL if the row has been handed out. */
static inline void *table_row(const struct table *table, int64_t id)
{
    int64_t *block = table->blocks.items[id >> table->block_shift];
    return block ? block + (id & ((1 << table->block_shift) - 1)) * table->column_count : NULL;
}

static inline void table_set(struct table *table, int64_t id, unsigned column, int64_t cell)
{
    int64_t *row = table_row(table, id);
    if (LIKELY(row))
        row[column] = cell;
    else
        VEC_PUSH(&table->late_changes, (struct late_change){id, cell, column});
}

/* ROW_SET(db, sched, id, dur, 17). A REAL column takes real_bits(value). */
#define ROW_SET(db, stem, id, member, cell) \
    table_set(&(db)->tables[stem##_table], id, offsetof(struct stem##_row, member) / 8, cell)

/* Hands out all that a streamed table still holds. No row can be added afterwards. */
void table_submit_rest(struct table *table);

void table_accept_leaves(struct table *table, int64_t first_id, struct bytes leaves);
