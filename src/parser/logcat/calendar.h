/* Gives a log's stamps the year and the zone that they lack, and says in `stats` what it took. */
#pragma once

#include "model/import.h"
#include "parser/logcat/stamp.h"

/* For all logs of the conversion. It overrides what follows. */
void calendar_give(struct import *import, struct log_dates dates);

/* What a bug report tells, for its own logs and those that are read after it. */
void calendar_note_day(struct import *import, struct stamp day);
void calendar_note_zone(struct import *import, int64_t minutes);

/* Sets the `ns` of each calendar stamp to the time since 1970, or to NULL_CELL if there is no such
 * day. They are in the order of the file. */
void calendar_resolve(struct import *import, struct stamp *stamps, size_t count);
