/* The lines of a text trace on their way to workers, in whatever wrapper they come. */
#pragma once

#include "parser/tally.h"
#include "parser/text/systrace/lines.h"

/* What the tasks of one file have in common. */
struct systrace_plan {
    const struct ftrace_kinds *kinds;
    uint32_t lane, tally_lane;
    bool has_wakings; /* Then sched_wakeup only repeats what they tell. */
};

/* For the scan. `text` holds all of the file's events, in any of their encodings. */
const struct systrace_plan *systrace_plan_new(struct import *import, uint32_t tally_lane,
                                              struct bytes text);

struct systrace_range {
    const struct systrace_plan *plan;
    struct bytes text;
    struct bytes line_end; /* What the wrapper adds to each line, if anything. */
    const char *original;  /* See struct tally. */
};

/* Divides whole lines into tasks. */
void systrace_add_lines(struct import *import, struct systrace_range lines);

/* One task for lines in some encoding. `decode` gets the range, and passes one of plain lines to
 * systrace_decode(). */
void systrace_add_task(struct import *import, void (*decode)(struct decoder *, const void *),
                       struct systrace_range range);
void systrace_decode(struct decoder *decoder, const void *argument);

/* The reader of one range. */
struct systrace_reader {
    struct decoder *decoder;
    const struct systrace_plan *plan;
    struct tally tally;
    struct buffer message; /* Room for one event's fields. */
};

/* Deals with a line that is no event. */
void systrace_read_other(struct systrace_reader *reader, struct bytes text);
void systrace_reader_finish(struct systrace_reader *reader);
