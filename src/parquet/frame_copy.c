#include "parquet/frame_copy.h"

static bool has_gap(const struct frame *frame, size_t block)
{
    return frame->has_gaps && !frame->columns[frame->presence].blocks[block].is_sequence;
}

static bool is_present(const struct frame *frame, size_t row)
{
    return !frame->has_gaps || frame_value(frame, row, frame->presence).type != SQLITE_NULL;
}

size_t frame_copier_rows(const struct frame_copier *copier)
{
    size_t count = 0;
    for (size_t block = copier->first; block < copier->end; block++) {
        size_t rows = frame_block_rows(copier->frame, block);
        count += rows;
        for (size_t i = has_gap(copier->frame, block) ? 0 : rows; i < rows; i++)
            count -= !is_present(copier->frame, (block << BLOCK_SHIFT) + i);
    }
    return count;
}

/* Gives how many values it added. The block is a copy, so that stores cannot seem to change it. */
static size_t unpack(struct block block, size_t count, struct parquet_column *column)
{
    int64_t *values = parquet_column_extend(column, count);
    if (block.is_sequence) {
        for (size_t i = 0; i < count; i++)
            values[i] = block.least + (int64_t)i;
        return count;
    }
    if (!block.has_nulls) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            values[i] = (int64_t)((uint64_t)block.least + block_stored(&block, i));
        return count;
    }
    uint8_t *levels = column->levels.items + column->levels.count - count;
    size_t kept = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint64_t stored = block_stored(&block, i);
        values[kept] = (int64_t)((uint64_t)block.least + stored - 1);
        kept += levels[i] = stored != 0;
    }
    column->values.count -= count - kept;
    return kept;
}

static void index_texts(struct frame_copier *copier, struct parquet_rows *rows, size_t to,
                        size_t count)
{
    struct parquet_column *column = &rows->columns[to];
    int64_t *values = column->values.items + column->values.count - count;
    const uint64_t call = copier->calls;
    for (size_t i = 0; i < count; i++) {
        struct known_text *known = &copier->known[(uint64_t)values[i] % KNOWN_TEXTS];
        if (UNLIKELY(known->call != call || known->number != values[i])) {
            struct cell cell =
                frame_decode(copier->frame, (struct typed_number){values[i], column->type});
            *known = (struct known_text){call, (uint32_t)values[i],
                                         (uint32_t)parquet_rows_index(rows, to, cell.text)};
        }
        values[i] = known->index;
    }
}

static bool copy_cells(struct frame_copier *copier, int from, size_t block,
                       struct parquet_rows *rows, size_t to)
{
    const struct frame *frame = copier->frame;
    for (size_t i = 0; i < frame_block_rows(frame, block); i++) {
        size_t row = (block << BLOCK_SHIFT) + i;
        copier->misfit = frame_cell(frame, row, from);
        if (is_present(frame, row) && !parquet_rows_add(rows, to, copier->misfit))
            return false;
    }
    return true;
}

bool frame_copy(struct frame_copier *copier, int from, struct parquet_rows *rows, size_t to)
{
    const struct frame *frame = copier->frame;
    struct parquet_column *column = &rows->columns[to];
    copier->calls++;
    for (size_t at = copier->first; at < copier->end; at++) {
        const struct block *block = &frame->columns[from].blocks[at];
        size_t count = frame_block_rows(frame, at);
        if (has_gap(frame, at) || (block->type != column->type && block->type != SQLITE_NULL)) {
            if (!copy_cells(copier, from, at, rows, to))
                return false;
        } else if (block->type == SQLITE_NULL) {
            parquet_column_add_nulls(column, count);
        } else if (type_has_text(column->type)) {
            index_texts(copier, rows, to, unpack(*block, count, column));
        } else {
            unpack(*block, count, column);
        }
    }
    return true;
}
