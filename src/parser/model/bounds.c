#include "parser/model/bounds.h"

#include "generated/tables/metadata.h"

struct bounds {
    bool any;
    int64_t start, end; /* The end is never negative. */
};

IMPORT_STATE(bounds_of, struct bounds)

void bounds_cover(struct import *import, int64_t ts)
{
    struct bounds *bounds = bounds_of(import);
    if (UNLIKELY(!bounds->any || ts < bounds->start)) {
        bounds->any = true;
        bounds->start = ts;
    }
    bounds->end = MAX(bounds->end, ts);
}

void bounds_finish(struct import *import)
{
    const struct bounds *bounds = bounds_of(import);
    bool is_a_point = bounds->any && bounds->start == bounds->end && bounds->end < INT64_MAX;
    *trace_bounds_row_add(import->db) =
        (struct trace_bounds_row){.start_ts = bounds->start, .end_ts = bounds->end + is_a_point};
}
