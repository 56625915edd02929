/* The lines of the kernel's text trace, in whatever wrapper they come. Workers parse them. */
#pragma once

#include "parser/text/text.h"

/*     task-tid (tgid) [cpu] flags seconds: event: details
 *
 * The tgid and the flags are optional, and the task's name may hold any character. */
struct systrace_line {
    struct bytes task, event, details;
    int64_t ts, tid;
    int64_t tgid; /* Or NULL_CELL. */
    uint32_t cpu;
};

bool systrace_parse_line(struct bytes text, struct systrace_line *line);

struct systrace_range {
    struct bytes text;
    uint32_t lane;
};

/* Divides whole lines into tasks. */
void systrace_add_lines(struct import *import, struct bytes text);

/* One task for lines in some encoding. `decode` gets a struct systrace_range, and passes one of
 * plain lines to systrace_decode(). */
void systrace_add_task(struct import *import, void (*decode)(struct decoder *, const void *),
                       struct bytes text);
void systrace_decode(struct decoder *decoder, const void *argument);
