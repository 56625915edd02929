/* The life of a worker process: it runs tasks until none is left, reports its store, and exits. */
#pragma once

#include "pipeline/work.h"

_Noreturn void worker_main(const struct work *work, int socket,
                           const struct spool_files files[EVENT_STORE_PARTS]);
