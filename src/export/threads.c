#include "export/threads.h"

#include "base/parallel.h"
#include "base/pool.h"

struct jobs {
    const struct export_run *run;
    thread_job *job;
    void *context;
};

static void run_in_scope(void *context, size_t index, size_t thread)
{
    (void)thread;
    const struct jobs *jobs = context;
    pool_begin(jobs->run->budget.slot_memory, jobs->run->lake.drafts);
    jobs->job(jobs->context, index);
    pool_end();
}

void threads_run(const struct export_run *run, unsigned threads, size_t count, thread_job *job,
                 void *context)
{
    parallel_run(threads, count, run_in_scope, &(struct jobs){run, job, context});
}
