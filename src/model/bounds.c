#include "model/bounds.h"

#include "generated/tables/metadata.h"
#include "model/imports.h"

void bounds_finish(const struct imports *imports)
{
    struct time_span all = EMPTY_TIME_SPAN;
    VEC_FOR_EACH (import, &imports->all)
        time_span_join(&all, (*import)->covered);
    bool any = !time_span_is_empty(all);
    int64_t start = any ? all.first : 0, end = MAX(all.last, 0);
    bool is_a_point = any && start == end && end < INT64_MAX;
    *trace_bounds_row_add(imports->db) =
        (struct trace_bounds_row){.start_ts = start, .end_ts = end + is_a_point};
}
