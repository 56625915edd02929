/* The largest tables hold times as offsets from `_origin`, the first that was stored. A time since
 * boot takes eight bytes after 39 hours of uptime, and an offset at most six. */
#pragma once

#include "generated/tables/ftrace.h"
#include "model/model.h"

static ALWAYS_INLINE int64_t since_origin(struct import *import, int64_t ts)
{
    if (UNLIKELY(!import->has_origin)) {
        import->has_origin = true;
        if (!origin_row_count(import->db))
            origin_row_add(import->db)->ts = ts;
        import->origin_ts = origin_row_at(import->db, 0)->ts;
    }
    return time_since(ts, import->origin_ts);
}
