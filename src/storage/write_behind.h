/* Keeps a large database from filling the page cache. A thread follows the writers, sends what they
 * have finished to the disk, and drops it from the cache, so that the same few pages serve again.
 * Nothing waits for it: behind a slow disk it only falls back. */
#pragma once

#include "storage/page_file.h"

#include <uv.h>

/* A zeroed struct does nothing. */
struct write_behind {
    struct page_file *file;
    size_t kept_bytes;
    uv_thread_t thread;
    uv_mutex_t lock;
    uv_cond_t stopped;
    bool is_running, is_stopping;
};

/* The first `kept_bytes` of the file are left alone. */
void write_behind_start(struct write_behind *behind, struct page_file *file, size_t kept_bytes);
void write_behind_stop(struct write_behind *behind);
