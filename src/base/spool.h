/* An append-only store that one process writes and it or its parent then maps. It starts in memory
 * and moves to a scratch file when it outgrows its allowance. */
#pragma once

#include "base/vec.h"

/* What must exist before a worker is forked, for both sides to have it. -1: not opened. */
struct spool_files {
    int memory, disk;
};

#define NO_SPOOL_FILES ((struct spool_files){-1, -1})

struct spool {
    struct spool_files files;
    size_t allowance;
    size_t written; /* In the file; `pending` follows. */
    bool on_disk;
    struct buffer pending;
};

struct spool_files spool_files_open(void);
void spool_files_close(struct spool_files *files);

/* Files that are not open yet are opened when they are needed. */
struct spool spool_new(struct spool_files files, size_t allowance);

static inline size_t spool_size(const struct spool *spool)
{
    return spool->written + spool->pending.count;
}

COLD void spool_make_room(struct spool *spool, size_t size);

/* Room for `size` more bytes, to be filled before the spool is next used. */
static inline void *spool_extend(struct spool *spool, size_t size)
{
    if (UNLIKELY(spool->pending.capacity - spool->pending.count < size))
        spool_make_room(spool, size);
    spool->pending.count += size;
    return spool->pending.items + spool->pending.count - size;
}

void spool_append(struct spool *spool, struct bytes data);
void spool_flush(struct spool *spool);

/* Reads back bytes of one spool_extend(). It may cost a system call. */
void spool_read(const struct spool *spool, size_t offset, void *into, size_t size);

/* The content, writable, until the pool scope ends. It closes the files. Use the first for a spool
 * of this process and the second for what a worker has flushed. */
char *spool_map(struct spool *spool);
char *spool_files_map(struct spool_files *files, bool on_disk, size_t size);
