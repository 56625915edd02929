/* The kinds of ftrace event: those of the schema, and those that the trace describes. Each joins
 * the event's fields with the handler that some family has for it. */
#pragma once

#include "parser/kernel/event.h"

struct ftrace_kinds {
    VEC(struct ftrace_kind) builtin; /* By number. */
    struct map described;
    struct ftrace_handler described_handler;
};

struct ftrace_kinds *kinds_of(struct import *import);

/* NULL if the number is unknown. Workers may call it. */
static inline struct ftrace_kind *kinds_find(const struct ftrace_kinds *kinds, uint32_t number)
{
    if (LIKELY(number < kinds->builtin.count))
        return &kinds->builtin.items[number];
    return map_find_object(&kinds->described, number);
}

static inline struct ftrace_kind *kind_of(struct import *import, uint32_t number)
{
    return kinds_find(kinds_of(import), number);
}

/* Adds the kind that a bundle's GenericEventDescriptor describes, unless its number has one. */
void kinds_describe(struct import *import, struct bytes descriptor);

/* The kind's name, then those of its fields by number. */
const string_id *kind_keys(struct import *import, struct ftrace_kind *kind);
