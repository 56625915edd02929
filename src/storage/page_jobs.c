#include "storage/page_jobs.h"

#include "storage/btree.h"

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
static void accept_down_to(struct page_jobs *jobs, size_t most)
{
    for (; jobs->accepted < jobs->submitted; jobs->accepted++) {
        struct page_job *oldest = jobs->out[jobs->accepted % COUNT_OF(jobs->out)];
        if (jobs->submitted - jobs->accepted <= most && !job_is_done(&oldest->job))
            return;
        helpers_wait(jobs->helpers, &oldest->job);
        oldest->accept(oldest);
    }
}

void page_jobs_submit(struct page_jobs *jobs, struct page_job *job)
{
    job->job.run = run;
    job->job.kind = JOB_PAGES;
    job->all = jobs;
    jobs->out[jobs->submitted++ % COUNT_OF(jobs->out)] = job;
    helpers_submit(jobs->helpers, &job->job);
    accept_down_to(jobs, PAGE_JOBS_PER_THREAD * (jobs->helpers->count + 1) - 1);
}

void page_jobs_drain(struct page_jobs *jobs)
{
    accept_down_to(jobs, 0);
}
