/* An event of Chrome's JSON format, on its way from a worker to the merge. */
#pragma once

#include "model/packed.h"
#include "parser/tally.h"
#include "parser/text.h"

enum json_flag {
    HAS_PID = 1 << 0,
    HAS_TID = 1 << 1,
    PID_IS_TEXT = 1 << 2, /* Then it is a packed text. */
    TID_IS_TEXT = 1 << 3,
    HAS_ARGS = 1 << 4, /* Even if they are empty. */
    FLOWS_IN = 1 << 5,
    FLOWS_OUT = 1 << 6,
    BINDS_TO_ENCLOSING = 1 << 7,
    HAS_ASYNC_ID = 1 << 8,
    ID_IS_LOCAL = 1 << 9,
    HAS_FLOW_ID = 1 << 10,
    HAS_BIND_ID = 1 << 11,
    HAS_FRAME_ID = 1 << 12,
    HAS_DUR = 1 << 13,
    HAS_ANY_ID = HAS_ASYNC_ID | HAS_FLOW_ID | HAS_BIND_ID | HAS_FRAME_ID,
};

struct json_event {
    int64_t pid, tid;
    int64_t dur, thread_ts, thread_dur; /* Or NULL_CELL. */
    uint32_t name, category;            /* Packed texts. */
    uint32_t args; /* Packed. Those of a counter are only the values at their top level. */
    uint16_t flags;
    char phase, scope;
    /* The rest is stored only with HAS_ANY_ID. */
    uint64_t async_id;             /* A number, or the hash of a text. */
    uint64_t flow_id, bind_id;     /* The same, but a text that is hexadecimal is that number. */
    uint32_t counter_id, frame_id; /* Packed texts. */
};

/* Why the event will add no row, as far as it alone tells. */
enum skip_cause json_event_fault(const struct json_event *event);

/* What an async begin or end sends ahead of all events. */
struct json_async_note {
    int64_t ts;
    uint32_t event; /* The ref of its body. */
};

/* What the tasks of one trace have in common. */
struct json_lanes {
    uint32_t tally, async_notes, events, profiles;
    bool has_complete_events;
};

enum json_ending {
    MORE_FOLLOWS,
    FILE_MAY_END, /* In an array that is the whole trace, and need not be closed. */
    FILE_IS_CUT,
};

/* A task: events with commas between them, and whatever damage the scan passed over. */
struct json_range {
    struct bytes text;
    const struct json_lanes *lanes;
    enum json_ending ending;
};

void json_decode_range(struct decoder *decoder, const void *argument);

/* The lanes' callbacks. Their context is the import. */
void json_apply_event(void *context, const struct event_record *record,
                      const struct event_store_view *store);
void json_apply_profile(void *context, const struct event_record *record,
                        const struct event_store_view *store);
void json_note_async(void *context, const struct event_record *record,
                     const struct event_store_view *store);

/* A whole profile, which DevTools saves in the arguments of one instant. */
void json_add_whole_profile(struct import *import, int64_t ts, int64_t pid, int64_t tid,
                            const struct packed_args *packed);

/* 0 if the async event's slice nests among those with its id. Otherwise its own number there. */
uint64_t json_overlap_number(struct import *import, const struct json_event *event);

/* The number that stands for the event's process or thread, also where that is given by name. */
int64_t json_pid(struct import *import, const struct json_event *event,
                 const struct event_store_view *store);
int64_t json_tid(struct import *import, const struct json_event *event,
                 const struct event_store_view *store);
