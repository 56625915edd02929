/* Threads that take work off the coordinator. A job may read whatever the coordinator wrote before
 * submitting it, and the coordinator what the job wrote once it has waited for it. A coordinator
 * that would have to wait runs jobs itself, so no core idles while there are any.
 *
 * Each thread has a pool scope of its own, which lasts until helpers_stop(). A zeroed struct has no
 * threads, and runs each job as it is submitted. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <uv.h>

enum { HELPERS_MAX = 7 };

/* In order of urgency. CPU time is booked by kind. */
enum job_kind { JOB_LOOKAHEAD, JOB_ORDER, JOB_ROWS, JOB_PAGES, JOB_KINDS };

struct job {
    /* `thread` is 0 for the coordinator, and at most HELPERS_MAX. */
    void (*run)(struct job *job, unsigned thread);
    enum job_kind kind;
    atomic_bool is_done;
    int64_t cpu_ns; /* Of all its runs. */
    struct job *next;
};

struct helper {
    struct helpers *all;
    uv_thread_t thread;
    bool is_running;
    struct pool_scope *scope; /* Its pool scope outlives a pause. */
};

struct helpers {
    unsigned count;
    struct helper threads[HELPERS_MAX];
    uv_mutex_t lock; /* Of what follows. */
    uv_cond_t submitted, finished;
    struct job *queues[JOB_KINDS];
    size_t queued;
    bool is_stopping;
    _Atomic int64_t cpu_ns[JOB_KINDS];
    _Atomic int64_t longest_rows_ns; /* The most that one job of JOB_ROWS took, in all its runs. */
};

/* Each may keep `memory` bytes. */
void helpers_start(struct helpers *helpers, unsigned count, size_t memory,
                   const char *scratch_folder);

/* No helper thread is alive between these two, so the process may fork. Queued jobs wait. */
void helpers_pause(struct helpers *helpers);
void helpers_resume(struct helpers *helpers);

/* Every job must have been waited for. */
void helpers_stop(struct helpers *helpers);

/* A job of JOB_ROWS may call both too, for jobs of JOB_PAGES. */
void helpers_submit(struct helpers *helpers, struct job *job);
void helpers_wait(struct helpers *helpers, struct job *job);

/* Before pool_end(): undoes the scope's mappings on all threads, as it is slow to free large files.
 */
void helpers_unmap_pool(struct helpers *helpers);

/* Whether the calling thread is running a job. */
bool helpers_are_in_job(void);

static inline bool job_is_done(struct job *job)
{
    return atomic_load(&job->is_done);
}
