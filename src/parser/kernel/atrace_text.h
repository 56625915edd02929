/* The text that Android programs write to the kernel's trace marker:
 *
 *     B|pid|name   E|pid                                  a slice of the writing thread
 *     S|pid|name|cookie   F|pid|name|cookie               an async slice
 *     G|pid|track|name|cookie   H|pid|track|cookie        an async slice on a named track
 *     I|pid|name   N|pid|track|name                       instants
 *     C|pid|name|value                                    a counter
 *
 * Parsing needs no import, so workers can do it. */
#pragma once

#include "base/bytes.h"

struct atrace_text {
    char phase; /* The first letter above, or one of the two below. */
    uint32_t tgid;
    struct bytes name, track;
    int64_t value; /* Or the cookie. */
};

enum { ATRACE_MALFORMED = 0, ATRACE_IGNORED = '-' };

/* The result points into `text`. */
struct atrace_text atrace_parse(struct bytes text);
