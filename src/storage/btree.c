/* A page:   header | 2-byte cell offsets, in key order | free | cells
 * Header:   kind (1) | 0 (2) | cell count (2) | offset of the cells (2) | 0 (1) | last child (4,
 *           interior pages only)
 * Cells:    table leaf      record size, rowid, record [first overflow page]
 *           index leaf      record size, record
 *           interior        child page, divider */
#include "storage/btree.h"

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
    BATCH_PAGES = 128,
    /* How much of a record stays in its table leaf. Index cells here are too small to overflow. */
    LOCAL_MAX = PAGE_BYTES - 35,
    LOCAL_MIN = (PAGE_BYTES - 12) * 32 / 255 - 23,
    OVERFLOW_BYTES = PAGE_BYTES - PAGE_NUMBER,
    /* The last cell of a level cannot become a divider, so pages with dividers keep room for it. */
    LAST_CELL_ROOM = POINTER + PAGE_NUMBER + 128,
    /* Left free for each unfinished row, so that finishing it does not split the page. */
    LATE_CHANGE_ROOM = 16,
};

struct btree_writer {
    const struct page_file *file;
    /* The page being filled. Its cells are gathered from the front, and moved back when it closes.
     */
    size_t cell_count, cell_bytes, reserved;
    uint16_t offsets[PAGE_BYTES / 4];
    uint8_t cells[2 * PAGE_BYTES];
    /* Closed pages, not yet written. The list has their numbers only from `numbered` back. */
    size_t batch_count, batch_numbered;
    uint32_t batch_slot;
    uint8_t batch[BATCH_PAGES][PAGE_BYTES];
    struct number_batch numbers;
    struct buffer list, record;
    size_t numbered;
};

struct btree_writer *btree_writer_new(const struct page_file *file)
{
    struct btree_writer *writer = pool_alloc(sizeof *writer);
    writer->file = file;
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
        put_big_endian((uint8_t *)entry, page_number(slot + (uint32_t)i), PAGE_NUMBER);
        writer->numbered += entry_size(entry);
    }
    if (slot != writer->batch_slot + writer->batch_numbered) { /* Others claimed in between. */
        page_file_write(writer->file, writer->batch_slot, writer->batch, writer->batch_numbered);
        if (writer->batch_numbered)
            memmove(writer->batch, writer->batch[writer->batch_numbered], count * PAGE_BYTES);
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

static ALWAYS_INLINE uint8_t *next_cell(struct btree_writer *writer)
{
    return writer->cells + writer->cell_bytes;
}

static ALWAYS_INLINE bool cell_fits(const struct btree_writer *writer, size_t header, size_t size)
{
    return header + (writer->cell_count + 1) * POINTER + writer->cell_bytes + writer->reserved +
               size <=
           PAGE_BYTES;
}

/* Keeps the cell that was built at next_cell(). */
static ALWAYS_INLINE void keep_cell(struct btree_writer *writer, size_t size)
{
    writer->offsets[writer->cell_count++] = (uint16_t)writer->cell_bytes;
    writer->cell_bytes += size;
}

/* `last_child` is NULL for a leaf. */
static void close_page(struct btree_writer *writer, enum page_kind kind, const char *last_child,
                       struct bytes divider)
{
    if (writer->batch_count == BATCH_PAGES)
        btree_writer_flush(writer);
    uint8_t *page = writer->batch[writer->batch_count++];
    size_t header = last_child ? INTERIOR_HEADER : LEAF_HEADER,
           content = PAGE_BYTES - writer->cell_bytes;
    memset(page, 0, content);
    page[0] = (uint8_t)kind;
    put_big_endian(page + 3, writer->cell_count, 2);
    put_big_endian(page + 5, content, 2);
    if (last_child)
        memcpy(page + LEAF_HEADER, last_child, PAGE_NUMBER);
    for (size_t i = 0, count = writer->cell_count; i < count; i++)
        put_big_endian(page + header + i * POINTER, content + writer->offsets[i], POINTER);
    memcpy(page + content, writer->cells, writer->cell_bytes);

    const char entry[LIST_ENTRY] = {[PAGE_NUMBER] = (char)divider.size};
    buffer_append(&writer->list, (struct bytes){entry, sizeof entry});
    buffer_append(&writer->list, divider);
    writer->cell_count = writer->cell_bytes = writer->reserved = 0;
}

static void close_table_leaf(struct btree_writer *writer, int64_t last_id)
{
    uint8_t key[8];
    close_page(writer, TABLE_LEAF, NULL,
               (struct bytes){(const char *)key, put_sqlite_varint(key, (uint64_t)last_id)});
}

static ALWAYS_INLINE void keep_table_cell(struct btree_writer *writer, int64_t id, size_t size)
{
    if (UNLIKELY(!cell_fits(writer, LEAF_HEADER, size))) {
        const uint8_t *cell = next_cell(writer);
        close_table_leaf(writer, id - 1);
        memmove(writer->cells, cell, size);
    }
    keep_cell(writer, size);
}

/* Encodes the next rows if row `at` of the job starts a batch, and returns its place in the batch.
 */
static ALWAYS_INLINE size_t encode_ahead(struct btree_writer *writer, const struct block_job *job,
                                         size_t at, size_t columns)
{
    if (at % NUMBER_BATCH_ROWS == 0)
        number_batch_fill(&writer->numbers, job->cells + at * columns,
                          MIN(job->row_count - at, NUMBER_BATCH_ROWS));
    return at % NUMBER_BATCH_ROWS;
}

static ALWAYS_INLINE void write_table_rows(struct btree_writer *writer,
                                           const struct table_spec *spec,
                                           const struct block_job *job, size_t columns)
{
    const int duration = job->is_last ? -1 : spec->duration_column;
    for (size_t at = 0, count = job->row_count; at < count; at++) {
        int64_t id = job->first_id + (int64_t)at;
        uint8_t *cell = next_cell(writer);
        size_t prefix = 1 + put_sqlite_varint(cell + 1, (uint64_t)id);
        size_t size = record_assemble(&writer->numbers, encode_ahead(writer, job, at, columns),
                                      columns, cell + prefix);
        cell[0] = (uint8_t)size;
        keep_table_cell(writer, id, prefix + size);
        if (duration >= 0 && job->cells[at * columns + (size_t)duration] == -1)
            writer->reserved += LATE_CHANGE_ROOM;
    }
    close_table_leaf(writer, job->first_id + (int64_t)job->row_count - 1);
}

static void write_table_block(struct btree_writer *writer, const struct table_spec *spec,
                              const struct block_job *job)
{
    /* The widths of the largest tables get loops of their own, unrolled. */
    switch (spec->column_count) {
    case 4:
        write_table_rows(writer, spec, job, 4);
        break;
    case 5:
        write_table_rows(writer, spec, job, 5);
        break;
    case 7:
        write_table_rows(writer, spec, job, 7);
        break;
    case 12:
        write_table_rows(writer, spec, job, 12);
        break;
    default:
        write_table_rows(writer, spec, job, spec->column_count);
    }
}

static void write_index_block(struct btree_writer *writer, const struct table_spec *spec,
                              const struct block_job *job)
{
    /* All but the last block keep a row to divide them from the next. */
    size_t leaf_rows = job->row_count - !job->is_last;
    for (size_t i = 0; i < job->row_count; i++) {
        uint8_t *cell = next_cell(writer);
        size_t row = encode_ahead(writer, job, i, spec->column_count);
        size_t size = 1 + record_assemble(&writer->numbers, row, spec->column_count, cell + 1);
        cell[0] = (uint8_t)(size - 1);
        if (i + 1 == leaf_rows ||
            (i < leaf_rows && cell_fits(writer, LEAF_HEADER, size + LAST_CELL_ROOM)))
            keep_cell(writer, MAX(size, CELL_LEAST));
        else
            close_page(writer, INDEX_LEAF, NULL, (struct bytes){(const char *)cell, size});
    }
    if (job->is_last)
        close_page(writer, INDEX_LEAF, NULL, NO_BYTES);
}

struct bytes btree_write_block(struct btree_writer *writer, const struct table_spec *spec,
                               const struct block_job *job)
{
    start_list(writer);
    number_batch_init(&writer->numbers, spec);
    (spec->without_rowid ? write_index_block : write_table_block)(writer, spec, job);
    btree_writer_flush(writer);
    return end_list(writer);
}

/* Returns the first page of the chain. */
static uint32_t write_overflow(const struct page_file *file, struct bytes rest)
{
    uint32_t first = page_file_claim(file, (rest.size + OVERFLOW_BYTES - 1) / OVERFLOW_BYTES);
    for (uint32_t slot = first; rest.size; slot++) {
        uint8_t page[PAGE_BYTES] = {0};
        memcpy(page + PAGE_NUMBER, rest.data, MIN(rest.size, OVERFLOW_BYTES));
        rest = bytes_after(rest, OVERFLOW_BYTES);
        put_big_endian(page, rest.size ? page_number(slot + 1) : 0, PAGE_NUMBER);
        page_file_write(file, slot, page, 1);
    }
    return page_number(first);
}

static void add_record(struct btree_writer *writer, int64_t id, struct bytes record)
{
    size_t local = record.size;
    if (local > LOCAL_MAX) {
        local = LOCAL_MIN + (record.size - LOCAL_MIN) % OVERFLOW_BYTES;
        local = local > LOCAL_MAX ? LOCAL_MIN : local;
    }
    uint8_t *cell = next_cell(writer);
    size_t size = put_sqlite_varint(cell, record.size);
    size += put_sqlite_varint(cell + size, (uint64_t)id);
    memcpy(cell + size, record.data, local);
    size += local;
    if (local < record.size) {
        put_big_endian(cell + size, write_overflow(writer->file, bytes_after(record, local)),
                       PAGE_NUMBER);
        size += PAGE_NUMBER;
    }
    keep_table_cell(writer, id, size);
}

struct bytes btree_write_resident(struct btree_writer *writer, const struct table *table,
                                  const struct strings *strings)
{
    start_list(writer);
    for (int64_t id = 0; id < table->count; id++) {
        record_encode(table->spec, table_row(table, id), strings, &writer->record);
        add_record(writer, id, buffer_bytes(&writer->record));
    }
    if (table->count)
        close_table_leaf(writer, table->count - 1);
    return end_list(writer);
}

static struct bytes write_parents(struct btree_writer *writer, enum page_kind kind,
                                  struct bytes children)
{
    start_list(writer);
    while (children.size) {
        const char *child = children.data;
        struct bytes divider = {child + LIST_ENTRY, entry_size(child) - LIST_ENTRY};
        size_t size = PAGE_NUMBER + divider.size;
        children = bytes_after(children, entry_size(child));
        /* Closing at the last child but one would leave the last page without a cell. */
        if (children.size && (children.size == entry_size(children.data) ||
                              cell_fits(writer, INTERIOR_HEADER, size + LAST_CELL_ROOM))) {
            memcpy(next_cell(writer), child, PAGE_NUMBER);
            memcpy(next_cell(writer) + PAGE_NUMBER, divider.data, divider.size);
            keep_cell(writer, size);
        } else {
            close_page(writer, kind, child, divider);
        }
    }
    return end_list(writer);
}

uint32_t btree_write_root(struct btree_writer *writer, const struct table_spec *spec,
                          struct bytes leaves)
{
    struct bytes level = leaves;
    if (!level.size) {
        start_list(writer);
        close_page(writer, spec->without_rowid ? INDEX_LEAF : TABLE_LEAF, NULL, NO_BYTES);
        level = end_list(writer);
    }
    while (level.size > entry_size(level.data)) {
        struct bytes children = pool_copy(level); /* It may be the writer's own list. */
        level =
            write_parents(writer, spec->without_rowid ? INDEX_INTERIOR : TABLE_INTERIOR, children);
        pool_release((void *)children.data, children.size + 1);
    }
    uint32_t root;
    memcpy(&root, level.data, sizeof root);
    return __builtin_bswap32(root);
}
