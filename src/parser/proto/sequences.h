/* The scan's side of sequence state: what each packet's envelope does to its sequence. */
#pragma once

#include "model/import.h"
#include "parser/proto/sequence.h"
#include "tokenizer/envelope.h"

struct sequences {
    struct map by_id;
    VEC(struct sequence *) in_order;
    struct sequence *last;
    uint32_t gaps; /* Corrupt regions so far. Any sequence may have lost packets in each. */
};

struct sequences *sequences_of(struct import *import);

struct sequence *sequences_advance_slowly(struct import *import, const struct envelope *envelope);

/* Applies the envelope and returns its sequence. */
static ALWAYS_INLINE struct sequence *sequences_advance(struct import *import,
                                                        const struct sequences *sequences,
                                                        const struct envelope *envelope)
{
    struct sequence *last = sequences->last;
    bool changes_state = envelope->dropped || envelope->is_first || envelope->defaults.data ||
                         envelope->interned.data ||
                         (envelope->flags & TracePacket_SEQ_INCREMENTAL_STATE_CLEARED);
    return last && last->id == envelope->sequence && !changes_state
               ? last
               : sequences_advance_slowly(import, envelope);
}

static inline void sequences_note_gap(struct sequences *sequences)
{
    sequences->gaps++;
    sequences->last = NULL;
}

struct sequence_writer {
    uint32_t sequence_id;
    int32_t buffer;
};

/* Sets the counters of lost packets for each buffer that these write to. */
void sequences_count_losses(struct import *import, const struct sequence_writer *writers,
                            size_t count);
