/* The span of the trace, for `trace_bounds`. Slices, counters, states and logs see to their own;
 * whoever fills another table of events covers their times. */
#pragma once

#include "model/import.h"

static inline void bounds_cover(struct import *import, int64_t ts)
{
    if (UNLIKELY(ts < import->first_ts))
        import->first_ts = ts;
    import->last_ts = MAX(import->last_ts, ts);
}

/* For a follower, which keeps its own until the end. */
struct time_span {
    int64_t first, last;
};

#define EMPTY_TIME_SPAN ((struct time_span){INT64_MAX, INT64_MIN})

static inline void time_span_cover(struct time_span *span, int64_t ts)
{
    span->first = MIN(span->first, ts);
    span->last = MAX(span->last, ts);
}

static inline void bounds_cover_span(struct import *import, struct time_span span)
{
    import->first_ts = MIN(import->first_ts, span.first);
    import->last_ts = MAX(import->last_ts, span.last);
}

void bounds_begin(struct import *import);
void bounds_finish(const struct imports *imports);
