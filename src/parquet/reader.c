#include "parquet/reader.h"

#include "parquet/encodings.h"
#include "parquet/thrift.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { GROUP_ROWS_MAX = 1 << 20 }; /* More than any writer gathers. */

struct decoded_column {
    struct buffer dictionary;
    VEC(struct cell) entries;
    VEC(uint8_t) levels;
    VEC(int64_t) values;
    size_t next_value;
};

struct parquet_reader {
    const char *path;
    VEC(struct parquet_field) fields;
    struct bytes pages, groups; /* What is left of each. */
    int64_t rows_left;
    size_t row, group_rows;
    struct decoded_column *columns;
    struct cell *cells;
    struct buffer page;
    bool is_corrupt;
};

static bool read_field(struct bytes *elements, struct parquet_field *field)
{
    struct thrift_struct element;
    if (!thrift_read(elements, &element) || !element.fields[ELEMENT_NAME].is_set)
        return false;
    int64_t physical = element.fields[ELEMENT_TYPE].number;
    field->name = pool_copy(element.fields[ELEMENT_NAME].bytes).data;
    field->type = physical == PHYSICAL_INT64                    ? SQLITE_INTEGER
                  : physical == PHYSICAL_DOUBLE                 ? SQLITE_FLOAT
                  : element.fields[ELEMENT_LOGICAL_TYPE].is_set ? SQLITE_TEXT
                                                                : SQLITE_BLOB;
    return type_physical(field->type) == physical;
}

static bool read_footer(struct parquet_reader *reader, struct bytes file)
{
    size_t magic = PARQUET_MAGIC.size, tail = sizeof(uint32_t) + magic, size = 0;
    if (file.size < magic + tail || !bytes_start_with(file, PARQUET_MAGIC) ||
        !bytes_end_with(file, PARQUET_MAGIC))
        return false;
    struct bytes end = bytes_after(file, file.size - tail);
    struct bytes body = bytes_after(bytes_head(file, file.size - tail), magic);
    if (!decode_size(&end, &size) || size > body.size)
        return false;
    reader->pages = bytes_head(body, body.size - size);
    struct bytes footer = bytes_after(body, reader->pages.size);
    struct thrift_struct metadata, root;
    if (!thrift_read(&footer, &metadata))
        return false;
    reader->groups = metadata.fields[FILE_GROUPS].bytes;
    reader->rows_left = metadata.fields[FILE_ROWS].number;
    struct bytes elements = metadata.fields[FILE_SCHEMA].bytes;
    bool is_read = thrift_read(&elements, &root);
    while (is_read && elements.size) {
        VEC_PUSH(&reader->fields, (struct parquet_field){0});
        is_read = read_field(&elements, VEC_LAST(&reader->fields));
    }
    return is_read && reader->fields.count;
}

static bool fail_corrupt(const struct parquet_reader *reader, struct error *error)
{
    return fail(error, "%s is corrupt, or was not written by tracemill", reader->path);
}

struct parquet_reader *parquet_reader_open(const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    const char *data = fd < 0 || fstat(fd, &status) != 0 ? NULL
                       : status.st_size                  ? pool_map(fd, status.st_size, false)
                                                         : "";
    if (!data)
        fail_errno(error, "cannot read %s", path);
    if (fd >= 0)
        close(fd);
    if (!data)
        return NULL;
    struct parquet_reader *reader = pool_alloc(sizeof *reader);
    reader->path = path;
    if (!read_footer(reader, (struct bytes){data, (size_t)status.st_size})) {
        fail_corrupt(reader, error);
        return NULL;
    }
    reader->columns = pool_alloc(reader->fields.count * sizeof *reader->columns);
    reader->cells = pool_alloc(reader->fields.count * sizeof *reader->cells);
    return reader;
}

struct parquet_schema parquet_reader_schema(const struct parquet_reader *reader)
{
    return (struct parquet_schema){reader->fields.items, reader->fields.count};
}

struct page {
    bool is_dictionary;
    size_t count;
    int64_t encoding;
    struct bytes content;
};

/* Chunks follow each other, so the footer's offsets are not needed. */
static bool read_page(struct parquet_reader *reader, struct decoded_column *column,
                      struct page *page)
{
    struct thrift_struct header, details;
    if (!thrift_read(&reader->pages, &header))
        return false;
    page->is_dictionary = header.fields[PAGE_KIND].number == KIND_DICTIONARY;
    struct bytes frame = bytes_head(reader->pages, (size_t)header.fields[PAGE_STORED_BYTES].number);
    reader->pages = bytes_after(reader->pages, frame.size);
    size_t size = (size_t)header.fields[PAGE_BYTES].number;
    if (!thrift_read(&header.fields[page->is_dictionary ? PAGE_OF_DICTIONARY : PAGE_OF_DATA].bytes,
                     &details) ||
        size > INT32_MAX || ZSTD_getFrameContentSize(frame.data, frame.size) != size)
        return false;
    struct buffer *room = page->is_dictionary ? &column->dictionary : &reader->page;
    VEC_RESERVE(room, size + 1);
    page->count = (size_t)details.fields[CONTENT_COUNT].number;
    page->encoding = details.fields[CONTENT_ENCODING].number;
    page->content = (struct bytes){room->items, size};
    return ZSTD_decompress(room->items, size, frame.data, frame.size) == size;
}

static bool read_entries(struct decoded_column *column, int type, struct page page)
{
    while (page.content.size) {
        struct cell entry = {type};
        if (type_has_text(type) ? !decode_text(&page.content, &entry.text)
                                : !decode_plain(&page.content, &entry.integer, 1))
            return false;
        VEC_PUSH(&column->entries, entry);
    }
    return column->entries.count == page.count;
}

static bool read_values(struct decoded_column *column, int type, struct page page)
{
    VEC_RESERVE(&column->levels, page.count);
    VEC_RESERVE(&column->values, page.count);
    if (!decode_levels(&page.content, column->levels.items, page.count))
        return false;
    size_t count = 0;
    for (size_t row = 0; row < page.count; row++)
        count += column->levels.items[row];
    int64_t *values = column->values.items;
    bool is_read = false;
    if (page.encoding == ENCODING_DICTIONARY)
        is_read = column->entries.count &&
                  decode_indexes(&page.content, values, count, column->entries.count);
    else if (column->entries.count || (count && type_has_text(type)))
        return false;
    else if (page.encoding == ENCODING_DELTAS)
        is_read = decode_deltas(&page.content, values, count);
    else if (page.encoding == ENCODING_PLAIN)
        is_read = decode_plain(&page.content, values, count);
    return is_read && !page.content.size;
}

static bool read_chunk(struct parquet_reader *reader, struct decoded_column *column, int type)
{
    struct page page;
    column->entries.count = column->next_value = 0;
    return read_page(reader, column, &page) &&
           (!page.is_dictionary ||
            (read_entries(column, type, page) && read_page(reader, column, &page))) &&
           !page.is_dictionary && page.count == reader->group_rows &&
           read_values(column, type, page);
}

static bool read_group(struct parquet_reader *reader)
{
    struct thrift_struct group;
    bool is_read = thrift_read(&reader->groups, &group);
    int64_t rows = group.fields[GROUP_ROWS].number;
    if (!is_read || rows <= 0 || rows > MIN(reader->rows_left, GROUP_ROWS_MAX))
        return false;
    reader->row = 0;
    reader->group_rows = (size_t)rows;
    for (size_t i = 0; i < reader->fields.count && is_read; i++)
        is_read = read_chunk(reader, &reader->columns[i], reader->fields.items[i].type);
    return is_read;
}

const struct cell *parquet_read_row(struct parquet_reader *reader)
{
    if (reader->rows_left == 0)
        reader->is_corrupt = reader->pages.size;
    else if (!reader->is_corrupt && reader->row == reader->group_rows)
        reader->is_corrupt = !read_group(reader);
    if (reader->is_corrupt || reader->rows_left == 0)
        return NULL;
    for (size_t i = 0; i < reader->fields.count; i++) {
        struct decoded_column *column = &reader->columns[i];
        reader->cells[i] = CELL_NULL;
        if (!column->levels.items[reader->row])
            continue;
        int64_t value = column->values.items[column->next_value++];
        reader->cells[i] = column->entries.count
                               ? column->entries.items[value]
                               : (struct cell){reader->fields.items[i].type, .integer = value};
    }
    reader->row++;
    reader->rows_left--;
    return reader->cells;
}

bool parquet_reader_check(const struct parquet_reader *reader, struct error *error)
{
    return !reader->is_corrupt || fail_corrupt(reader, error);
}
