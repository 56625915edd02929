/* The kernel events that are imported from text, and how their fields are spelled there. What an
 * event does is its family's business, as it is for a binary trace: see parser/kernel/event.h. */
#pragma once

#include "base/bytes.h"

enum { DETAILS_MAX = 8 };

enum detail_type {
    AS_NUMBER,          /* The event is skipped without it. */
    AS_PREFIXED_NUMBER, /* The same, and hexadecimal after "0x". */
    AS_OPTIONAL_NUMBER,
    AS_TEXT, /* Empty if it is missing. */
    AS_TASK_STATE,
    AS_SYMBOL,
    AS_SYMBOL_AFTER, /* All that follows the key, which needs no "=". */
};

struct detail {
    uint32_t field;  /* Of the event's message. 0 ends the list. */
    const char *key; /* "name" also stands for the first word with no "=". */
    enum detail_type type;
    const char *until; /* What follows a value that may hold spaces. Any other ends at the first. */
    const char *old_key; /* Optional: as some kernels spell it. */
};

/* For another form than "key=value": gives the values in the kind's order, or returns false. */
typedef bool details_splitter(struct bytes text, struct bytes values[DETAILS_MAX]);

struct systrace_kind {
    struct bytes name;
    uint32_t event; /* Its field in FtraceEvent. */
    struct detail details[DETAILS_MAX];
    details_splitter *split_short_form; /* Optional. */
    /* It stands in for sched_waking if the file has none, unless it found the thread awake. */
    bool is_wakeup;
};

/* NULL if it is not imported. */
const struct systrace_kind *systrace_kind_named(struct bytes name);
