/* The workers' part in importing TrackEvents: it turns the packets of sequences into the records
 * that shape.h describes. */
#pragma once

#include "parser/proto/span.h"
#include "parser/track_event/shape.h"
#include "parser/track_event/translations.h"

/* What the scan leaves for the workers. */
struct event_plan {
    uint32_t lane;
    const struct declared_tracks *tracks;
    const struct sequence_threads *threads;
    const struct value_translations *translations;
};

struct span_range {
    const struct packet_span *first, *end;
};

struct event_task {
    const struct event_plan *plan;
    VEC(struct span_range) ranges;
};

/* The argument is a struct event_task. */
void decode_events(struct decoder *decoder, const void *argument);
