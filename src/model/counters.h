/* Samples of counters. */
#pragma once

#include "model/track_kinds.h"

/* Returns the row's id, for the two calls below. They are cheap only while the row is recent. */
int64_t counter_add(struct import *import, int64_t ts, uint32_t track, double value);
void counter_set_value(struct import *import, int64_t id, double value);
void counter_set_args(struct import *import, int64_t id, int64_t arg_set_id);

/* A sample for a thread's process, which need not be known yet. The first value is the utid. */
void counter_add_for_process_of(struct import *import, int64_t ts,
                                const struct process_counter_kind *kind,
                                const struct dimension_values *values, double value);

void counters_finish(struct import *import);
