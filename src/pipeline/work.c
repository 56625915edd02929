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
    const struct planned_task *first = a, *second = b;
    const struct task *left = first->task, *right = second->task;
    if (size_rank(left) != size_rank(right))
        return COMPARE(size_rank(right), size_rank(left));
    if (first->import->file_id != second->import->file_id)
        return COMPARE(first->import->file_id, second->import->file_id);
    return left->position != right->position ? COMPARE(left->position, right->position)
                                             : COMPARE(first->rank, second->rank);
}

void work_plan(struct work *work)
{
    VEC_FOR_EACH (import, &work->imports->all)
        VEC_FOR_EACH (task, &(*import)->tasks) {
            const uint32_t rank = (uint32_t)work->queue.count + 1;
            VEC_PUSH(&work->queue, (struct planned_task){task, *import, rank});
            work->total_bytes += task->bytes;
        }
    VEC_SORT(&work->queue, by_urgency);
}

bool work_decode_next(const struct work *work, struct event_store *store, struct stats **own_stats)
{
    size_t next = atomic_fetch_add(&work->counters->next_task, 1);
    if (next >= work->queue.count)
        return false;
    const struct planned_task *planned = &work->queue.items[next];
    const struct import *import = planned->import;
    if (own_stats && !own_stats[import->number])
        own_stats[import->number] = pool_alloc(sizeof(struct stats));
    struct decoder decoder = {import, store, own_stats ? own_stats[import->number] : import->stats};
    import_run_task(&decoder, planned->task, planned->rank);
    atomic_fetch_add(&work->counters->bytes_decoded, planned->task->bytes);
    return true;
}

double cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}
