/* A SQLite file as a sequence of pages that several threads append to at once. */
#pragma once

#include "base/bytes.h"

#include <stdatomic.h>

enum { PAGE_BYTES_MIN = 512, PAGE_BYTES_MAX = 4096, FILE_HEADER_BYTES = 100 };

struct page_file {
    int fd;
    const char *name;  /* For messages. */
    bool will_sync;    /* Then pages start on their way to the disk at once. */
    unsigned halvings; /* Of PAGE_BYTES_MAX. */
    _Atomic uint32_t claimed;
};

/* Each table takes a page even if it is empty, so small traces get small pages. */
unsigned page_halvings_for(size_t trace_bytes);

static inline size_t page_bytes(const struct page_file *file)
{
    return (size_t)PAGE_BYTES_MAX >> file->halvings;
}

/* Reserves `count` slots and returns the first. Slots are consecutive, but their page numbers are
 * not: SQLite keeps page 1 for the schema, and never uses the page at 1 GiB. */
uint32_t page_file_claim(struct page_file *file, size_t count);
uint32_t page_number(const struct page_file *file, uint32_t slot);

/* Ends the process if the disk refuses. */
void page_file_write(const struct page_file *file, uint32_t slot, const void *pages, size_t count);

/* Puts the file's header in page 1, whose rest is the root of the schema, and writes it. No page
 * can be claimed afterwards. */
void page_file_write_first(struct page_file *file, uint8_t *page, uint32_t application_id,
                           uint32_t version);

static inline void put_big_endian(uint8_t *to, uint64_t value, size_t size)
{
    value = __builtin_bswap64(value << (64 - 8 * size));
    memcpy(to, &value, size);
}
