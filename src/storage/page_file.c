#include "storage/page_file.h"

#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#define LOCK_PAGE ((uint32_t)(GIB / PAGE_BYTES) + 1)
#define FIRST_PAGE 2U
#define WRITE_BACK_PAGES_LEAST 16U
#define RESERVED_SLOTS ((uint32_t)(8 * MIB / PAGE_BYTES))
#define SLOTS_MAX 1073741000U /* Just under stock SQLite's limit on pages. */

uint32_t page_file_claim(struct page_file *file, size_t count)
{
    uint32_t slot = atomic_fetch_add(&file->claimed, (uint32_t)count);
    if (slot + count > SLOTS_MAX)
        fatal("cannot write %s: it would pass SQLite's limit of 4 TiB", file->name);
    /* Writing into reserved room is a quarter cheaper. A refusal shows again at the write. */
    uint32_t stretch = (slot + (uint32_t)count) / RESERVED_SLOTS;
    if (stretch != slot / RESERVED_SLOTS)
        fallocate(file->fd, FALLOC_FL_KEEP_SIZE, (off_t)stretch * RESERVED_SLOTS * PAGE_BYTES,
                  (off_t)RESERVED_SLOTS * PAGE_BYTES);
    return slot;
}

uint32_t page_number(uint32_t slot)
{
    return slot + FIRST_PAGE + (slot + FIRST_PAGE >= LOCK_PAGE);
}

static void write_at_page(const struct page_file *file, uint32_t page, const void *pages,
                          size_t count)
{
    off_t offset = (off_t)(page - 1) * PAGE_BYTES;
    if (!file_write_at(file->fd, pages, count * PAGE_BYTES, offset))
        fatal("cannot write %s: %s", file->name, strerror(errno));
    if (file->will_sync && count >= WRITE_BACK_PAGES_LEAST)
        sync_file_range(file->fd, offset, (off_t)(count * PAGE_BYTES), SYNC_FILE_RANGE_WRITE);
}

void page_file_write(const struct page_file *file, uint32_t slot, const void *pages, size_t count)
{
    uint32_t page = page_number(slot);
    size_t before_lock = page < LOCK_PAGE ? MIN(count, LOCK_PAGE - page) : count;
    write_at_page(file, page, pages, before_lock);
    write_at_page(file, LOCK_PAGE + 1, (const char *)pages + before_lock * PAGE_BYTES,
                  count - before_lock);
}

void page_file_write_header(struct page_file *file, uint32_t application_id, uint32_t version)
{
    uint32_t claimed = atomic_load(&file->claimed);
    uint32_t page_count = claimed ? page_number(claimed - 1) : 1;
    const struct {
        size_t offset, size;
        uint32_t value;
    } fields[] = {
        {16, 2, PAGE_BYTES},
        {18, 2, 0x0101},   /* Written and read with a rollback journal, not a WAL. */
        {21, 3, 0x402020}, /* Payload fractions, which the format fixes. */
        {24, 4, 1},        /* The change counter. */
        {28, 4, page_count},
        {44, 4, 4}, /* The schema format that has 0 and 1 as value types. */
        {56, 4, 1}, /* UTF-8. */
        {60, 4, version},
        {68, 4, application_id},
        {92, 4, 1}, /* The change counter for which the page count holds. */
        {96, 4, SQLITE_VERSION_NUMBER},
        {100, 1, 0x0d},       /* sqlite_master: a table leaf, */
        {105, 2, PAGE_BYTES}, /* with no content. */
    };
    uint8_t page[PAGE_BYTES] = "SQLite format 3";
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put_big_endian(page + fields[i].offset, fields[i].value, fields[i].size);
    write_at_page(file, 1, page, 1);
    /* Gives back what was reserved and not used. */
    if (claimed >= RESERVED_SLOTS && ftruncate(file->fd, (off_t)page_count * PAGE_BYTES) != 0)
        fatal("cannot write %s: %s", file->name, strerror(errno));
}
