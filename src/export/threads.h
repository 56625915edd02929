/* Shares numbered jobs among threads, of which the caller is one. */
#pragma once

#include "batch/budget.h"

typedef void thread_job(void *context, size_t index);

/* Jobs start in order, each in a pool scope of its own. No thread outlives the call. */
void threads_run(struct budget budget, const char *scratch_folder, size_t count, thread_job *job,
                 void *context);
