#include "base/loop_threads.h"

#include "base/alloc.h"
#include "base/error.h"

#include <stdlib.h>

struct loop_threads {
    uv_async_t wakeup; /* Of the loop. */
    uv_thread_t threads[LOOP_THREADS_MAX];
    unsigned count, unfinished;

    uv_mutex_t lock; /* Of what follows. */
    uv_cond_t queued;
    struct loop_work *waiting, *done;
    bool is_stopping;
};

static void append(struct loop_work **list, struct loop_work *work)
{
    while (*list)
        list = &(*list)->next;
    work->next = NULL;
    *list = work;
}

/* Called with the lock held. */
static void run_first(struct loop_threads *threads)
{
    struct loop_work *work = threads->waiting;
    threads->waiting = work->next;
    uv_mutex_unlock(&threads->lock);
    work->run(work->data);
    uv_mutex_lock(&threads->lock);
    append(&threads->done, work);
    uv_async_send(&threads->wakeup);
}

static void serve(void *argument)
{
    struct loop_threads *threads = argument;
    uv_mutex_lock(&threads->lock);
    while (!threads->is_stopping) {
        if (threads->waiting)
            run_first(threads);
        else
            uv_cond_wait(&threads->queued, &threads->lock);
    }
    uv_mutex_unlock(&threads->lock);
}

static void finish_done(uv_async_t *wakeup)
{
    struct loop_threads *threads = wakeup->data;
    uv_mutex_lock(&threads->lock);
    struct loop_work *done = threads->done;
    threads->done = NULL;
    uv_mutex_unlock(&threads->lock);
    while (done) {
        const struct loop_work work = *done; /* Finishing may queue it again. */
        done = work.next;
        if (--threads->unfinished == 0)
            uv_unref((uv_handle_t *)wakeup);
        work.finish(work.data);
    }
}

struct loop_threads *loop_threads_new(uv_loop_t *loop)
{
    struct loop_threads *threads = xcalloc(1, sizeof *threads);
    threads->wakeup.data = threads;
    if (uv_mutex_init(&threads->lock) || uv_cond_init(&threads->queued) ||
        uv_async_init(loop, &threads->wakeup, finish_done))
        fatal("cannot make a lock");
    uv_unref((uv_handle_t *)&threads->wakeup);
    return threads;
}

void loop_threads_queue(struct loop_threads *threads, struct loop_work *work)
{
    uv_ref((uv_handle_t *)&threads->wakeup);
    threads->unfinished++;
    if (threads->count < MIN(threads->unfinished, LOOP_THREADS_MAX))
        threads->count += uv_thread_create(&threads->threads[threads->count], serve, threads) == 0;
    uv_mutex_lock(&threads->lock);
    append(&threads->waiting, work);
    if (!threads->count)
        run_first(threads);
    uv_mutex_unlock(&threads->lock);
    uv_cond_signal(&threads->queued);
}

void loop_threads_free(struct loop_threads *threads)
{
    if (!threads)
        return;
    uv_loop_t *loop = threads->wakeup.loop;
    while (threads->unfinished)
        uv_run(loop, UV_RUN_ONCE);
    uv_mutex_lock(&threads->lock);
    threads->is_stopping = true;
    uv_cond_broadcast(&threads->queued);
    uv_mutex_unlock(&threads->lock);
    while (threads->count)
        uv_thread_join(&threads->threads[--threads->count]);
    uv_close((uv_handle_t *)&threads->wakeup, NULL);
    uv_run(loop, UV_RUN_NOWAIT); /* The loop lets go of the handle. */
    uv_cond_destroy(&threads->queued);
    uv_mutex_destroy(&threads->lock);
    free(threads);
}
