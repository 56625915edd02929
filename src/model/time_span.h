/* The first and the last of some times. */
#pragma once

#include "base/macros.h"

#include <stdbool.h>

struct time_span {
    int64_t first, last;
};

#define EMPTY_TIME_SPAN ((struct time_span){INT64_MAX, INT64_MIN})

static inline bool time_span_is_empty(struct time_span span)
{
    return span.first > span.last;
}

static inline void time_span_cover(struct time_span *span, int64_t ts)
{
    if (UNLIKELY(ts < span->first))
        span->first = ts;
    span->last = MAX(span->last, ts);
}

static inline void time_span_join(struct time_span *span, struct time_span other)
{
    span->first = MIN(span->first, other.first);
    span->last = MAX(span->last, other.last);
}
