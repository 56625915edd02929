/* Pieces of text traces and of queries that the TrackEvent tests share. */
#pragma once

#include "support/packets.h"
#include "support/text_trace.h"

/* All on sequence 1. */
#define CLEARED(text) ON_SEQUENCE(0, "sequence_flags: 1 " text)
#define TRACK(text) ON_SEQUENCE(0, "track_descriptor { " text " }")
#define EVENT(ts, text) ON_SEQUENCE(ts, "track_event { " text " }")
#define BEGIN(ts, text) EVENT(ts, "type: TYPE_SLICE_BEGIN " text)
#define END(ts, text) EVENT(ts, "type: TYPE_SLICE_END " text)
#define INSTANT(ts, text) EVENT(ts, "type: TYPE_INSTANT " text)
#define SAMPLE(ts, text) EVENT(ts, "type: TYPE_COUNTER " text)
#define LEGACY(ts, phase, legacy, text) \
    EVENT(ts, "legacy_event { phase: " #phase " " legacy " } " text)

/* Starts a sequence that thread 11 of process 10 writes. Its events need name no track. */
#define ON_THREAD CLEARED("track_descriptor { uuid: 1 thread { pid: 10 tid: 11 } }")

#define SLICE_ARGS \
    "SELECT key, display_value FROM slice JOIN args USING (arg_set_id) ORDER BY ts, key"
#define FAULTS                                                                                    \
    "SELECT name, value FROM stats WHERE value AND (name GLOB '*track*' OR name GLOB 'flow*' OR " \
    "name GLOB 'interned*' OR name GLOB 'thread_desc*' OR name GLOB 'unknown*' OR "               \
    "name GLOB '*malformed*' OR name GLOB '*legacy*') ORDER BY name"
