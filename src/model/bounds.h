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

void bounds_begin(struct import *import);
void bounds_finish(const struct imports *imports);
