/* Queries for the tests of formats that hold call stacks. */
#pragma once

#include "formats/fixtures.h"

/* A table `path(id, frames)` of callsites, such as "main;work". */
#define WITH_PATHS                                                                       \
    "WITH RECURSIVE site AS (SELECT c.id, parent_id, name FROM stack_profile_callsite c" \
    "  JOIN stack_profile_frame f ON f.id = frame_id), "                                 \
    "path(id, frames) AS (SELECT id, name FROM site WHERE parent_id IS NULL UNION ALL"   \
    "  SELECT s.id, frames || ';' || name FROM site s JOIN path p ON p.id = s.parent_id) "

#define SUMS                                                                     \
    WITH_PATHS "SELECT sample_type_type, frames, value FROM aggregate_sample s " \
               "JOIN aggregate_profile p ON p.id = aggregate_profile_id "        \
               "LEFT JOIN path ON path.id = callsite_id ORDER BY s.id"

#define TIMED_STACKS                                                                              \
    WITH_PATHS "SELECT ts, tid, frames FROM cpu_profile_stack_sample s JOIN thread USING (utid) " \
               "JOIN path ON path.id = callsite_id ORDER BY s.id"

#define TRACE_TYPE "SELECT str_value FROM metadata WHERE name = 'trace_type'"
