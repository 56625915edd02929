/* V8's sampling profiler. A profile is a call tree of numbered nodes, and samples that each name a
 * node. Both may come in any order, and become rows after the merge. */
#pragma once

#include "model/frames.h"
#include "storage/arg_list.h"

struct v8_profile;

struct v8_node {
    int64_t id;
    int64_t parent; /* Or NULL_CELL. It may also follow from another node's children. */
    struct frame_source source;
    const int64_t *children;
    size_t child_count;
};

/* Of that thread. The next two count what makes no sense. */
struct v8_profile *v8_profile_new(struct import *import, int64_t pid, int64_t tid);
void v8_profile_add_node(struct import *import, struct v8_profile *profile,
                         const struct v8_node *added);
void v8_profile_add_sample(struct import *import, const struct v8_profile *profile, int64_t ts,
                           int64_t node);

/* For use once all nodes are there. NULL_CELL if the node or one of its callers is not. */
int64_t v8_profile_callsite(struct import *import, const struct v8_profile *profile, int64_t id);

/* Chrome and Node write profiles in events of phase P. The first event of a session gives its
 * start. Each later one adds nodes, and samples that are timed by a step from the one before. One
 * event may also hold all of that. */
struct v8_session_id {
    uint64_t id;
    int64_t pid, tid;
    uint32_t clock; /* Of its start time; 0 for trace time. */
};

/* In the merge. `args` are the event's, in their order, with the profile under "PREFIX.data".
 * False if its times make no sense, which the caller counts. */
bool v8_samples_add(struct import *import, const struct v8_session_id *id,
                    const struct arg_list *args);
