#include "storage/table.h"

enum {
    RESIDENT_BLOCK_SHIFT = 7,
    BLOCKS_HELD_OPEN = 16, /* About 100,000 rows: few durations are still unknown after that. */
};

void table_init(struct table *table, const struct table_spec *spec,
                const struct block_exchange *exchange)
{
    size_t row_size = spec->column_count * sizeof(int64_t);
    *table = (struct table){
        .null_row = pool_alloc(row_size),
        .block_shift = spec->streamed
                           ? 63 - (unsigned)__builtin_clzll(STREAMED_BLOCK_BYTES / row_size)
                           : RESIDENT_BLOCK_SHIFT,
        .column_count = spec->column_count,
        .spec = spec,
        .exchange = exchange,
    };
    for (unsigned i = 0; i < spec->column_count; i++) {
        enum column_type type = spec->columns[i].type;
        table->null_row[i] =
            type == COLUMN_TEXT || type == COLUMN_STRING_ID ? NULL_STRING : NULL_CELL;
    }
}

size_t table_blocks_held(const struct table_spec *spec)
{
    return !spec->streamed ? 0 : spec->duration_column >= 0 ? BLOCKS_HELD_OPEN : 1;
}

static void submit_oldest(struct table *table, bool table_is_complete)
{
    size_t block = table->blocks_submitted++;
    int64_t first_id = (int64_t)block << table->block_shift;
    struct block_job job = {
        .table = table->spec->index,
        .first_id = first_id,
        .row_count = (size_t)MIN(table->count - first_id, 1 << table->block_shift),
        .is_last = table_is_complete && table->blocks_submitted == table->blocks.count,
        .cells = table->blocks.items[block],
    };
    table->blocks.items[block] = NULL;
    table->exchange->submit(table->exchange->context, &job);
}

void table_start_block(struct table *table)
{
    size_t cell_count = (size_t)table->column_count << table->block_shift;
    if (!table->spec->streamed) {
        table->next_row = pool_alloc(cell_count * sizeof(int64_t));
    } else {
        if (table->blocks.count - table->blocks_submitted == table_blocks_held(table->spec))
            submit_oldest(table, false);
        table->next_row = table->exchange->acquire(table->exchange->context);
    }
    table->block_end = table->next_row + cell_count;
    VEC_PUSH(&table->blocks, table->next_row);
}

void table_submit_rest(struct table *table)
{
    while (table->blocks_submitted < table->blocks.count)
        submit_oldest(table, true);
}

void table_accept_leaves(struct table *table, int64_t first_id, struct bytes leaves)
{
    *VEC_AT(&table->leaves, first_id >> table->block_shift) = pool_copy(leaves);
}
