/* Fills `ftrace_event`: a row for every kernel event, whose arguments are the event's fields. */
#pragma once

#include "model/model.h"

struct ftrace_source {
    string_id name;
    uint16_t cpu, common_flags;
};

/* Rows must come in time order. */
void ftrace_row_add(struct import *import, int64_t ts, struct ftrace_source source, uint32_t utid,
                    int64_t arg_set_id);
