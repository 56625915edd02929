/* A TrackEvent on its way from a worker to the merge.
 *
 * Most events repeat an earlier one except for a few numbers. So what repeats is decoded once, into
 * a shape, which is a value in the event store, and an event's body is a struct event_body with
 * these numbers:
 *
 *     flow ids | ids of flows that end | thread time? | instructions? | counter value? |
 *     extra counter values
 */
#pragma once

#include "parser/proto/sequence_threads.h"
#include "parser/track_event/declared_tracks.h"

enum { EXTRA_COUNTERS_MAX = 8 };

union event_number {
    int64_t whole;
    double real;
};

enum { NO_SHORT_SAMPLE = INT32_MAX };

struct event_body {
    uint32_t shape;
    /* Unless it is NO_SHORT_SAMPLE, the last extra counter value is this times its multiplier, and
     * is not among the numbers. That halves the body of a typical event of Chrome. */
    uint32_t short_sample;
    union event_number numbers[];
};

enum shape_flag {
    SHAPE_HAS_THREAD_TIME = 1,
    SHAPE_HAS_INSTRUCTIONS = 2,
    SHAPE_NAMES_NO_TRACK = 4,     /* So it belongs to its sequence's thread, if there is one. */
    SHAPE_HAS_ARRAYS = 8,         /* In debug annotations. */
    SHAPE_SEQUENCE_IS_WHOLE = 16, /* Its first packet is in the trace. */
    SHAPE_IS_PREPARED = 32,
    SHAPE_IS_ORDINARY = 64, /* A begin, end or instant on a declared track, with nothing rare. */
};

/* The merge prepares it on first use: packed texts become string ids, and the uuid its track. */
struct event_shape {
    union {
        uint64_t track_uuid;
        struct declared_track *track; /* NULL for uuid 0. */
    };
    const struct sequence_thread *thread; /* Or NULL. */
    uint32_t name, category;
    uint32_t args;    /* Packed. */
    uint32_t details; /* The ref of a struct event_details, for few events. */
    uint32_t flow_count, ending_flow_count;
    uint8_t type; /* TrackEvent.Type */
    uint8_t flags;
    uint8_t counter_count;
    struct declared_track *counters[];
};

/* The fields of a TrackEvent.LegacyEvent. */
struct legacy_event {
    uint64_t present; /* A FIELD_BIT() for each. */
    int64_t dur, thread_dur, instruction_delta;
    uint64_t id, bind_id;
    uint32_t id_scope; /* A packed text. */
    uint32_t pid, tid;
    char phase;
    uint8_t flow_direction, instant_scope;
    bool binds_to_enclosing;
};

/* Work on an event's arguments that needs the merge. It is left undone for an end that has no
 * begin. */
enum deferred_kind {
    DEFERRED_COUNT, /* `key` is the counter, and `number` the amount. */
    DEFERRED_UPID_ARG,
    DEFERRED_UTID_ARG,
    DEFERRED_LIST_PROCESS,
    DEFERRED_LOG,
    DEFERRED_CALLSTACK,
    DEFERRED_INLINE_CALLSTACK,
    DEFERRED_MOJO_METHOD,
    DEFERRED_GPU_FLOWS,
    DEFERRED_PROCESS_START,
    DEFERRED_PROCESS_DEATH,
    DEFERRED_KINDS
};

struct deferred_step {
    enum deferred_kind kind;
    uint32_t key, flat_key; /* Packed texts. */
    int64_t number;
    uint32_t message; /* Packed as a text is. */
};

struct event_details {
    const struct sequence_state *state;
    struct legacy_event legacy;
    uint32_t first_annotation; /* Of a legacy metadata event. Packed as a text is. */
    uint32_t unknown_iids;     /* In its name and categories. */
    bool args_are_consumed;    /* A deferred step takes their place. */
    size_t step_count;
    struct deferred_step steps[];
};
