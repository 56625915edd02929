#include "base/helpers.h"

#include "base/error.h"
#include "base/invariant.h"
#include "base/vec.h"

#include <sys/mman.h>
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

static _Thread_local unsigned this_thread;
static _Thread_local struct job *current_job;

/* Gives the thread's time since the last call to a job, or to none. */
static void book_time(struct helpers *helpers, struct job *job)
{
    static _Thread_local int64_t since;
    const int64_t now = thread_cpu_ns(), spent = now - since;
    since = now;
    if (!job)
        return;
    helpers->cpu_ns[job->kind] += spent;
    job->cpu_ns += spent;
    int64_t longest = helpers->longest_rows_ns;
    while (job->kind == JOB_ROWS && job->cpu_ns > longest &&
           !atomic_compare_exchange_weak(&helpers->longest_rows_ns, &longest, job->cpu_ns))
        continue;
}

static void run_job(struct helpers *helpers, struct job *job)
{
    struct job *outer = current_job;
    if (outer || !this_thread) /* Otherwise the job is also charged with the wait for it. */
        book_time(helpers, outer);
    struct pool_scope *scope =
        pool_switch(this_thread ? helpers->threads[this_thread - 1].scope : pool_current());
    current_job = job;
    job->run(job, this_thread);
    current_job = outer;
    pool_switch(scope);
    book_time(helpers, job);
    atomic_store(&job->is_done, true);
}

/* The link to `wanted` if it is queued, else to the most urgent job, else NULL. A job that waits
 * takes only page jobs, which never wait themselves. */
static struct job **find_job(struct helpers *helpers, const struct job *wanted)
{
    if (wanted)
        for (struct job **link = &helpers->queues[wanted->kind]; *link; link = &(*link)->next)
            if (*link == wanted)
                return link;
    for (size_t kind = current_job ? JOB_PAGES : 0; kind < JOB_KINDS; kind++)
        if (helpers->queues[kind])
            return &helpers->queues[kind];
    return NULL;
}

/* Called with the lock held. False if there was no job. */
static bool run_queued(struct helpers *helpers, const struct job *wanted)
{
    struct job **link = find_job(helpers, wanted);
    if (!link)
        return false;
    struct job *job = *link;
    *link = job->next;
    helpers->queued--;
    uv_mutex_unlock(&helpers->lock);
    run_job(helpers, job);
    uv_mutex_lock(&helpers->lock);
    uv_cond_broadcast(&helpers->finished);
    return true;
}

static void serve(void *argument)
{
    const struct helper *self = argument;
    struct helpers *helpers = self->all;
    this_thread = (unsigned)(self - helpers->threads) + 1;
    uv_mutex_lock(&helpers->lock);
    while (!helpers->is_stopping)
        if (!run_queued(helpers, NULL))
            uv_cond_wait(&helpers->submitted, &helpers->lock);
    uv_mutex_unlock(&helpers->lock);
}

bool helpers_are_in_job(void)
{
    return current_job;
}

void helpers_start(struct helpers *helpers, unsigned count, size_t memory,
                   const char *scratch_folder)
{
    if (!count)
        return;
    if (uv_mutex_init(&helpers->lock) || uv_cond_init(&helpers->submitted) ||
        uv_cond_init(&helpers->finished))
        fatal("cannot make a lock");
    struct pool_scope *own = pool_current();
    for (; helpers->count < MIN(count, HELPERS_MAX); helpers->count++) {
        pool_begin(memory, scratch_folder);
        helpers->threads[helpers->count] = (struct helper){helpers, .scope = pool_switch(own)};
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
        struct pool_scope *own = pool_switch(helpers->threads[--helpers->count].scope);
        pool_end();
        pool_switch(own);
    }
    uv_cond_destroy(&helpers->submitted);
    uv_cond_destroy(&helpers->finished);
    uv_mutex_destroy(&helpers->lock);
}

void helpers_submit(struct helpers *helpers, struct job *job)
{
    INVARIANT(!current_job || (current_job->kind == JOB_ROWS && job->kind == JOB_PAGES));
    atomic_store(&job->is_done, false);
    job->next = NULL;
    if (!helpers->count) {
        run_job(helpers, job);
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
        if (!run_queued(helpers, job))
            uv_cond_wait(&helpers->finished, &helpers->lock);
    uv_mutex_unlock(&helpers->lock);
}

struct unmapping {
    struct job job;
    struct bytes memory;
};

static void unmap(struct job *job, unsigned thread)
{
    (void)thread;
    const struct bytes memory = ((struct unmapping *)job)->memory;
    munmap((void *)memory.data, memory.size);
}

void helpers_unmap_pool(struct helpers *helpers)
{
    VEC(struct unmapping) all = {0};
    for (struct bytes memory; helpers->count && (memory = pool_take_mapping()).data;)
        VEC_PUSH(&all, (struct unmapping){{unmap, JOB_PAGES}, memory});
    VEC_FOR_EACH (each, &all)
        helpers_submit(helpers, &each->job);
    VEC_FOR_EACH (each, &all)
        helpers_wait(helpers, &each->job);
}
