#include "model/logs.h"

#include "model/bounds.h"

struct logs_row *log_add(struct import *import, int64_t ts, uint32_t utid, string_id source)
{
    bounds_cover(import, ts);
    struct logs_row *row = logs_row_add(import->db);
    row->ts = ts;
    row->utid = id_to_cell(utid);
    row->log_source = source;
    return row;
}
