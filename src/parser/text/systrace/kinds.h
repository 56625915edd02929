/* For each event that is imported from text: which "key=value" details it needs, and what it does.
 */
#pragma once

#include "model/tracks.h"

enum { DETAILS_MAX = 8 };

enum detail_type {
    AS_NUMBER,          /* The event is skipped without it. */
    AS_PREFIXED_NUMBER, /* The same, and hexadecimal after "0x". */
    AS_OPTIONAL_NUMBER, /* Or NULL_CELL. */
    AS_TEXT,            /* A string_id, of the empty text if it is missing. */
    AS_TASK_STATE,      /* The kernel's bits. */
    AS_TEXT_AFTER,      /* All that follows the key, which needs no "=". */
};

struct detail {
    const char *key; /* NULL ends the list. "name" also stands for the first word with no "=". */
    enum detail_type type;
    const char *until; /* What follows a value that may hold spaces. Any other ends at the first. */
};

/* For another form than "key=value": gives the values in the kind's order, or returns false. */
typedef bool details_splitter(struct bytes text, struct bytes values[DETAILS_MAX]);

struct systrace_event {
    int64_t ts, tid;
    uint32_t cpu, utid;
    const struct track_kind *track;
    int64_t details[DETAILS_MAX]; /* In the order of the kind's. */
};

struct systrace_kind {
    struct bytes name;
    void (*apply)(struct import *import, const struct systrace_event *event);
    struct detail details[DETAILS_MAX];
    const struct track_kind *track;
    details_splitter *split_short_form; /* Optional. */
    bool repeats_waking;                /* It is applied only if the file has no sched_waking. */
};

/* NULL if it is not imported. */
const struct systrace_kind *systrace_kind_named(struct bytes name);
