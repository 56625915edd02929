/* A batch's worker process. All that touches an input's content happens here, so that no file can
 * crash or hang the scheduler. It serves the orders of messages.proto until it is stopped. */
#pragma once

#include <stdbool.h>

struct worker_settings {
    const char *scratch_folder;
    bool sync, no_ftrace_raw;
};

/* For the supervisor, with a `struct worker_settings`. */
void worker_serve(void *settings);
