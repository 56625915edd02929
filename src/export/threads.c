#include "export/threads.h"

#include "base/alloc.h"
#include "base/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct jobs {
    size_t memory;
    const char *scratch_folder;
    size_t count;
    thread_job *run;
    void *context;
    atomic_size_t next;
};

static void *take_jobs(void *context)
{
    struct jobs *jobs = context;
    for (size_t index; (index = jobs->next++) < jobs->count;) {
        pool_begin(jobs->memory, jobs->scratch_folder);
        jobs->run(jobs->context, index);
        pool_end();
    }
    return NULL;
}

void threads_run(struct budget budget, const char *scratch_folder, size_t count, thread_job *job,
                 void *context)
{
    struct jobs jobs = {budget.slot_memory, scratch_folder, count, job, context};
    pthread_t *threads = xcalloc(budget.slots, sizeof *threads);
    size_t started = 0;
    while (started + 1 < MIN(budget.slots, count) &&
           pthread_create(&threads[started], NULL, take_jobs, &jobs) == 0)
        started++;
    take_jobs(&jobs);
    while (started)
        pthread_join(threads[--started], NULL);
    free(threads);
}
