/* A page:   header | 2-byte cell offsets, in key order | free | cells
 * Header:   kind (1) | 0 (2) | cell count (2) | offset of the cells (2) | 0 (1) | last child (4,
 *           interior pages only)
 * Cells:    table leaf      record size, rowid, record [first overflow page]
 *           index leaf      record size, record
 *           interior        child page, divider */
#include "storage/btree.h"

#include "base/cpu.h"
#include "storage/record.h"

enum page_kind {
    INDEX_INTERIOR = 0x02,
    TABLE_INTERIOR = 0x05,
    INDEX_LEAF = 0x0a,
    TABLE_LEAF = 0x0d
};

enum {
    LEAF_HEADER = 8,
    INTERIOR_HEADER = 12,
    POINTER = 2,
    PAGE_NUMBER = 4,
    CELL_LEAST = 4, /* SQLite reckons this much for a shorter cell, to be able to free it. */
    LIST_ENTRY = PAGE_NUMBER + 1,
    BATCH_BYTES = 64 * PAGE_BYTES_MAX,
    TEXTS_AHEAD = 8,
    /* Left free for each unfinished row, so that finishing it does not split the page. */
    LATE_CHANGE_ROOM = 16,
};

/* How far before its end the writing of a cell of so many numbers may reach. */
static ALWAYS_INLINE size_t cell_reach(size_t width)
{
    return NUMBER_RECORD_REACH - 9 * (STREAMED_COLUMNS_MAX - width) + 8;
}

/* The last cell of a level cannot become a divider, so pages with dividers keep room for it. */
static ALWAYS_INLINE size_t last_cell_room(size_t width)
{
    return POINTER + PAGE_NUMBER + cell_reach(width);
}

/* The page being filled. Its cells are written in place, from its end backwards. */
struct open_page {
    uint8_t *start;
    uint8_t *content; /* The cell that came last. */
    uint8_t *floor;   /* The end of the header, the offsets and any room that is kept free. */
    size_t cell_count;
};

struct btree_writer {
    struct page_file *file;
    size_t page_bytes;
    bool is_cpu_modern;
    uint8_t offsets[PAGE_BYTES_MAX];
    /* Closed pages, not yet written. The list has their numbers only from `numbered` back. */
    size_t batch_count, batch_numbered;
    uint32_t batch_slot;
    uint8_t *batch;
    struct buffer list, record;
    size_t numbered;
};

struct btree_writer *btree_writer_new(struct page_file *file)
{
    struct btree_writer *writer = pool_alloc(sizeof *writer);
    writer->file = file;
    writer->page_bytes = page_bytes(file);
    writer->is_cpu_modern = cpu_is_modern();
    writer->batch = pool_alloc_buffer(BATCH_BYTES);
    return writer;
}

static size_t entry_size(const char *entry)
{
    return LIST_ENTRY + (uint8_t)entry[PAGE_NUMBER];
}

/* Claims slots only now that the count is known, so that the file has no unused page. */
static void number_pages(struct btree_writer *writer)
{
    size_t count = writer->batch_count - writer->batch_numbered;
    uint32_t slot = page_file_claim(writer->file, count);
    for (size_t i = 0; i < count; i++) {
        char *entry = writer->list.items + writer->numbered;
        put_big_endian((uint8_t *)entry, page_number(writer->file, slot + (uint32_t)i),
                       PAGE_NUMBER);
        writer->numbered += entry_size(entry);
    }
    if (slot != writer->batch_slot + writer->batch_numbered) { /* Others claimed in between. */
        page_file_write(writer->file, writer->batch_slot, writer->batch, writer->batch_numbered);
        if (writer->batch_numbered)
            memmove(writer->batch, writer->batch + writer->batch_numbered * writer->page_bytes,
                    count * writer->page_bytes);
        writer->batch_slot = slot;
        writer->batch_count = count;
    }
    writer->batch_numbered = writer->batch_count;
}

void btree_writer_flush(struct btree_writer *writer)
{
    number_pages(writer);
    page_file_write(writer->file, writer->batch_slot, writer->batch, writer->batch_count);
    writer->batch_count = writer->batch_numbered = 0;
}

static void start_list(struct btree_writer *writer)
{
    writer->list.count = writer->numbered = 0;
}

static struct bytes end_list(struct btree_writer *writer)
{
    number_pages(writer);
    return buffer_bytes(&writer->list);
}

static ALWAYS_INLINE struct open_page open_page(struct btree_writer *writer, size_t header)
{
    if (writer->batch_count * writer->page_bytes == BATCH_BYTES)
        btree_writer_flush(writer);
    uint8_t *start = writer->batch + writer->batch_count * writer->page_bytes;
    return (struct open_page){start, start + writer->page_bytes, start + header, 0};
}

static ALWAYS_INLINE bool cell_fits(const struct open_page *page, size_t size)
{
    return page->content - page->floor >= (ptrdiff_t)(POINTER + size);
}

/* Keeps the cell that has been written just before the page's content. */
static ALWAYS_INLINE void keep_cell(struct btree_writer *writer, struct open_page *page,
                                    size_t size)
{
    page->content -= size;
    page->floor += POINTER;
    uint16_t offset = __builtin_bswap16((uint16_t)(page->content - page->start));
    memcpy(writer->offsets + POINTER * page->cell_count++, &offset, POINTER);
}

/* `last_child` is NULL for a leaf. */
static void put_header(const struct btree_writer *writer, struct open_page page, uint8_t *header,
                       enum page_kind kind, const char *last_child)
{
    size_t content = (size_t)(page.content - page.start);
    memset(page.start, 0, content);
    header[0] = (uint8_t)kind;
    put_big_endian(header + 3, page.cell_count, 2);
    put_big_endian(header + 5, content, 2);
    if (last_child)
        memcpy(header + LEAF_HEADER, last_child, PAGE_NUMBER);
    memcpy(header + (last_child ? INTERIOR_HEADER : LEAF_HEADER), writer->offsets,
           page.cell_count * POINTER);
}

static void close_page(struct btree_writer *writer, struct open_page page, enum page_kind kind,
                       const char *last_child, struct bytes divider)
{
    const char entry[LIST_ENTRY] = {[PAGE_NUMBER] = (char)divider.size};
    buffer_append(&writer->list, (struct bytes){entry, sizeof entry});
    buffer_append(&writer->list, divider); /* It may lie in the page's free part. */
    put_header(writer, page, page.start, kind, last_child);
    writer->batch_count++;
}

static void close_table_leaf(struct btree_writer *writer, struct open_page page, int64_t last_id)
{
    uint8_t space[8];
    struct number key = varint_of((uint64_t)last_id);
    close_page(writer, page, TABLE_LEAF, NULL,
               (struct bytes){(const char *)put_before(space + sizeof space, key), key.size});
}

/* Writes one leaf of the rows from `id` on, and returns the id of the first that did not fit. */
static ALWAYS_INLINE int64_t write_table_leaf(struct btree_writer *writer,
                                              const struct row_block *rows, int64_t id,
                                              struct row_layout layout, int duration)
{
    const size_t width = layout.width, late_room = rows->is_last ? 0 : LATE_CHANGE_ROOM;
    const int64_t end_id = rows->first_id + (int64_t)rows->row_count;
    const int64_t *row = rows->cells + (size_t)(id - rows->first_id) * width;
    struct open_page page = open_page(writer, LEAF_HEADER);
    struct number key = varint_of((uint64_t)id);
    for (; id < end_id && page.content - page.start >= (ptrdiff_t)cell_reach(width); row += width) {
        PREFETCH_BEYOND(row, KIB);
        uint8_t *record = record_put_numbers(page.content, row, layout);
        uint8_t *cell = put_before(record, key) - 1;
        *cell = (uint8_t)(page.content - record);
        if (cell < page.floor + POINTER)
            break;
        keep_cell(writer, &page, (size_t)(page.content - cell));
        if (duration >= 0 && UNLIKELY(row[duration] == -1))
            page.floor += late_room;
        key.bits++;
        if (UNLIKELY(++id % 128 == 0))
            key = varint_of((uint64_t)id);
    }
    close_table_leaf(writer, page, id - 1);
    return id;
}

static ALWAYS_INLINE void write_index_rows(struct btree_writer *writer,
                                           const struct row_block *rows, struct row_layout layout)
{
    /* All but the last block keep a row to divide them from the next. */
    const size_t count = rows->row_count, leaf_rows = count - !rows->is_last;
    const int64_t *row = rows->cells;
    struct open_page page = open_page(writer, LEAF_HEADER);
    for (size_t i = 0; i < count; i++, row += layout.width) {
        uint8_t *cell = record_put_numbers(page.content, row, layout) - 1;
        size_t size = (size_t)(page.content - cell);
        *cell = (uint8_t)(size - 1);
        if (i + 1 == leaf_rows ||
            (i < leaf_rows && cell_fits(&page, size + last_cell_room(layout.width)))) {
            if (UNLIKELY(size < CELL_LEAST))
                memmove(page.content - CELL_LEAST, cell, size);
            keep_cell(writer, &page, MAX(size, CELL_LEAST));
        } else {
            close_page(writer, page, INDEX_LEAF, NULL, (struct bytes){(const char *)cell, size});
            page = open_page(writer, LEAF_HEADER);
        }
    }
    if (rows->is_last)
        close_page(writer, page, INDEX_LEAF, NULL, NO_BYTES);
}

static ALWAYS_INLINE void write_rows(struct btree_writer *writer, const struct row_block *rows,
                                     int duration, bool without_rowid, struct row_layout layout)
{
    if (without_rowid) {
        write_index_rows(writer, rows, layout);
        return;
    }
    for (int64_t id = rows->first_id; id < rows->first_id + (int64_t)rows->row_count;)
        id = write_table_leaf(writer, rows, id, layout, duration);
}

/* Each table of the schema gets loops of its own, unrolled for its columns. */
static ALWAYS_INLINE void write_block(struct btree_writer *writer, const struct table_spec *spec,
                                      const struct row_block *rows)
{
#define STREAMED_LAYOUT(duration, is_keyed, ...)                                          \
    if (spec->duration_column == (duration) && spec->without_rowid == (is_keyed) &&       \
        !memcmp(&spec->layout, &(struct row_layout){__VA_ARGS__}, sizeof spec->layout)) { \
        write_rows(writer, rows, duration, is_keyed, (struct row_layout){__VA_ARGS__});   \
        return;                                                                           \
    }
#include "generated/tables/layouts.h"
#undef STREAMED_LAYOUT
    write_rows(writer, rows, spec->duration_column, spec->without_rowid, spec->layout);
}

FOR_MODERN_CPU static void write_block_on_modern_cpu(struct btree_writer *writer,
                                                     const struct table_spec *spec,
                                                     const struct row_block *rows)
{
    write_block(writer, spec, rows);
}

struct bytes btree_write_block(struct btree_writer *writer, const struct table_spec *spec,
                               const struct row_block *rows)
{
    start_list(writer);
    if (writer->is_cpu_modern)
        write_block_on_modern_cpu(writer, spec, rows);
    else
        write_block(writer, spec, rows);
    return end_list(writer);
}

/* Returns the first page of the chain. */
static uint32_t write_overflow(struct page_file *file, struct bytes rest)
{
    const size_t room = page_bytes(file) - PAGE_NUMBER;
    uint32_t first = page_file_claim(file, (rest.size + room - 1) / room);
    for (uint32_t slot = first; rest.size; slot++) {
        uint8_t page[PAGE_BYTES_MAX] = {0};
        memcpy(page + PAGE_NUMBER, rest.data, MIN(rest.size, room));
        rest = bytes_after(rest, room);
        put_big_endian(page, rest.size ? page_number(file, slot + 1) : 0, PAGE_NUMBER);
        page_file_write(file, slot, page, 1);
    }
    return page_number(file, first);
}

/* How much of a record stays in its table leaf. Index cells here are too small to overflow. */
static size_t local_size(size_t record_size, size_t page_bytes)
{
    const size_t most = page_bytes - 35;
    if (LIKELY(record_size <= most))
        return record_size;
    const size_t least = (page_bytes - 12) * 32 / 255 - 23;
    const size_t local = least + (record_size - least) % (page_bytes - PAGE_NUMBER);
    return local > most ? least : local;
}

/* Adds the writer's record to a table leaf, or to a new one if that is full. */
static void add_record(struct btree_writer *writer, struct open_page *page, int64_t id)
{
    const struct bytes record = buffer_bytes(&writer->record);
    const size_t local = local_size(record.size, writer->page_bytes);
    const struct number key = varint_of((uint64_t)id), record_size = varint_of(record.size);
    const size_t link = local < record.size ? PAGE_NUMBER : 0;
    const size_t size = record_size.size + key.size + local + link;
    if (!cell_fits(page, size)) {
        close_table_leaf(writer, *page, id - 1);
        *page = open_page(writer, LEAF_HEADER);
    }
    if (link)
        put_big_endian(page->content - link,
                       write_overflow(writer->file, bytes_after(record, local)), PAGE_NUMBER);
    put_before(put_before(memcpy(page->content - link - local, record.data, local), key),
               record_size);
    keep_cell(writer, page, size);
}

struct bytes btree_write_resident(struct btree_writer *writer, const struct table *table,
                                  int64_t first_id, int64_t end_id, const struct strings *strings)
{
    start_list(writer);
    struct open_page page = open_page(writer, LEAF_HEADER);
    for (int64_t id = first_id; id < end_id; id++) {
        record_encode(table->spec, table_row(table, id), strings, &writer->record);
        add_record(writer, &page, id);
    }
    close_table_leaf(writer, page, end_id - 1);
    return end_list(writer);
}

struct bytes btree_write_texts(struct btree_writer *writer, int64_t first_id,
                               const struct bytes *texts, size_t row_count, size_t column_count)
{
    start_list(writer);
    struct open_page page = open_page(writer, LEAF_HEADER);
    for (size_t row = 0; row < row_count; row++) {
        PREFETCH(texts[MIN(row + TEXTS_AHEAD, row_count - 1) * column_count].data);
        record_encode_texts(texts + row * column_count, column_count, &writer->record);
        add_record(writer, &page, first_id + (int64_t)row);
    }
    if (row_count)
        close_table_leaf(writer, page, first_id + (int64_t)row_count - 1);
    return end_list(writer);
}

static void add_child(struct btree_writer *writer, struct open_page *page, const char *entry)
{
    const size_t divider_size = entry_size(entry) - LIST_ENTRY, size = PAGE_NUMBER + divider_size;
    memcpy(mempcpy(page->content - size, entry, PAGE_NUMBER), entry + LIST_ENTRY, divider_size);
    keep_cell(writer, page, size);
}

static struct bytes write_parents(struct btree_writer *writer, enum page_kind kind,
                                  struct bytes level)
{
    const struct bytes copy = pool_copy(level); /* It may be the writer's own list. */
    struct bytes children = copy;
    start_list(writer);
    struct open_page page = open_page(writer, INTERIOR_HEADER);
    while (children.size) {
        const char *child = children.data;
        struct bytes divider = {child + LIST_ENTRY, entry_size(child) - LIST_ENTRY};
        size_t size = PAGE_NUMBER + divider.size;
        children = bytes_after(children, entry_size(child));
        /* Closing at the last child but one would leave the last page without a cell. */
        if (children.size && (children.size == entry_size(children.data) ||
                              cell_fits(&page, size + last_cell_room(STREAMED_COLUMNS_MAX)))) {
            add_child(writer, &page, child);
        } else {
            close_page(writer, page, kind, child, divider);
            page = open_page(writer, INTERIOR_HEADER);
        }
    }
    pool_release((void *)copy.data, copy.size + 1);
    return end_list(writer);
}

uint32_t btree_write_root(struct btree_writer *writer, const struct table_spec *spec,
                          struct bytes leaves)
{
    struct bytes level = leaves;
    if (!level.size) {
        start_list(writer);
        close_page(writer, open_page(writer, LEAF_HEADER),
                   spec->without_rowid ? INDEX_LEAF : TABLE_LEAF, NULL, NO_BYTES);
        level = end_list(writer);
    }
    while (level.size > entry_size(level.data))
        level = write_parents(writer, spec->without_rowid ? INDEX_INTERIOR : TABLE_INTERIOR, level);
    uint32_t root;
    memcpy(&root, level.data, sizeof root);
    return __builtin_bswap32(root);
}

/* Page 1 is the one interior page that may have no cell, so it will do above a single leaf. */
void btree_fill_first_page(struct btree_writer *writer, struct bytes leaves, uint8_t *first)
{
    enum { HEADERS = FILE_HEADER_BYTES + INTERIOR_HEADER, ENTRY_LEAST = LIST_ENTRY + 1 };
    struct bytes level = leaves;
    /* A cell and its pointer are one byte longer than their entry. */
    while (HEADERS + level.size + level.size / ENTRY_LEAST > writer->page_bytes)
        level = write_parents(writer, TABLE_INTERIOR, level);
    struct open_page page = {first, first + writer->page_bytes, first + HEADERS};
    for (; level.size > entry_size(level.data); level = bytes_after(level, entry_size(level.data)))
        add_child(writer, &page, level.data);
    put_header(writer, page, first + FILE_HEADER_BYTES, TABLE_INTERIOR, level.data);
}
