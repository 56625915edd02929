/* Page writing that goes on beside the merge. Jobs run on any thread and in any order, but whoever
 * submits to a queue accepts their results in the order in which it submitted them. Few can be out
 * at one time, which bounds their memory. */
#pragma once

#include "base/helpers.h"
#include "storage/page_file.h"

struct btree_writer;

/* Its owner makes it the first member of a struct that says what to write. */
struct page_job {
    struct job job;
    struct page_jobs *all;
    struct page_job *later;
    void (*write)(struct page_job *job, struct btree_writer *writer, unsigned thread);
    void (*accept)(struct page_job *job);
};

struct page_jobs {
    struct page_file *file;
    struct helpers *helpers;
    struct btree_writer *writers[HELPERS_MAX + 1]; /* Each is made by its thread. */
};

/* Used by one thread at a time. A zeroed struct is empty. */
struct page_queue {
    struct page_job *oldest, *newest;
    size_t count;
};

void page_jobs_submit(struct page_jobs *jobs, struct page_queue *queue, struct page_job *job);

/* Returns when all of the queue are accepted. */
void page_jobs_drain(struct page_jobs *jobs, struct page_queue *queue);

/* The coordinator is thread 0. */
struct btree_writer *page_jobs_writer(struct page_jobs *jobs, unsigned thread);
