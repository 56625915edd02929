/* The life of a worker process: it answers requests until the coordinator closes the socket. */
#pragma once

#include "pipeline/work.h"

_Noreturn void worker_main(const struct work *work, int socket,
                           const struct spool_files files[SHARD_PARTS]);
