/* Shares numbered jobs among threads that last for one call. It allocates nothing and cannot fail:
 * if the system allows no more threads, fewer do the work. */
#pragma once

#include <stddef.h>

/* `thread` counts from 0, which is the caller's. */
typedef void parallel_job(void *context, size_t index, size_t thread);

/* Jobs start in order, and all have ended when it returns. */
void parallel_run(size_t threads, size_t jobs, parallel_job *run, void *context);
