/* Which clock is trace time, and the `clock_snapshot` table. For the coordinator only.
 *
 * Until a trace says otherwise, trace time is whatever its timestamps say. The choice is final once
 * a timestamp has been converted. */
#pragma once

#include "model/import.h"

/* Makes the clock trace time, unless it is too late. */
void trace_time_choose(struct import *import, uint32_t clock);

/* Adds the snapshot to the graph and the table, or counts it as invalid. */
void trace_time_add_snapshot(struct import *import, const struct clock_reading *readings,
                             size_t count);

/* Says that timestamps are about to be converted. `native` is the clock that the format assumes
 * (0: none); if no clock was chosen, its readings are taken for trace time as they are. A machine
 * that no snapshot links to trace time is placed by its wall clock, or else taken to have booted at
 * the same instant; either is counted. */
void trace_time_settle(struct import *import, uint32_t native);

/* Counts a failed conversion. Workers may call it too. */
void trace_time_count_fault(struct stats *stats, enum clock_fault fault);
