/* V8's sampling profiler, as Chrome and Node write it in events of phase P. The first event of a
 * session gives its start. Each later one adds nodes to its call tree, and samples that name a node
 * and are timed by a step from the one before. One event may also hold all of that. */
#pragma once

#include "model/import.h"
#include "storage/arg_list.h"

struct v8_session_id {
    uint64_t id;
    int64_t pid, tid;
    uint32_t clock; /* Of its start time; 0 for trace time. */
};

/* In the merge. `args` are the event's, in their order, with the profile under "PREFIX.data".
 * False if its times make no sense, which the caller counts. */
bool v8_samples_add(struct import *import, const struct v8_session_id *id,
                    const struct arg_list *args);
