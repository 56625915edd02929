/* Shares numbered jobs among an export's threads, of which the caller is one. */
#pragma once

#include "export/run.h"

typedef void thread_job(void *context, size_t index);

/* Each job has a pool scope of its own, with one thread's share of the memory. */
void threads_run(const struct export_run *run, unsigned threads, size_t count, thread_job *job,
                 void *context);
