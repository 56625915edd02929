/* Log messages. Those whose source is "android_logcat" also show in `android_logs`. */
#pragma once

#include "generated/tables/logs.h"
#include "model/model.h"

/* Returns the row, for its prio, tag, msg and arg_set_id. `utid` may be NO_ID. */
struct logs_row *log_add(struct import *import, int64_t ts, uint32_t utid, string_id source);
