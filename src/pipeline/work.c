#include "pipeline/work.h"

#include <time.h>

#define FULL_TASK_LEAST (2 * MIB)
#define FULL_TASK_MOST (8 * MIB)

static size_t size_rank(const struct task *task)
{
    return task->bytes > FULL_TASK_MOST ? task->bytes : MIN(task->bytes, FULL_TASK_LEAST);
}

/* Large ones first, so that workers end together. Tasks of the usual size go in file order: their
 * input is interleaved, and a trace that outgrows the page cache is then read only once. */
static int by_urgency(const void *a, const void *b)
{
    const struct task *left = *(const struct task *const *)a,
                      *right = *(const struct task *const *)b;
    if (size_rank(left) != size_rank(right))
        return COMPARE(size_rank(right), size_rank(left));
    return left->position != right->position ? COMPARE(left->position, right->position)
                                             : COMPARE(left, right);
}

void work_plan(struct work *work)
{
    size_t count = work->import->tasks.count;
    work->queue = pool_alloc(count * sizeof(const struct task *));
    for (size_t i = 0; i < count; i++) {
        work->queue[i] = &work->import->tasks.items[i];
        work->total_bytes += work->queue[i]->bytes;
    }
    qsort(work->queue, count, sizeof(const struct task *), by_urgency);
}

bool work_decode_next(const struct work *work, struct decoder *decoder)
{
    size_t next = atomic_fetch_add(&work->counters->next_task, 1);
    if (next >= work->import->tasks.count)
        return false;
    const struct task *task = work->queue[next];
    /* Task 0 is the scan. */
    event_store_start_task(decoder->store, (uint32_t)(task - work->import->tasks.items) + 1);
    task->decode(decoder, task->argument);
    atomic_fetch_add(&work->counters->bytes_decoded, task->bytes);
    return true;
}

double cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}
