/* The span of the trace, for `trace_bounds`. Slices, counters, states and logs see to their own;
 * whoever fills another table of events covers their times. */
#pragma once

#include "model/import.h"

static inline void bounds_cover(struct import *import, int64_t ts)
{
    time_span_cover(&import->covered, ts);
}

void bounds_finish(const struct imports *imports);
