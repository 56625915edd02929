/* A worker's means of making shapes. It is shared by the files that decode the parts of an event:
 * shape_builder.c, event_args.c, annotations.c and json_args.c. */
#pragma once

#include "parser/track_event/fields.h"
#include "parser/track_event/shape.h"
#include "parser/track_event/translations.h"
#include "parser/walker.h"

/* Few enough to stay in the processor's cache, which the store's own index of values does not. */
enum { RECENT_VALUE_BITS = 13 };

struct recent_value {
    uint64_t hash;
    uint32_t ref;
};

struct shape_builder {
    struct event_store *store;
    struct recent_value *recent; /* By the top bits of their hash. */
    const struct value_translations *translations;
    const struct sequence_state *state;
    struct intern_index interned;
    struct walker walker;        /* Its context is the builder. */
    uint64_t undescribed_fields; /* The FIELD_BIT() of each number that TrackEvent does not use. */
    struct buffer text;
    number_list numbers;

    /* Of the event at hand. */
    struct arg_list args;
    VEC(struct deferred_step) steps;
    bool is_slice, has_arrays;
    bool is_rewritten; /* It was not in the usual encoding: see wire/rewrite.h. */
};

void shape_builder_init(struct shape_builder *builder, const struct decoder *decoder,
                        const struct value_translations *translations);
void shape_builder_free(struct shape_builder *builder);

/* Adds a labelled word to a well-mixed hash, with one multiplication. */
static inline uint64_t quick_mix(uint64_t hash, uint32_t label, uint64_t word)
{
    __extension__ unsigned __int128 product =
        (unsigned __int128)(hash ^ word) * (0xd6e8feb86659fd93U + 2 * (uint64_t)label);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

/* The ref that was lately remembered under the hash, or 0. */
static inline uint32_t shape_builder_recall(const struct shape_builder *builder, uint64_t hash)
{
    const struct recent_value *recent = &builder->recent[hash >> (64 - RECENT_VALUE_BITS)];
    return recent->hash == hash ? recent->ref : 0;
}

static inline void shape_builder_foresee(const struct shape_builder *builder, uint64_t hash)
{
    PREFETCH(&builder->recent[hash >> (64 - RECENT_VALUE_BITS)]);
}

static inline uint32_t shape_builder_remember(struct shape_builder *builder, uint64_t hash,
                                              uint32_t ref)
{
    builder->recent[hash >> (64 - RECENT_VALUE_BITS)] = (struct recent_value){hash, ref};
    return ref;
}

/* Sets the name, category, args and details of a shape whose type is set. `fields` are those of
 * `event`, which is on builder->state. */
void shape_builder_describe(struct shape_builder *builder, struct bytes event,
                            const struct field_set *fields, struct event_shape *shape);

/* For the parts. Counters are raised by deferred steps, since a shape may stand for many events. */
static inline void shape_builder_count(struct shape_builder *builder, enum stat_name name,
                                       int64_t amount)
{
    if (amount)
        VEC_PUSH(&builder->steps,
                 (struct deferred_step){DEFERRED_COUNT, .key = name, .number = amount});
}

void shape_builder_defer(struct shape_builder *builder, enum deferred_kind kind, int64_t number,
                         struct bytes message);

/* Absent, and counted, if the sequence has no such entry. */
struct bytes shape_builder_interned(struct shape_builder *builder, uint32_t field, uint64_t iid);

/* An interned text, packed. 0 if the entry is missing, which is not counted, or has no text. */
uint32_t shape_builder_interned_text(struct shape_builder *builder, uint32_t field, uint64_t iid);

/* Every interned text has its text in the field that InternedString has it in. */
struct bytes interned_text(struct bytes entry);

extern const struct walker_hooks event_arg_hooks;

/* Adds all that an event says beside its name, time and track. */
void add_event_args(struct shape_builder *builder, struct bytes event,
                    const struct field_set *fields);

/* Adds under the walker's current key. False if the annotation is faulty. */
bool add_annotation(struct walker *walker, struct bytes annotation);
