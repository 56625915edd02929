/* Runs work for a libuv loop on other threads, like uv_queue_work(). The threads of that call never
 * end, and these do, so the process can fork afterwards. */
#pragma once

#include <stdbool.h>
#include <uv.h>

enum { LOOP_THREADS_MAX = 4 };

struct loop_work {
    void (*run)(void *data);    /* On a thread, which must not use the pool. */
    void (*finish)(void *data); /* Then on the loop. */
    void *data;
    struct loop_work *next;
};

/* Threads start as the work needs them. If the system allows none, work is done as it is queued. */
struct loop_threads *loop_threads_new(uv_loop_t *loop);

/* The loop runs for as long as there is work to finish. */
void loop_threads_queue(struct loop_threads *threads, struct loop_work *work);

/* Runs the loop until all work is finished, and ends the threads. It accepts NULL. */
void loop_threads_free(struct loop_threads *threads);
