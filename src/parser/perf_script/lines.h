/* The lines of `perf script`. Any field may be left out with -F:
 *
 *     comm  pid/tid  [cpu]  misc  tod  time:  period  event:  details  address symbol (binary)
 *
 * With call chains the frames have a line each instead, from the leaf up, and then a blank one. */
#pragma once

#include "base/bytes.h"
#include "storage/cell.h"

/* A blank line, or one of those that --header prints. */
bool script_is_remark(struct bytes line);

/* One that starts with a tab, as the frames of a call chain do, and is not blank. */
bool script_is_chain_line(struct bytes line);

/* The most that a line has of what marks a heading. Any text is at least bare. */
enum heading_kind { HEADING_BARE, HEADING_WITH_ID, HEADING_TIMED };

struct script_heading {
    enum heading_kind kind;
    struct bytes thread;      /* All that precedes the time, the period and the event. */
    struct bytes comm, event; /* Absent if they are left out. */
    int64_t pid, tid;         /* Likewise NULL_CELL. */
    int64_t ts;               /* Likewise 0. */
    uint64_t period;          /* Likewise 0. */
    struct bytes details;     /* All that follows the event. */
    struct bytes frame;       /* The end of the line, if that is one. */
};

struct script_heading script_parse_heading(struct bytes line);

struct script_frame {
    uint64_t address;
    struct bytes symbol, binary; /* Absent if they are left out. */
};

bool script_parse_frame(struct bytes line, struct script_frame *frame);

/* What -F +srcline puts below a frame. False unless it names a line of a file. */
bool script_parse_source(struct bytes line, struct bytes *file, int64_t *number);
