#include "base/spool.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define PENDING_BYTES (256 * KIB)
#define FILELESS_BYTES_MAX (16 * MIB)

static int open_memory_file(void)
{
    int fd = memfd_create("tracemill-spool", MFD_CLOEXEC);
    if (fd < 0)
        fatal("cannot make a file in memory: %s", strerror(errno));
    return fd;
}

struct spool_files spool_files_open(void)
{
    return (struct spool_files){open_memory_file(), pool_scratch_file()};
}

void spool_files_close(struct spool_files *files)
{
    if (files->memory >= 0)
        close(files->memory);
    if (files->disk >= 0)
        close(files->disk);
    *files = NO_SPOOL_FILES;
}

struct spool spool_new(struct spool_files files, size_t allowance)
{
    return (struct spool){.files = files, .allowance = allowance};
}

static void move_to_disk(struct spool *spool)
{
    if (spool->files.disk < 0)
        spool->files.disk = pool_scratch_file();
    for (off_t done = 0; (size_t)done < spool->written;)
        if (sendfile(spool->files.disk, spool->files.memory, &done,
                     spool->written - (size_t)done) <= 0)
            pool_scratch_failed();
    if (spool->written && ftruncate(spool->files.memory, 0) != 0)
        pool_scratch_failed();
    spool->on_disk = true;
}

static void write_out(struct spool *spool, struct bytes data)
{
    if (!spool->on_disk && spool->written + data.size > spool->allowance)
        move_to_disk(spool);
    if (!spool->on_disk && spool->files.memory < 0)
        spool->files.memory = open_memory_file();
    if (!file_write(spool->on_disk ? spool->files.disk : spool->files.memory, data.data, data.size))
        pool_scratch_failed();
    spool->written += data.size;
}

void spool_flush(struct spool *spool)
{
    if (spool->pending.count)
        write_out(spool, buffer_bytes(&spool->pending));
    spool->pending.count = 0;
    if (spool->pending.capacity > PENDING_BYTES)
        VEC_FREE(&spool->pending);
}

/* A small spool that stays in its process is cheaper without a file. */
static bool needs_no_file(const struct spool *spool, size_t more)
{
    return !spool->written && spool->files.memory < 0 &&
           spool->pending.count + more <= MIN(spool->allowance, FILELESS_BYTES_MAX);
}

void spool_make_room(struct spool *spool, size_t size)
{
    if (!needs_no_file(spool, size))
        spool_flush(spool);
    VEC_RESERVE(&spool->pending, MAX(spool->pending.count + size, PENDING_BYTES));
}

void spool_append(struct spool *spool, struct bytes data)
{
    if (data.size >= PENDING_BYTES && !needs_no_file(spool, data.size)) {
        spool_flush(spool);
        write_out(spool, data);
    } else if (data.size) {
        memcpy(spool_extend(spool, data.size), data.data, data.size);
    }
}

char *spool_files_map(struct spool_files *files, bool on_disk, size_t size)
{
    char *content =
        size ? allocated(pool_map(on_disk ? files->disk : files->memory, size, true)) : NULL;
    if (size && !on_disk) {
        pool_charge(size);
        madvise(content, size, MADV_POPULATE_READ); /* Cheaper than a fault for every few pages. */
    }
    spool_files_close(files);
    return content;
}

char *spool_map(struct spool *spool)
{
    if (!spool->written) { /* Small enough never to have needed a file. */
        spool_files_close(&spool->files);
        return spool->pending.items;
    }
    spool_flush(spool);
    return spool_files_map(&spool->files, spool->on_disk, spool->written);
}

void spool_read(const struct spool *spool, size_t offset, void *into, size_t size)
{
    if (offset >= spool->written)
        memcpy(into, spool->pending.items + (offset - spool->written), size);
    else if (pread(spool->on_disk ? spool->files.disk : spool->files.memory, into, size,
                   (off_t)offset) != (ssize_t)size)
        pool_scratch_failed();
}
