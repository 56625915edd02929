#include "storage/arg_block.h"

#include "generated/tables/core.h"
#include "storage/btree.h"

enum {
    ROWS_PER_WRITE = 8192,
    ROWS_HELD_BACK = 2, /* For the block's last write, which needs a row and a divider. */
    SOURCES_AHEAD = 8,
};

struct key_use {
    size_t first_alike; /* The first key that differs at most in its flat key. */
    size_t last_place;  /* Of such a first key: its last use in the set at hand. */
};

/* One thread's means of writing blocks. */
struct arg_writer {
    struct spelled_args args;
    VEC(size_t) keys_of_args;
    struct map key_numbers, text_numbers; /* + 1. */
    VEC(struct key_use) key_uses;
    VEC(struct bytes) keys, texts; /* A flat key and a key for each, and the texts. */
    VEC(struct arg_row) rows;
    struct buffer leaves;
};

static uint64_t hash_of(const struct text *text)
{
    return text ? text->hash : 0;
}

static NOINLINE size_t add_key(struct arg_writer *writer, const struct spelled_arg *arg,
                               uint64_t hash)
{
    size_t number = writer->key_uses.count;
    *map_add(&writer->key_numbers, hash) = number + 1;
    uint64_t *alike = map_slot(&writer->key_numbers, hash_of(arg->key));
    *alike = *alike ? *alike : number + 1;
    VEC_PUSH(&writer->key_uses, (struct key_use){*alike - 1});
    VEC_PUSH(&writer->keys, text_bytes(arg->flat_key));
    VEC_PUSH(&writer->keys, text_bytes(arg->key));
    return number;
}

static size_t key_number(struct arg_writer *writer, const struct spelled_arg *arg)
{
    uint64_t hash = spelled_arg_keys(arg);
    const uint64_t *number = map_find(&writer->key_numbers, hash);
    return LIKELY(number) ? *number - 1 : add_key(writer, arg, hash);
}

static int64_t text_number(struct arg_writer *writer, const struct spelled_arg *arg)
{
    if (!arg->text.data)
        return NULL_CELL;
    uint64_t *number = map_slot(&writer->text_numbers, (uint64_t)arg->value);
    if (!*number) {
        VEC_PUSH(&writer->texts, arg->text);
        *number = writer->texts.count;
    }
    return (int64_t)*number - 1;
}

static size_t *last_place_of(const struct arg_writer *writer, size_t key)
{
    return &writer->key_uses.items[writer->key_uses.items[key].first_alike].last_place;
}

/* If a key repeats, the last one wins. */
static void add_rows(struct arg_writer *writer, int64_t id, const struct spelled_arg *args,
                     size_t count)
{
    VEC_RESERVE(&writer->keys_of_args, count);
    VEC_RESERVE(&writer->rows, writer->rows.count + count);
    size_t *keys = writer->keys_of_args.items;
    for (size_t i = 0; i < count; i++) {
        keys[i] = key_number(writer, &args[i]);
        *last_place_of(writer, keys[i]) = i;
    }
    int64_t position = 0;
    for (size_t i = 0; i < count; i++) {
        if (*last_place_of(writer, keys[i]) != i)
            continue;
        enum arg_type type = args[i].type;
        int64_t value = arg_type_is_text(type) ? text_number(writer, &args[i]) : args[i].value;
        int64_t real = type == ARG_REAL ? value : NULL_CELL;
        struct arg_row *row = &writer->rows.items[writer->rows.count++];
        row->arg_set_id = id;
        row->position = position++;
        row->typed_key = (int64_t)keys[i] << ARG_TYPE_BITS | type;
        row->whole = type == ARG_REAL || type == ARG_NULL ? NULL_CELL : value;
        memcpy(&row->real, &real, sizeof real);
    }
}

static void write_rows(struct arg_block *block, struct arg_writer *writer,
                       struct btree_writer *pages, size_t rows_left)
{
    const struct row_block rows = {.cells = (const int64_t *)writer->rows.items,
                                   .row_count = writer->rows.count - rows_left,
                                   .is_last = block->is_last && !rows_left};
    INVARIANT(rows.row_count > !rows.is_last);
    buffer_append(&writer->leaves,
                  btree_write_block(pages, block->sets->db->schema->tables[arg_table], &rows));
    block->written.of[ARG_ROWS].row_count += (int64_t)rows.row_count;
    memmove(writer->rows.items, writer->rows.items + rows.row_count,
            rows_left * sizeof *writer->rows.items);
    writer->rows.count = rows_left;
}

static void write_sets(struct arg_block *block, struct arg_writer *writer,
                       struct btree_writer *pages)
{
    const struct spelled_arg *kept = block->kept.items;
    for (size_t i = 0; i < block->sources.count; i++) {
        const struct arg_source *source = &block->sources.items[i];
        const struct arg_source *ahead = MIN(source + SOURCES_AHEAD, VEC_LAST(&block->sources));
        PREFETCH_BEYOND(ahead->first, 0);
        PREFETCH_BEYOND(ahead->first, CACHE_LINE_BYTES);
        PREFETCH_BEYOND(ahead->first, 2 * CACHE_LINE_BYTES);
        PREFETCH_BEYOND(ahead->second, 0);
        if (source->spell) {
            writer->args.count = 0;
            source->spell(source, &writer->args);
            HOT_INVARIANT(writer->args.count);
            add_rows(writer, block->first_id + (int64_t)i, writer->args.items, writer->args.count);
        } else {
            add_rows(writer, block->first_id + (int64_t)i, kept, source->kept_count);
            kept += source->kept_count;
        }
        if (writer->rows.count >= ROWS_PER_WRITE)
            write_rows(block, writer, pages, ROWS_HELD_BACK);
    }
    write_rows(block, writer, pages, 0);
    block->written.of[ARG_ROWS].leaves = pool_copy(buffer_bytes(&writer->leaves));
}

/* Most texts of arguments come straight from the trace, and were never interned. */
static void mend_texts(struct arg_block *block, struct bytes *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (LIKELY(text_is_utf8(texts[i])))
            continue;
        struct buffer mended = {0};
        block->written.replaced_bytes += text_mend(texts[i], &mended);
        texts[i] = pool_copy(buffer_bytes(&mended));
        VEC_FREE(&mended);
    }
}

static void write_texts(struct arg_block *block, enum arg_table table, struct btree_writer *pages,
                        struct bytes *texts, size_t row_count, size_t column_count)
{
    mend_texts(block, texts, row_count * column_count);
    int64_t first_id = block->first_id >> ARG_BLOCK_SHIFT << ARG_NUMBER_BITS;
    block->written.of[table].leaves =
        pool_copy(btree_write_texts(pages, first_id, texts, row_count, column_count));
    block->written.of[table].row_count = (int64_t)row_count;
}

static void write_block(struct page_job *job, struct btree_writer *pages, unsigned thread)
{
    struct arg_block *block = (struct arg_block *)job;
    struct arg_writer **own = &block->sets->db->arg_writers[thread];
    struct arg_writer *writer = *own = *own ? *own : pool_alloc(sizeof *writer);
    map_clear(&writer->key_numbers);
    map_clear(&writer->text_numbers);
    writer->key_uses.count = writer->keys.count = writer->texts.count = writer->leaves.count = 0;
    write_sets(block, writer, pages);
    write_texts(block, ARG_KEYS, pages, writer->keys.items, writer->key_uses.count, 2);
    write_texts(block, ARG_TEXTS, pages, writer->texts.items, writer->texts.count, 1);
}

static void accept_block(struct page_job *job)
{
    struct arg_block *block = (struct arg_block *)job;
    VEC_PUSH(&block->sets->written, block->written);
    block->sources.count = block->kept.count = 0;
    VEC_PUSH(&block->sets->spare_blocks, block);
}

void arg_block_submit(struct arg_block *block)
{
    block->job.write = write_block;
    block->job.accept = accept_block;
    block->written = (struct arg_pages){block->first_id};
    page_jobs_submit(&block->sets->db->jobs, &block->sets->queue, &block->job);
}
