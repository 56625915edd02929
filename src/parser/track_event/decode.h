/* The workers' part in importing TrackEvents: it turns the packets of sequences into the records
 * that shape.h describes. */
#pragma once

#include "parser/import.h"

/* Call it at the start of the scan: it adds the events' lane, whose place settles ties. */
void track_events_begin(struct import *import);

/* Whether a TrackEvent has a monotonic time of its own, which a worker will convert. */
bool track_event_has_own_time(struct bytes event);
