/* The fields of one event, which come in any order, while a worker gathers them. */
#pragma once

#include "parser/text/json/event.h"

enum json_field {
    FIELD_PID,
    FIELD_TID,
    FIELD_TS,
    FIELD_PHASE,
    FIELD_CATEGORY,
    FIELD_NAME,
    FIELD_ARGS,
    FIELD_DUR,
    FIELD_THREAD_TS,
    FIELD_THREAD_DUR,
    FIELD_ID,
    FIELD_ID2,
    FIELD_SCOPE,
    FIELD_BIND_POINT,
    FIELD_BIND_ID,
    FIELD_FLOW_IN,
    FIELD_FLOW_OUT,
    FIELD_FRAME,
    FIELD_ID_SCOPE,
    FIELD_IGNORED,
    FIELD_LOCAL_ID, /* These two are inside "id2". */
    FIELD_GLOBAL_ID,
};

struct json_value {
    enum { JSON_OTHER, JSON_BOOL, JSON_NUMBER, JSON_STRING } type;
    struct bytes text;    /* Of a string or a number. */
    struct number number; /* Of a number. A bool is 0 or 1. */
};

/* Microseconds, which may be quoted, as nanoseconds. NULL_CELL if they are no such number. */
int64_t json_time_of(const struct json_value *value);

/* An event waits here while the next is read, for the look-up of its arguments to arrive. */
struct json_held_event {
    struct json_event event; /* Its phase is 0 if none is held. */
    struct arg_list args;
    uint64_t args_hash;
    int64_t ts;
    uint32_t lane, rank;
};

struct json_fields {
    struct json_held_event held;
    struct decoder *decoder;
    const struct json_lanes *lanes;
    struct tally tally;
    struct json_event event;
    int64_t ts;
    bool has_any, has_bad_time;
    enum { NO_ID_YET, LOCAL_ID, GLOBAL_ID, PLAIN_ID } id_source; /* A later one takes precedence. */
    struct buffer id_text;
    uint64_t id_scope; /* The hash of the text that keeps equal ids apart, or 0. */
    struct arg_list args;
    VEC(uint32_t) top_level_args; /* The places in `args` of those that a counter can use, */
    int64_t other_top_level_args; /* and how many it cannot. */
};

void json_fields_clear(struct json_fields *fields);
void json_fields_finish(struct json_fields *fields); /* Emits the last event, and frees. */

enum json_field json_fields_find(struct json_fields *fields, struct bytes key);
void json_fields_set(struct json_fields *fields, enum json_field field,
                     const struct json_value *value);
void json_fields_begin_args(struct json_fields *fields);

/* Gives the event to the store, or counts why not. `text` is all of the event. */
void json_fields_emit(struct json_fields *fields, struct bytes text);
