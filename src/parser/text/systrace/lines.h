/* One line of the kernel's text trace, as the kernel or trace-cmd prints it. */
#pragma once

#include "parser/text.h"

/*     task-tid (tgid) [cpu] flags seconds: event: details
 *     task-tid cpuflags seconds: event: details              (the latency formats)
 *
 * The tgid and the flags are optional, and the task's name may hold any character. */
struct systrace_line {
    struct bytes task, event, details;
    int64_t ts, tid;
    int64_t tgid; /* Or NULL_CELL. */
    uint32_t cpu;
    bool task_may_be_cut; /* Its column is narrower than a name can be. */
};

bool systrace_parse_line(struct bytes text, struct systrace_line *line);

/* What the kernel and tools print between events, other than a note of lost ones. */
bool systrace_is_remark(struct bytes text);

/* A note that a CPU's buffer lost events. `count` is 1 if it does not say how many. */
bool systrace_parse_loss(struct bytes text, int64_t *cpu, int64_t *count);
