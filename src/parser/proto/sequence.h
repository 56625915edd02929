/* The incremental state of packet sequences. The scan keeps it; everyone else only reads it. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "sorter/clocks.h"

/* Interned messages by InternedData field and iid. A zeroed struct is empty. */
struct intern_index {
    const struct generation *generation;
    size_t messages_read;
    struct map places;
    VEC(struct bytes) entries;
};

/* A sequence from one clearing of its state to the next. */
struct generation {
    uint32_t serial;            /* Unique in the conversion: a key for caches. */
    VEC(struct bytes) interned; /* Its InternedData messages. */
    struct intern_index index;  /* The coordinator's. */
};

/* A sequence at one point. A change makes a new one, so a pointer to it can be kept. */
struct sequence_state {
    struct sequence *sequence;
    struct generation *generation;
    struct bytes defaults;  /* TracePacketDefaults, or absent. */
    uint32_t default_clock; /* From the defaults, or 0. */
    uint32_t losses; /* How often packets have been lost. Deltas do not hold across a loss. */
    bool valid;      /* Cleared at some point, with no loss since. */
};

enum { LOSS_CAUSE_BITS = 9 };

struct sequence {
    uint32_t id;
    uint32_t serial, machine_id;        /* Two machines may use one id, but not one serial. */
    bool has_first_packet;              /* A packet said first_packet_on_sequence. */
    const struct sequence_state *state; /* As far as the scan has come. */
    VEC(struct packet_span) spans;      /* Its packets that are marked `decoded`. */
    uint32_t gaps_seen; /* Corrupt regions of the file that its state has allowed for. */
    uint32_t drops, drops_by_cause[LOSS_CAUSE_BITS];
    uint64_t packets_needing_state, packets_skipped;
    struct clock *clock; /* The last that a `decoded` packet used. */
};

/* The key of the clock that the sequence's packets mean by that number. */
static inline clock_key sequence_clock_key(const struct sequence *sequence, uint32_t clock)
{
    return clock_key_of(clock,
                        clock_is_sequence_scoped(clock) ? sequence->serial : sequence->machine_id);
}

/* The interned message, or absent. Of two with one iid in a generation, the first holds. The index
 * moves to the generation that it is asked about, which is cheap only if that seldom changes. */
struct bytes intern_index_find(struct intern_index *index, const struct generation *generation,
                               uint32_t field, uint64_t iid);

/* The same through the generation's own index, so not for workers. */
static inline struct bytes sequence_interned(const struct sequence_state *state, uint32_t field,
                                             uint64_t iid)
{
    return intern_index_find(&state->generation->index, state->generation, field, iid);
}
