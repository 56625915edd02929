/* What the tests of perf's and simpleperf's formats share. */
#pragma once

#include "formats/stacks.h"
#include "support/perf_data.h"

#define KERNEL UINT64_C(0xffffffff81000000)
#define CPU_CLOCK                                                \
    {                                                            \
        "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK \
    }

/* Each sample with its frames from the root on. One with no symbol is "/binary+offset". */
#define SAMPLES_WITH(frames)                                                                      \
    "WITH RECURSIVE site AS (SELECT c.id, parent_id,"                                             \
    "  ifnull(nullif(f.name, ''), printf('%s+%x', m.name, rel_pc)) AS name"                       \
    "  FROM stack_profile_callsite c JOIN " frames " f ON f.id = frame_id"                        \
    "  LEFT JOIN stack_profile_mapping m ON m.id = mapping), "                                    \
    "path(id, frames) AS (SELECT id, name FROM site WHERE parent_id IS NULL UNION ALL"            \
    "  SELECT s.id, frames || ';' || name FROM site s JOIN path p ON p.id = s.parent_id) "        \
    "SELECT ts, tid, t.name, frames FROM stack_sample s JOIN path ON path.id = callsite_id "      \
    "JOIN stack_sample_task_context c ON c.id = task_context_id LEFT JOIN thread t USING (utid) " \
    "ORDER BY s.id"

#define PLACED_SAMPLES SAMPLES_WITH("stack_profile_frame")
#define RESOLVED_SAMPLES                                                                    \
    SAMPLES_WITH("(SELECT * FROM resolved_frame UNION ALL SELECT id, name, mapping, rel_pc" \
                 "  FROM stack_profile_frame WHERE id NOT IN (SELECT id FROM resolved_frame))")

#define EVENTS "SELECT name, period FROM stack_sample_event ORDER BY id"

/* In user code, at these addresses from the leaf up. */
#define ADD_SAMPLE(data, time, pid, ...) \
    perf_add_sample(data, &(struct made_sample){time, pid, pid, .chain = {__VA_ARGS__}})
