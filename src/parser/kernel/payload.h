/* Makes the fields of a kernel event, as a protobuf message, into a value that the merge can read.
 * Readers of binary and of text traces both come this way, and so share every handler. */
#pragma once

#include "parser/kernel/event.h"

/* What a payload's bytes do not say. */
struct payload_context {
    struct bytes symbol; /* The name that its kind's symbol_field stands for, or absent. */
    uint64_t position;   /* For a handler that needs_position. */
};

/* The ref of a recent payload with that hash, or 0. */
static inline uint32_t payload_find(const struct event_store *store, uint64_t hash)
{
    return event_store_find_in(&store->known_payloads, hash);
}

/* For a worker. `hash` stands for the kind, the message and the context. Returns the ref. */
NOINLINE uint32_t payload_pack(struct event_store *store, struct ftrace_kind *kind,
                               struct bytes message, uint64_t hash, struct payload_context context);
