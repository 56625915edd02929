#include "storage/page_file.h"

#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#define FIRST_PAGE 2U
#define WRITE_BACK_BYTES_LEAST (64 * KIB)
#define RESERVED_BYTES (8 * MIB)
#define SLOTS_MAX 1073741000U /* Just under stock SQLite's limit on pages. */

unsigned page_halvings_for(size_t trace_bytes)
{
    return trace_bytes < 64 * KIB ? 3 : trace_bytes < MIB ? 2 : 0;
}

static uint32_t pages_in(const struct page_file *file, size_t bytes)
{
    return (uint32_t)(bytes / PAGE_BYTES_MAX) << file->halvings;
}

static uint32_t lock_page(const struct page_file *file)
{
    return pages_in(file, GIB) + 1;
}

uint32_t page_file_claim(struct page_file *file, size_t count)
{
    uint32_t slot = atomic_fetch_add(&file->claimed, (uint32_t)count);
    if (slot + count > SLOTS_MAX)
        fatal("cannot write %s: it would pass SQLite's limit of 2^30 pages", file->name);
    /* Writing into reserved room is a quarter cheaper. A refusal shows again at the write. */
    const uint32_t reserved = pages_in(file, RESERVED_BYTES);
    const uint32_t stretch = (slot + (uint32_t)count) / reserved;
    if (stretch != slot / reserved)
        fallocate(file->fd, FALLOC_FL_KEEP_SIZE, (off_t)(stretch * RESERVED_BYTES), RESERVED_BYTES);
    return slot;
}

uint32_t page_number(const struct page_file *file, uint32_t slot)
{
    return slot + FIRST_PAGE + (slot + FIRST_PAGE >= lock_page(file));
}

static void write_at_page(const struct page_file *file, uint32_t page, const void *pages,
                          size_t count)
{
    off_t offset = (off_t)((page - 1) * page_bytes(file));
    const size_t size = count * page_bytes(file);
    if (!file_write_at(file->fd, pages, size, offset))
        fatal("cannot write %s: %s", file->name, strerror(errno));
    if (file->will_sync && size >= WRITE_BACK_BYTES_LEAST)
        sync_file_range(file->fd, offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
}

void page_file_write(const struct page_file *file, uint32_t slot, const void *pages, size_t count)
{
    const uint32_t lock = lock_page(file), page = page_number(file, slot);
    size_t before_lock = page < lock ? MIN(count, lock - page) : count;
    write_at_page(file, page, pages, before_lock);
    write_at_page(file, lock + 1, (const char *)pages + before_lock * page_bytes(file),
                  count - before_lock);
}

void page_file_write_first(struct page_file *file, uint8_t *page, uint32_t application_id,
                           uint32_t version)
{
    uint32_t claimed = atomic_load(&file->claimed);
    uint32_t page_count = claimed ? page_number(file, claimed - 1) : 1;
    const struct {
        size_t offset, size;
        uint32_t value;
    } fields[] = {
        {16, 2, (uint32_t)page_bytes(file)},
        {18, 2, 0x0101},   /* Written and read with a rollback journal, not a WAL. */
        {21, 3, 0x402020}, /* Payload fractions, which the format fixes. */
        {24, 4, 1},        /* The change counter. */
        {28, 4, page_count},
        {40, 4, 1}, /* The schema's change counter. */
        {44, 4, 4}, /* The schema format that has 0 and 1 as value types. */
        {56, 4, 1}, /* UTF-8. */
        {60, 4, version},
        {68, 4, application_id},
        {92, 4, 1}, /* The change counter for which the page count holds. */
        {96, 4, SQLITE_VERSION_NUMBER},
    };
    strncpy((char *)page, "SQLite format 3", FILE_HEADER_BYTES);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put_big_endian(page + fields[i].offset, fields[i].value, fields[i].size);
    write_at_page(file, 1, page, 1);
    /* Gives back what was reserved and not used. */
    if (claimed >= pages_in(file, RESERVED_BYTES) &&
        ftruncate(file->fd, (off_t)(page_count * page_bytes(file))) != 0)
        fatal("cannot write %s: %s", file->name, strerror(errno));
}
