#include "base/helpers.h"

#include "base/error.h"
#include "base/pool.h"

#include <time.h>

#define STACK_BYTES MIB

/* Waking a thread costs the coordinator as much as a hundred events, so it waits for a few jobs. */
enum { JOBS_WORTH_A_WAKING = 3 };

static int64_t thread_cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

/* A helper's job is also charged with the wait for it, which began at `since`. */
static void run_job(struct helpers *helpers, struct job *job, unsigned thread)
{
    static _Thread_local int64_t since;
    if (thread == 0)
        since = thread_cpu_ns();
    job->run(job, thread);
    int64_t now = thread_cpu_ns();
    atomic_fetch_add(&helpers->cpu_ns[job->kind], now - since);
    since = now;
    atomic_store(&job->is_done, true);
}

/* The link to `wanted` if it is queued, else to the most urgent job, else NULL. */
static struct job **find_job(struct helpers *helpers, const struct job *wanted)
{
    if (wanted)
        for (struct job **link = &helpers->queues[wanted->kind]; *link; link = &(*link)->next)
            if (*link == wanted)
                return link;
    for (size_t kind = 0; kind < JOB_KINDS; kind++)
        if (helpers->queues[kind])
            return &helpers->queues[kind];
    return NULL;
}

/* Called with the lock held. False if there was no job. */
static bool run_queued(struct helpers *helpers, const struct job *wanted, unsigned thread)
{
    struct job **link = find_job(helpers, wanted);
    if (!link)
        return false;
    struct job *job = *link;
    *link = job->next;
    helpers->queued--;
    uv_mutex_unlock(&helpers->lock);
    run_job(helpers, job, thread);
    uv_mutex_lock(&helpers->lock);
    return true;
}

static void serve(void *argument)
{
    const struct helper *self = argument;
    struct helpers *helpers = self->all;
    pool_take_up(self->scope);
    uv_mutex_lock(&helpers->lock);
    while (!helpers->is_stopping) {
        if (run_queued(helpers, NULL, (unsigned)(self - helpers->threads) + 1))
            uv_cond_signal(&helpers->finished);
        else
            uv_cond_wait(&helpers->submitted, &helpers->lock);
    }
    uv_mutex_unlock(&helpers->lock);
    pool_leave();
}

void helpers_start(struct helpers *helpers, unsigned count, size_t memory,
                   const char *scratch_folder)
{
    if (!count)
        return;
    if (uv_mutex_init(&helpers->lock) || uv_cond_init(&helpers->submitted) ||
        uv_cond_init(&helpers->finished))
        fatal("cannot make a lock");
    for (; helpers->count < MIN(count, HELPERS_MAX); helpers->count++) {
        pool_begin(memory, scratch_folder);
        helpers->threads[helpers->count] = (struct helper){helpers, .scope = pool_leave()};
    }
    helpers_resume(helpers);
}

/* If the system allows no more threads, the coordinator runs their jobs as it waits for them. */
void helpers_resume(struct helpers *helpers)
{
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_BYTES};
    helpers->is_stopping = false;
    for (struct helper *helper = helpers->threads; helper < helpers->threads + helpers->count;
         helper++)
        helper->is_running = uv_thread_create_ex(&helper->thread, &options, serve, helper) == 0;
}

void helpers_pause(struct helpers *helpers)
{
    if (!helpers->count)
        return;
    uv_mutex_lock(&helpers->lock);
    helpers->is_stopping = true;
    uv_cond_broadcast(&helpers->submitted);
    uv_mutex_unlock(&helpers->lock);
    for (unsigned i = 0; i < helpers->count; i++)
        if (helpers->threads[i].is_running)
            uv_thread_join(&helpers->threads[i].thread);
}

void helpers_stop(struct helpers *helpers)
{
    if (!helpers->count)
        return;
    helpers_pause(helpers);
    while (helpers->count) {
        pool_take_up(helpers->threads[--helpers->count].scope);
        pool_end();
    }
    uv_cond_destroy(&helpers->submitted);
    uv_cond_destroy(&helpers->finished);
    uv_mutex_destroy(&helpers->lock);
}

void helpers_submit(struct helpers *helpers, struct job *job)
{
    atomic_store(&job->is_done, false);
    job->next = NULL;
    if (!helpers->count) {
        run_job(helpers, job, 0);
        return;
    }
    uv_mutex_lock(&helpers->lock);
    struct job **link = &helpers->queues[job->kind];
    while (*link)
        link = &(*link)->next;
    *link = job;
    bool is_worth_waking = ++helpers->queued >= JOBS_WORTH_A_WAKING;
    uv_mutex_unlock(&helpers->lock);
    if (is_worth_waking)
        uv_cond_signal(&helpers->submitted);
}

void helpers_wait(struct helpers *helpers, struct job *job)
{
    if (job_is_done(job))
        return;
    uv_mutex_lock(&helpers->lock);
    if (helpers->queued > 1)
        uv_cond_signal(&helpers->submitted);
    while (!job_is_done(job))
        if (!run_queued(helpers, job, 0))
            uv_cond_wait(&helpers->finished, &helpers->lock);
    uv_mutex_unlock(&helpers->lock);
}
