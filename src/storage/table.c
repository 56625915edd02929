#include "storage/table.h"

#include "storage/btree.h"

#define STREAMED_BLOCK_BYTES (512 * KIB)

enum {
    RESIDENT_BLOCK_SHIFT = 7,
    BLOCKS_HELD_OPEN = 16, /* About 100,000 rows: few durations are still unknown after that. */
};

struct block_job {
    struct page_job job;
    struct table *table;
    struct row_block rows;
    struct bytes leaves;
};

void table_init(struct table *table, const struct table_spec *spec, struct page_jobs *jobs)
{
    size_t row_size = spec->column_count * sizeof(int64_t);
    *table = (struct table){
        .null_row = pool_alloc(row_size),
        .block_shift = spec->streamed
                           ? 63 - (unsigned)__builtin_clzll(STREAMED_BLOCK_BYTES / row_size)
                           : RESIDENT_BLOCK_SHIFT,
        .column_count = spec->column_count,
        .spec = spec,
        .jobs = jobs,
    };
    for (unsigned i = 0; i < spec->column_count; i++) {
        enum column_type type = spec->columns[i].type;
        table->null_row[i] =
            type == COLUMN_TEXT || type == COLUMN_STRING_ID ? NULL_STRING : NULL_CELL;
    }
}

static void write_block(struct page_job *base, struct btree_writer *writer, unsigned thread)
{
    (void)thread;
    struct block_job *job = (struct block_job *)base;
    job->leaves = pool_copy(btree_write_block(writer, job->table->spec, &job->rows));
}

static void accept_block(struct page_job *base)
{
    struct block_job *job = (struct block_job *)base;
    VEC_PUSH(&job->table->leaves, job->leaves);
    VEC_PUSH(&job->table->spare_blocks, (int64_t *)job->rows.cells);
    pool_release(job, sizeof *job);
}

static void submit_oldest(struct table *table, bool table_is_complete)
{
    size_t block = table->blocks_submitted++;
    int64_t first_id = (int64_t)block << table->block_shift;
    struct block_job *job = pool_alloc(sizeof *job);
    job->job.write = write_block;
    job->job.accept = accept_block;
    job->table = table;
    job->rows = (struct row_block){
        .cells = table->blocks.items[block],
        .first_id = first_id,
        .row_count = (size_t)MIN(table->count - first_id, 1 << table->block_shift),
        .is_last = table_is_complete && table->blocks_submitted == table->blocks.count,
    };
    table->blocks.items[block] = NULL;
    table->first_held = first_id + (int64_t)job->rows.row_count;
    page_jobs_submit(table->jobs, &table->queue, &job->job);
}

static int64_t *next_streamed_block(struct table *table, size_t size)
{
    size_t held_most = table->spec->duration_column >= 0 ? BLOCKS_HELD_OPEN : 1;
    if (table->blocks.count - table->blocks_submitted == held_most)
        submit_oldest(table, false);
    if (table->spare_blocks.count)
        return table->spare_blocks.items[--table->spare_blocks.count];
    int64_t *block = pool_alloc_buffer(size);
    if (table->blocks.count)
        memory_prepare(block, size);
    return block;
}

void table_start_block(struct table *table)
{
    /* Rows come in whole blocks, up to table_submit_rest(). */
    INVARIANT(table->count == (int64_t)table->blocks.count << table->block_shift);
    size_t cell_count = (size_t)table->column_count << table->block_shift;
    size_t size = cell_count * sizeof(int64_t);
    table->next_row = table->spec->streamed ? next_streamed_block(table, size) : pool_alloc(size);
    table->block_end = table->next_row + cell_count;
    VEC_PUSH(&table->blocks, table->next_row);
}

void table_set_late(struct table *table, int64_t id, unsigned column, int64_t cell)
{
    INVARIANT(table->spec->streamed && id >= 0);
    VEC_PUSH(&table->late_changes, (struct late_change){id, cell, column});
}

static int by_id(const void *a, const void *b)
{
    return COMPARE(((const struct late_change *)a)->id, ((const struct late_change *)b)->id);
}

void table_submit_rest(struct table *table)
{
    while (table->blocks_submitted < table->blocks.count)
        submit_oldest(table, true);
    VEC_SORT(&table->late_changes, by_id); /* So that SQLite visits each page once. */
}

void table_accept_rows(struct table *table, struct bytes leaves, int64_t row_count)
{
    VEC_PUSH(&table->leaves, leaves);
    table->count += row_count;
}
