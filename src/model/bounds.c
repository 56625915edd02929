#include "model/bounds.h"

#include "generated/tables/metadata.h"

void bounds_begin(struct import *import)
{
    import->first_ts = INT64_MAX;
    import->last_ts = INT64_MIN;
}

void bounds_finish(struct import *import)
{
    bool any = import->first_ts <= import->last_ts;
    int64_t start = any ? import->first_ts : 0, end = MAX(import->last_ts, 0);
    bool is_a_point = any && start == end && end < INT64_MAX;
    *trace_bounds_row_add(import->db) =
        (struct trace_bounds_row){.start_ts = start, .end_ts = end + is_a_point};
}
