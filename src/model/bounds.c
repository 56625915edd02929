#include "model/bounds.h"

#include "generated/tables/metadata.h"
#include "model/imports.h"

void bounds_begin(struct import *import)
{
    import->first_ts = INT64_MAX;
    import->last_ts = INT64_MIN;
}

void bounds_finish(const struct imports *imports)
{
    int64_t first = INT64_MAX, last = INT64_MIN;
    VEC_FOR_EACH (import, &imports->all) {
        first = MIN(first, (*import)->first_ts);
        last = MAX(last, (*import)->last_ts);
    }
    bool any = first <= last;
    int64_t start = any ? first : 0, end = MAX(last, 0);
    bool is_a_point = any && start == end && end < INT64_MAX;
    *trace_bounds_row_add(imports->db) =
        (struct trace_bounds_row){.start_ts = start, .end_ts = end + is_a_point};
}
