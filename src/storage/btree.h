/* Writes rows as finished SQLite b-tree pages, bottom up, with no searching and no balancing.
 *
 * Any thread turns a stretch of rows into leaf pages and gets a list of them. The lists of a
 * table, joined in row order, are all that btree_write_root() needs. An entry of a list is
 *
 *     page number (4 bytes) | divider size (1) | divider
 *
 * where the divider is what a parent stores after that page: its last rowid or, WITHOUT ROWID, the
 * next row itself, which is then in no leaf. */
#pragma once

#include "storage/page_file.h"
#include "storage/strings.h"
#include "storage/table.h"

/* Holds only buffers, so one serves any number of tables in turn. It is in pool memory. */
struct btree_writer;
struct btree_writer *btree_writer_new(struct page_file *file);

/* Consecutive rows of a streamed table. Unless they are its last, there are at least two. */
struct row_block {
    const int64_t *cells;
    int64_t first_id;
    size_t row_count;
    bool is_last;
};

/* Each returns a list of leaves that lasts until the writer's next call. */
struct bytes btree_write_block(struct btree_writer *writer, const struct table_spec *spec,
                               const struct row_block *rows);
struct bytes btree_write_resident(struct btree_writer *writer, const struct table *table,
                                  int64_t first_id, int64_t end_id, const struct strings *strings);

/* The same for a table that has an id and then only texts, which are given row by row. */
struct bytes btree_write_texts(struct btree_writer *writer, int64_t first_id,
                               const struct bytes *texts, size_t row_count, size_t column_count);

/* Writes the pages above the leaves and returns the root's number. */
uint32_t btree_write_root(struct btree_writer *writer, const struct table_spec *spec,
                          struct bytes leaves);

/* The same for sqlite_master, whose root follows the file's header in page 1. It has leaves. */
void btree_fill_first_page(struct btree_writer *writer, struct bytes leaves, uint8_t *first);

/* Pages are written in batches. This writes the last. */
void btree_writer_flush(struct btree_writer *writer);
