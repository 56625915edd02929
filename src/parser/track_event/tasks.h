/* The scan's part in importing TrackEvents: it shares out the sequences among the workers. */
#pragma once

#include "model/import.h"

/* It adds the events' lane, whose place settles ties. */
void track_events_begin(struct import *import);

/* Whether a TrackEvent has a monotonic time of its own, which a worker will convert. */
bool track_event_has_own_time(struct bytes event);
