/* Which clock is trace time, how each file and machine is placed on it, and the `clock_snapshot`
 * table. For the coordinator only.
 *
 * The first file that names a clock sets trace time; until then it is whatever timestamps say. For
 * that file the choice is final once a timestamp has been converted. */
#pragma once

#include "model/import.h"

/* The clock that perf uses unless it is given -k. */
enum { CLOCK_KEY_PERF = 10 };

/* For a format whose times are all of one clock, before its first event. It emits them as they
 * stand, and its lanes get them in trace time. Only the first call counts. */
void trace_time_choose(struct import *import, uint32_t clock);

/* The same conversion, for a time that does not come through a lane. If it fails it counts why. */
bool trace_time_place(struct import *import, int64_t *ts);

/* For a format that has many clocks and converts its own times, before it adds lanes. `native` is
 * the clock of times that name none. */
void trace_time_leave_to_format(struct import *import, uint32_t native);

/* Such a format makes the clock trace time, unless it is too late. */
void trace_time_propose(struct import *import, uint32_t clock);

/* Such a format is about to convert timestamps. If no snapshot links `native` to trace time, it is
 * linked by the wall clock, or else taken for trace time as it is, if that can be true at all. */
void trace_time_settle(struct import *import, uint32_t native);

/* Adds the snapshot to the graph and the table, or counts it as invalid. */
void trace_time_add_snapshot(struct import *import, const struct clock_reading *readings,
                             size_t count);

/* What a manifest says, before any scan. A pinned file's times are taken for its own clock's. */
void trace_time_fix(struct import *import, clock_key clock);
bool trace_time_relate(struct import *import, clock_key from, clock_key to, int64_t offset_ns);
void trace_time_pin(struct import *import);

/* After the scan: false if the file is pinned, but its format did not leave its times to that. */
bool trace_time_obeys_pin(struct import *import);

/* The last reading of a wall clock in the files so far. */
bool trace_time_wall_clock(struct import *import, int64_t *ns);

/* Once all rows are made: says which files share no clock with the others. */
void trace_time_finish(struct imports *imports);

/* NULL unless it is one of the system's. */
const char *trace_time_clock_name(uint32_t clock);
