/* How many of a text file's events were skipped, and where and why the first one was. Each cause
 * also has a counter of its own. This one says when they add up to a loss. */
#pragma once

#include "model/import.h"

enum skip_cause {
    NOT_SKIPPED,
    SKIPPED_UNREADABLE,
    SKIPPED_KIND,
    SKIPPED_VALUE,
    SKIPPED_TIME,
    SKIPPED_MARK,
    SKIPPED_SECTION,
    SKIPPED_STACK,
    SKIPPED_PROFILE,
};

enum { TALLY_EXCERPT_BYTES = 160 };

/* One task's, zeroed at first. */
struct tally {
    int64_t events, skipped;
    /* While the events are read from a copy: the place in the file that it was made from. */
    const char *original;
    const char *first;
    enum skip_cause cause;
    char excerpt[TALLY_EXCERPT_BYTES];
};

/* For the scan, before it adds other lanes. Lines are numbered within `text`. Returns the lane for
 * tally_submit(). */
uint32_t tally_begin(struct import *import, struct bytes text);

COLD void tally_skip(struct tally *tally, int64_t count, enum skip_cause cause, struct bytes text);

static inline void tally_event(struct tally *tally, enum skip_cause cause, struct bytes text)
{
    if (UNLIKELY(cause))
        tally_skip(tally, 1, cause, text);
    else
        tally->events++;
}

void tally_submit(const struct tally *tally, struct event_store *store, uint32_t lane);

/* In the merge or after it: an event that was tallied as good has added no row after all. Its line
 * is no longer known, so it goes by its time. */
COLD void tally_skip_late(struct import *import, enum skip_cause cause, int64_t ts);
