/* State tracks: each holds one value at a time. */
#pragma once

#include "model/model.h"
#include "storage/arg_list.h"

/* Ends the track's state and starts the new one; NULL_STRING only ends it. The same value again
 * continues the state and joins the arguments. `args` may be NULL, and is emptied. Returns the
 * state's id, or NULL_CELL. */
int64_t state_update(struct import *import, int64_t ts, uint32_t track, string_id category,
                     string_id value, struct arg_list *args);

void states_finish(struct import *import);
