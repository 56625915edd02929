#include "storage/page_jobs.h"

#include "storage/btree.h"

enum { SPARE_JOBS = 2 }; /* In a queue, beyond one for each helper. */

struct btree_writer *page_jobs_writer(struct page_jobs *jobs, unsigned thread)
{
    if (!jobs->writers[thread])
        jobs->writers[thread] = btree_writer_new(jobs->file);
    return jobs->writers[thread];
}

static void run(struct job *base, unsigned thread)
{
    struct page_job *job = (struct page_job *)base;
    struct btree_writer *writer = page_jobs_writer(job->all, thread);
    job->write(job, writer, thread);
    btree_writer_flush(writer);
}

/* Accepts those that are done, and waits while more than `most` are out. */
static void accept_down_to(struct page_jobs *jobs, struct page_queue *queue, size_t most)
{
    while (queue->count > most || (queue->count && job_is_done(&queue->oldest->job))) {
        struct page_job *oldest = queue->oldest;
        helpers_wait(jobs->helpers, &oldest->job);
        queue->oldest = oldest->later;
        queue->count--;
        oldest->accept(oldest);
    }
}

void page_jobs_submit(struct page_jobs *jobs, struct page_queue *queue, struct page_job *job)
{
    job->job.run = run;
    job->job.kind = JOB_PAGES;
    job->all = jobs;
    *(queue->count++ ? &queue->newest->later : &queue->oldest) = job;
    queue->newest = job;
    helpers_submit(jobs->helpers, &job->job);
    accept_down_to(jobs, queue, jobs->helpers->count + SPARE_JOBS);
}

void page_jobs_drain(struct page_jobs *jobs, struct page_queue *queue)
{
    accept_down_to(jobs, queue, 0);
}
