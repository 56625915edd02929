/* Rules: what an ftrace event does, written as data. Most events add one sample, or begin or end
 * one slice, so a family is mostly a table of lines like
 *
 *     RULES(clock_enable, {SAMPLE, &clock_state_kind, .on = {FIELD(name)}, .value = FIELD(state)}),
 *
 * Fields go by name, so one rule can serve events that number them differently. A name is resolved
 * once per conversion. A family with state can call rule_apply() from a handler of its own. */
#pragma once

#include "generated/wire/ftrace.h"
#include "model/track_kinds.h"
#include "parser/kernel/event.h"
#include "parser/kernel/scratch.h"

/* A table of them ends with OTHERWISE, whose name may be NULL. */
struct value_name {
    int64_t value;
    const char *name;
};

#define OTHERWISE INT64_MIN

const char *name_of_value(const struct value_name *names, int64_t value);

enum operand_source {
    FROM_NOTHING, /* 0, or NULL_STRING. */
    FROM_FIELD,
    FROM_TEXT,
    FROM_FORMAT,
    FROM_LOOKUP,
    FROM_GPU,
    FROM_CALL,
    FROM_CPU,
    FROM_UTID,
    FROM_SYMBOL,
};

/* It gives a number or a string_id, whichever its place calls for. */
struct operand {
    enum operand_source source;
    const char *text;
    const struct value_name *names;
    int64_t (*call)(struct import *import, const struct ftrace_event *event);
};

/* clang-format off */
#define FIELD(name) {FROM_FIELD, #name}
#define TEXT(text) {FROM_TEXT, text}
#define FORMAT(text) {FROM_FORMAT, text} /* "{name}" is that field; "{#name}" in hexadecimal. */
#define LOOKUP(name, names) {FROM_LOOKUP, #name, names}
#define UGPU(name) {FROM_GPU, #name}
#define CALL(function) {FROM_CALL, .call = (function)} /* Called at most once for each use. */
#define EVENT_CPU {FROM_CPU}
#define EVENT_UTID {FROM_UTID}
#define EVENT_SYMBOL {FROM_SYMBOL}

/* An argument that has the name of its field. */
#define SAME(name, type) {#name, type, FIELD(name)}
#define ARGS(...) (const struct rule_arg[]){__VA_ARGS__, {NULL}}

/* An entry of a table of handlers. The rules apply in order. */
#define RULE_LIST(...) (const struct rule[]){__VA_ARGS__, {NO_ACTION}}
#define RULES(event, ...) {FtraceEvent_##event, rules_apply, RULE_LIST(__VA_ARGS__)}
/* clang-format on */

struct rule_arg {
    const char *key;
    enum arg_type type;
    struct operand value;
};

enum rule_action {
    NO_ACTION,
    SAMPLE,
    BEGIN,
    END,      /* The innermost open slice, among those of the name and category if given. */
    ANNOTATE, /* Only adds arguments to that slice. */
    REPLACE,  /* Ends the open slice and begins another. */
    INSTANT,
};

enum sign { IF_NEGATIVE = 1, IF_ZERO = 2, IF_POSITIVE = 4, IF_NONZERO = IF_NEGATIVE | IF_POSITIVE };

#define THREAD_TRACK NULL /* That of the event's thread. */

struct rule {
    enum rule_action action;
    const struct track_kind *track;
    struct operand on[3];      /* The values of its dimensions. */
    struct operand track_name; /* Where the kind's own will not do. */
    struct operand cookie;     /* For slices that overlap: see track_sets.h. */
    struct operand name, value;
    const char *category;
    const struct rule_arg *args;
    struct {
        enum sign signs; /* None: always. */
        struct operand of;
    } when;
};

/* The handler whose datum is a RULE_LIST. */
void rules_apply(struct import *import, const struct ftrace_event *event);

/* Returns the slice that it began, ended or found, or NULL. */
struct slice *rule_apply(struct import *import, const struct ftrace_event *event,
                         const struct rule *rule);

/* What FIELD() gives. The event must have such a field, and `name` must be static. */
int64_t field_named(struct import *import, const struct ftrace_event *event, const char *name);
