#include "storage/write_behind.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>

#define STEP_BYTES (8 * MIB)
#define SENDING_BYTES (4 * STEP_BYTES) /* On their way while the oldest step is awaited. */
#define PAUSE_NS 10000000
#define STACK_BYTES (256 * KIB)

static void sync_step(const struct page_file *file, size_t offset, unsigned flags)
{
    /* An error that is reported here is not reported again by fsync(). */
    if (sync_file_range(file->fd, (off_t)offset, STEP_BYTES, flags) != 0 &&
        (errno == EIO || errno == ENOSPC))
        fatal("cannot write %s: %s", file->name, strerror(errno));
}

/* False if it is time to stop. */
static bool wait_for_size(struct write_behind *behind, size_t size)
{
    uv_mutex_lock(&behind->lock);
    while (!behind->is_stopping &&
           (size_t)atomic_load(&behind->file->claimed) * page_bytes(behind->file) < size)
        uv_cond_timedwait(&behind->stopped, &behind->lock, PAUSE_NS);
    bool goes_on = !behind->is_stopping;
    uv_mutex_unlock(&behind->lock);
    return goes_on;
}

static void follow(void *argument)
{
    struct write_behind *behind = argument;
    const size_t first = ROUND_UP(behind->kept_bytes, STEP_BYTES);
    /* A step behind the claims, as pages are claimed before they are written. */
    for (size_t at = first; wait_for_size(behind, at + 2 * STEP_BYTES); at += STEP_BYTES) {
        sync_step(behind->file, at, SYNC_FILE_RANGE_WRITE);
        if (at < first + SENDING_BYTES)
            continue;
        sync_step(behind->file, at - SENDING_BYTES, SYNC_FILE_RANGE_WAIT_BEFORE);
        posix_fadvise(behind->file->fd, (off_t)(at - SENDING_BYTES), STEP_BYTES,
                      POSIX_FADV_DONTNEED);
    }
}

void write_behind_start(struct write_behind *behind, struct page_file *file, size_t kept_bytes)
{
    *behind = (struct write_behind){file, kept_bytes};
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_BYTES};
    behind->is_running = !uv_mutex_init(&behind->lock) && !uv_cond_init(&behind->stopped) &&
                         !uv_thread_create_ex(&behind->thread, &options, follow, behind);
}

void write_behind_stop(struct write_behind *behind)
{
    if (!behind->is_running)
        return;
    uv_mutex_lock(&behind->lock);
    behind->is_stopping = true;
    uv_cond_signal(&behind->stopped);
    uv_mutex_unlock(&behind->lock);
    uv_thread_join(&behind->thread);
    uv_cond_destroy(&behind->stopped);
    uv_mutex_destroy(&behind->lock);
    behind->is_running = false;
}
