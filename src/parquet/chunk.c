#include "parquet/chunk.h"

#include "base/alloc.h"
#include "base/error.h"
#include "parquet/encodings.h"
#include "parquet/thrift.h"
#include "sql/frame/block.h"

#include <endian.h>
#include <zstd.h>

enum { ZSTD_LEVEL = 1 };

/* Numbers get a dictionary if each is used this often on average. */
enum { USES_MIN = 6, ENTRIES_MAX = 1 << 15, SLOTS_PER_ENTRY = 4 };

enum { SAMPLE_STRIDE = 61 };

static void add_page(struct parquet_group *group, struct chunk *chunk, enum page_kind kind,
                     struct bytes content, size_t count)
{
    VEC_RESERVE(&group->compressed, ZSTD_compressBound(content.size));
    size_t size = ZSTD_compress2(group->compressor, group->compressed.items,
                                 group->compressed.capacity, content.data, content.size);
    if (ZSTD_isError(size))
        fatal("cannot compress a page: %s", ZSTD_getErrorName(size));
    size_t start = group->pages.count;
    struct thrift_writer header = {&group->pages};
    thrift_i32(&header, PAGE_KIND, kind);
    thrift_i32(&header, PAGE_BYTES, (int32_t)content.size);
    thrift_i32(&header, PAGE_STORED_BYTES, (int32_t)size);
    thrift_begin(&header, kind == KIND_DATA ? PAGE_OF_DATA : PAGE_OF_DICTIONARY);
    thrift_i32(&header, CONTENT_COUNT, (int32_t)count);
    thrift_i32(&header, CONTENT_ENCODING, kind == KIND_DATA ? chunk->encoding : ENCODING_PLAIN);
    if (kind == KIND_DATA) {
        thrift_i32(&header, CONTENT_LEVELS, ENCODING_RUNS);
        thrift_i32(&header, CONTENT_REPETITIONS, ENCODING_RUNS);
    }
    thrift_end(&header);
    thrift_end(&header);
    chunk->bytes += (int64_t)(group->pages.count - start + content.size);
    buffer_append(&group->pages, (struct bytes){group->compressed.items, size});
    chunk->stored_bytes += (int64_t)(group->pages.count - start);
    if (kind == KIND_DICTIONARY)
        chunk->dictionary_bytes = chunk->stored_bytes;
}

static struct bound number_bound(struct cell number)
{
    struct bound bound = {sizeof(uint64_t), true};
    uint64_t bits = htole64((uint64_t)number.integer);
    memcpy(bound.bytes, &bits, sizeof bits);
    return bound;
}

static void bound_reals(struct chunk *chunk, const int64_t *values, size_t count)
{
    struct cell least = {.integer = values[0]}, most = least;
    for (size_t i = 1; i < count; i++) {
        struct cell value = {.integer = values[i]};
        least.real = MIN(least.real, value.real);
        most.real = MAX(most.real, value.real);
    }
    /* The format asks for these signs, as the two zeros are equal. */
    chunk->least = number_bound((struct cell){.real = least.real == 0 ? -0.0 : least.real});
    chunk->most = number_bound((struct cell){.real = most.real == 0 ? 0.0 : most.real});
}

/* It is cut between two characters, and so is no greater than the text. */
static struct bound text_bound(struct bytes text)
{
    size_t size = MIN(text.size, BOUND_BYTES_MAX);
    while (size && size < text.size && (text.data[size] & 0xc0) == 0x80)
        size--;
    struct bound bound = {(uint8_t)size, size == text.size};
    memcpy(bound.bytes, text.data, size);
    return bound;
}

/* Makes a text that was cut greater than the whole. False if that would not leave it UTF-8. */
static bool round_up(struct bound *bound)
{
    enum { LAST_ASCII = 0x7f };
    while (bound->size && (uint8_t)bound->bytes[bound->size - 1] >= LAST_ASCII)
        bound->size--;
    if (bound->size)
        bound->bytes[bound->size - 1]++;
    return bound->size;
}

static bool comes_before(struct bytes a, struct bytes b)
{
    int order = memcmp(a.data, b.data, MIN(a.size, b.size));
    return order ? order < 0 : a.size < b.size;
}

static void bound_texts(struct chunk *chunk, const struct parquet_column *column)
{
    struct bytes least = parquet_column_text(column, 0), most = least;
    for (size_t i = 1; i < column->starts.count; i++) {
        struct bytes text = parquet_column_text(column, i);
        least = comes_before(text, least) ? text : least;
        most = comes_before(most, text) ? text : most;
    }
    chunk->least = text_bound(least);
    chunk->most = text_bound(most);
    chunk->has_bounds = chunk->most.is_exact || round_up(&chunk->most);
}

/* Fills `entries` and `indexes`, unless too many of the values differ. */
static bool find_entries(struct parquet_group *group, const int64_t *values, size_t count)
{
    size_t limit = MIN(count / USES_MIN + 1, ENTRIES_MAX), found = 0;
    int bits = 64 - __builtin_clzll(limit * SLOTS_PER_ENTRY - 1);
    size_t mask = ((size_t)1 << bits) - 1;
    VEC_RESERVE(&group->slots, mask + 1);
    VEC_RESERVE(&group->entries, limit);
    VEC_RESERVE(&group->indexes, count);
    uint16_t *slots = memset(group->slots.items, 0, (mask + 1) * sizeof *slots);
    int64_t *entries = group->entries.items, *indexes = group->indexes.items;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = (uint64_t)values[i];
        size_t at = (value ^ value >> 32) * 0x9e3779b97f4a7c15U >> (64 - bits);
        while (slots[at] && UNLIKELY(entries[slots[at] - 1] != values[i]))
            at = (at + 1) & mask;
        if (UNLIKELY(!slots[at])) {
            if (found == limit)
                return false;
            entries[found++] = values[i];
            slots[at] = (uint16_t)found;
        }
        indexes[i] = slots[at] - 1;
    }
    group->entries.count = found;
    return true;
}

/* Compares how many bits a sample of them needs either way. */
static bool are_near_neighbours(const int64_t *values, size_t count)
{
    int saved = 0;
    for (size_t i = 1; i < count; i += SAMPLE_STRIDE)
        saved += __builtin_clzll(zigzag_of(values[i] - values[i - 1]) | 1) -
                 __builtin_clzll(zigzag_of(values[i]) | 1);
    return saved > 0;
}

/* What a data page holds for a dictionary. */
struct indexes {
    const int64_t *values;
    int64_t base;
    size_t entries;
};

static enum encoding plan_integers(struct parquet_group *group, struct chunk *chunk,
                                   const int64_t *values, size_t count, struct indexes *indexes)
{
    bool is_sorted = numbers_never_fall(values, count);
    int64_t least = values[0], most = values[count - 1];
#pragma GCC unroll 4
    for (size_t i = is_sorted ? count : 0; i < count; i++) {
        least = MIN(least, values[i]);
        most = MAX(most, values[i]);
    }
    chunk->least = number_bound(cell_integer(least));
    chunk->most = number_bound(cell_integer(most));
    uint64_t span = (uint64_t)most - (uint64_t)least;
    if (span <= MIN(count / USES_MIN, UINT8_MAX)) { /* Listing them all spares the search. */
        group->entries.count = 0;
        for (uint64_t i = 0; i <= span; i++)
            VEC_PUSH(&group->entries, least + (int64_t)i);
        *indexes = (struct indexes){values, least, group->entries.count};
        return ENCODING_DICTIONARY;
    }
    if (is_sorted || !find_entries(group, values, count))
        return is_sorted || are_near_neighbours(values, count) ? ENCODING_DELTAS : ENCODING_PLAIN;
    *indexes = (struct indexes){group->indexes.items, 0, group->entries.count};
    return ENCODING_DICTIONARY;
}

static enum encoding plan_reals(struct parquet_group *group, struct chunk *chunk,
                                const int64_t *values, size_t count, struct indexes *indexes)
{
    bound_reals(chunk, values, count);
    if (!find_entries(group, values, count))
        return ENCODING_PLAIN;
    *indexes = (struct indexes){group->indexes.items, 0, group->entries.count};
    return ENCODING_DICTIONARY;
}

/* Sets the bounds and the encoding, and adds the dictionary's page if that needs one. */
static struct indexes plan(struct parquet_group *group, struct chunk *chunk,
                           const struct parquet_column *column)
{
    const int64_t *values = column->values.items;
    struct indexes indexes = {values, 0, column->starts.count};
    chunk->has_bounds = true;
    if (type_has_text(column->type)) {
        bound_texts(chunk, column);
        chunk->encoding = ENCODING_DICTIONARY;
        add_page(group, chunk, KIND_DICTIONARY, buffer_bytes(&column->dictionary), indexes.entries);
        return indexes;
    }
    chunk->encoding = (column->type == SQLITE_INTEGER ? plan_integers : plan_reals)(
        group, chunk, values, column->values.count, &indexes);
    if (chunk->encoding == ENCODING_DICTIONARY) {
        group->page.count = 0;
        encode_plain(&group->page, group->entries.items, indexes.entries);
        add_page(group, chunk, KIND_DICTIONARY, buffer_bytes(&group->page), indexes.entries);
    }
    return indexes;
}

static struct chunk encode_chunk(struct parquet_group *group, const struct parquet_column *column)
{
    size_t rows = column->levels.count, count = column->values.count;
    struct chunk chunk = {ENCODING_PLAIN, (int64_t)rows, (int64_t)(rows - count)};
    struct indexes indexes = count ? plan(group, &chunk, column) : (struct indexes){0};
    struct buffer *page = &group->page;
    page->count = 0;
    encode_levels(page, column->levels.items, rows, count);
    if (chunk.encoding == ENCODING_DICTIONARY)
        encode_indexes(page, indexes.values, count, indexes.base, indexes.entries);
    else if (chunk.encoding == ENCODING_DELTAS)
        encode_deltas(page, column->values.items, count);
    else
        encode_plain(page, column->values.items, count);
    add_page(group, &chunk, KIND_DATA, buffer_bytes(page), rows);
    return chunk;
}

void parquet_group_encode(struct parquet_group *group, const struct parquet_rows *rows)
{
    if (!group->compressor) {
        group->compressor = allocated(ZSTD_createCCtx());
        ZSTD_CCtx_setParameter(group->compressor, ZSTD_c_compressionLevel, ZSTD_LEVEL);
        ZSTD_CCtx_setParameter(group->compressor, ZSTD_c_checksumFlag, 1);
    }
    group->pages.count = group->chunks.count = 0;
    for (size_t i = 0; i < rows->column_count; i++)
        VEC_PUSH(&group->chunks, encode_chunk(group, &rows->columns[i]));
}

void parquet_group_free(struct parquet_group *group)
{
    ZSTD_freeCCtx(group->compressor);
    VEC_FREE(&group->pages);
    VEC_FREE(&group->chunks);
    VEC_FREE(&group->page);
    VEC_FREE(&group->compressed);
    VEC_FREE(&group->entries);
    VEC_FREE(&group->indexes);
    VEC_FREE(&group->slots);
    group->compressor = NULL;
}
