#include "parquet/rows.h"

#include "base/error.h"
#include "base/hash.h"
#include "parquet/encodings.h"
#include "storage/strings.h"

#define GROUP_BYTES_MAX (32 * MIB)
#define DICTIONARY_BYTES_MAX (2000 * MIB) /* A page's sizes have 31 bits. */

enum physical_type type_physical(int type)
{
    return type_has_text(type)      ? PHYSICAL_BYTES
           : type == SQLITE_INTEGER ? PHYSICAL_INT64
                                    : PHYSICAL_DOUBLE;
}

const char *type_name(int type)
{
    static const char *const names[] = {[SQLITE_INTEGER] = "BIGINT",
                                        [SQLITE_FLOAT] = "DOUBLE",
                                        [SQLITE_TEXT] = "VARCHAR",
                                        [SQLITE_BLOB] = "BLOB"};
    return names[type];
}

struct parquet_rows parquet_rows_new(struct parquet_schema schema)
{
    struct parquet_rows rows = {pool_alloc(schema.count * sizeof *rows.columns), schema.count};
    for (size_t i = 0; i < schema.count; i++)
        rows.columns[i].type = schema.fields[i].type;
    return rows;
}

void parquet_rows_clear(struct parquet_rows *rows)
{
    for (size_t i = 0; i < rows->column_count; i++) {
        struct parquet_column *column = &rows->columns[i];
        column->levels.count = column->values.count = 0;
        column->dictionary.count = column->starts.count = 0;
        map_clear(&column->indexes);
    }
}

void parquet_rows_free(struct parquet_rows *rows)
{
    for (size_t i = 0; i < rows->column_count; i++) {
        struct parquet_column *column = &rows->columns[i];
        VEC_FREE(&column->levels);
        VEC_FREE(&column->values);
        VEC_FREE(&column->dictionary);
        VEC_FREE(&column->starts);
        map_free(&column->indexes);
    }
    pool_release(rows->columns, rows->column_count * sizeof *rows->columns);
    *rows = (struct parquet_rows){0};
}

size_t parquet_rows_memory(const struct parquet_rows *rows)
{
    size_t size = 0;
    for (size_t i = 0; i < rows->column_count; i++) {
        const struct parquet_column *column = &rows->columns[i];
        size += column->levels.capacity + column->values.capacity * sizeof(int64_t) +
                column->dictionary.capacity + column->starts.capacity * sizeof(uint32_t) +
                column->indexes.capacity * sizeof(struct map_entry);
    }
    return size;
}

bool parquet_rows_are_full(const struct parquet_rows *rows)
{
    size_t size = 0;
    for (size_t i = 0; i < rows->column_count; i++)
        size += rows->columns[i].values.count * sizeof(int64_t) + rows->columns[i].dictionary.count;
    return parquet_rows_count(rows) >= PARQUET_GROUP_ROWS || size >= GROUP_BYTES_MAX;
}

struct bytes parquet_column_text(const struct parquet_column *column, size_t index)
{
    const uint32_t *starts = column->starts.items;
    size_t start = starts[index] + sizeof(uint32_t);
    size_t end = index + 1 < column->starts.count ? starts[index + 1] : column->dictionary.count;
    return (struct bytes){column->dictionary.items + start, end - start};
}

/* Where the text's index is, or belongs. One whose hash another has taken goes under the next. */
static uint64_t *find_text(struct parquet_column *column, struct bytes text)
{
    for (uint64_t key = hash_bytes(text, 0);; key++) {
        uint64_t *slot = map_slot(&column->indexes, key);
        if (!*slot || bytes_equal(parquet_column_text(column, *slot - 1), text))
            return slot;
    }
}

static void add_text(struct parquet_column *column, uint64_t *slot, struct bytes text)
{
    if (column->dictionary.count + text.size > DICTIONARY_BYTES_MAX)
        fatal("a column has over 2 GB of text in a few rows, which a Parquet page cannot hold");
    VEC_PUSH(&column->starts, (uint32_t)column->dictionary.count);
    encode_text(&column->dictionary, text);
    *slot = column->starts.count;
}

/* Text from SQL may go on after a NUL, where that of a trace ends. */
static bool is_utf8(struct bytes text)
{
    while (text.data)
        if (!text_is_utf8(bytes_split(&text, '\0')))
            return false;
    return true;
}

static struct buffer mend(struct bytes text)
{
    struct buffer mended = {0};
    while (text.data) {
        text_mend(bytes_split(&text, '\0'), &mended);
        if (text.data)
            buffer_append(&mended, BYTES("\0"));
    }
    return mended;
}

int64_t parquet_rows_index(struct parquet_rows *rows, size_t column, struct bytes text)
{
    struct parquet_column *texts = &rows->columns[column];
    uint64_t *slot = find_text(texts, text);
    if (*slot)
        return (int64_t)*slot - 1;
    if (texts->type == SQLITE_BLOB || is_utf8(text)) {
        add_text(texts, slot, text);
        return (int64_t)*slot - 1;
    }
    struct buffer mended = mend(text);
    int64_t index = parquet_rows_index(rows, column, buffer_bytes(&mended));
    VEC_FREE(&mended);
    rows->mended++;
    return index;
}

static void add_levels(struct parquet_column *column, size_t count, uint8_t level)
{
    VEC_RESERVE(&column->levels, column->levels.count + count);
    memset(column->levels.items + column->levels.count, level, count);
    column->levels.count += count;
}

int64_t *parquet_column_extend(struct parquet_column *column, size_t count)
{
    add_levels(column, count, 1);
    VEC_RESERVE(&column->values, column->values.count + count);
    column->values.count += count;
    return column->values.items + column->values.count - count;
}

void parquet_column_add_nulls(struct parquet_column *column, size_t count)
{
    add_levels(column, count, 0);
}

static bool is_whole(double real)
{
    return real >= (double)INT64_MIN && real < -(double)INT64_MIN && (double)(int64_t)real == real;
}

bool integer_fits_real(int64_t integer)
{
    return is_whole((double)integer) && (int64_t)(double)integer == integer;
}

bool parquet_rows_add(struct parquet_rows *rows, size_t column, struct cell cell)
{
    struct parquet_column *to = &rows->columns[column];
    if (cell_has_text(cell) && (cell.type == to->type || to->type == SQLITE_BLOB))
        cell.integer = parquet_rows_index(rows, column, cell.text);
    else if (cell.type == SQLITE_FLOAT && to->type == SQLITE_INTEGER && is_whole(cell.real))
        cell.integer = (int64_t)cell.real;
    else if (cell.type == SQLITE_INTEGER && to->type == SQLITE_FLOAT &&
             integer_fits_real(cell.integer))
        cell.real = (double)cell.integer;
    else if (cell.type != to->type && cell.type != SQLITE_NULL)
        return false;
    VEC_PUSH(&to->levels, cell.type != SQLITE_NULL);
    if (cell.type != SQLITE_NULL)
        VEC_PUSH(&to->values, cell.integer);
    return true;
}
