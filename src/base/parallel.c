#include "base/parallel.h"

#include "base/macros.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct shared {
    size_t threads, jobs;
    parallel_job *run;
    void *context;
    atomic_size_t started, next_job;
};

/* Each thread starts the next one and waits for it, so nobody needs a list of them. */
static void *take_jobs(void *context)
{
    struct shared *shared = context;
    const size_t self = shared->started++;
    pthread_t next;
    const bool has_next =
        self + 1 < shared->threads && pthread_create(&next, NULL, take_jobs, shared) == 0;
    for (size_t index; (index = shared->next_job++) < shared->jobs;)
        shared->run(shared->context, index, self);
    if (has_next)
        pthread_join(next, NULL);
    return NULL;
}

void parallel_run(size_t threads, size_t jobs, parallel_job *run, void *context)
{
    take_jobs(&(struct shared){MIN(threads, jobs), jobs, run, context});
}
