/* The span of the trace, for `trace_bounds`. Slices, counters, states and logs see to their own;
 * whoever fills another table of events covers their times. */
#pragma once

#include "parser/import.h"

void bounds_cover(struct import *import, int64_t ts);
void bounds_finish(struct import *import);
