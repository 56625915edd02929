/* A batch's worker process. All that touches an input's content happens here, so that no file can
 * crash or hang the scheduler. It serves the orders of messages.h until its socket closes. */
#pragma once

#include <stdbool.h>

struct worker_settings {
    const char *scratch_folder;
    bool sync, no_ftrace_raw;
};

/* For child_start(), with a `struct worker_settings`. */
void worker_serve(int socket, void *settings);
