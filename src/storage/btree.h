/* Writes rows as finished SQLite b-tree pages, bottom up, with no searching and no balancing.
 *
 * Any process turns a stretch of rows into leaf pages and gets a list of them. The lists of a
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
struct btree_writer *btree_writer_new(const struct page_file *file);

/* Each returns a list of leaves that lasts until the writer's next call. */
struct bytes btree_write_block(struct btree_writer *writer, const struct table_spec *spec,
                               const struct block_job *job);
struct bytes btree_write_resident(struct btree_writer *writer, const struct table *table,
                                  const struct strings *strings);

/* Writes the pages above the leaves and returns the root's number. */
uint32_t btree_write_root(struct btree_writer *writer, const struct table_spec *spec,
                          struct bytes leaves);

/* Pages are written in batches. This writes the last. */
void btree_writer_flush(struct btree_writer *writer);
