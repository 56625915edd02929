/* A worker's means of making shapes. It is shared by the files that decode the parts of an event:
 * shaper.c, event_args.c, annotations.c and json_args.c. */
#pragma once

#include "parser/track_event/fields.h"
#include "parser/track_event/shape.h"
#include "parser/track_event/translations.h"
#include "parser/walker.h"

struct shaper {
    struct shard *shard;
    const struct value_translations *translations;
    const struct sequence_state *state;
    struct intern_index interned;
    struct walker walker; /* Its context is the shaper. */
    uint64_t undescribed_fields; /* The FIELD_BIT() of each number that TrackEvent does not use. */
    struct buffer text;
    number_list numbers;

    /* Of the event at hand. */
    struct arg_list args;
    VEC(struct errand) errands;
    bool is_slice, has_arrays;
};

void shaper_init(struct shaper *shaper, const struct decoder *decoder,
                 const struct value_translations *translations);
void shaper_free(struct shaper *shaper);

/* Sets the name, category, args and details of a shape whose type is set. `fields` are those of
 * `event`, which is on shaper->state. */
void shaper_describe(struct shaper *shaper, struct bytes event, const struct field_set *fields,
                     struct event_shape *shape);

/* For the parts. Counters are raised by errands, since a shape may stand for many events. */
static inline void shaper_count(struct shaper *shaper, enum stat_name name, int64_t amount)
{
    if (amount)
        VEC_PUSH(&shaper->errands, (struct errand){ERRAND_COUNT, .key = name, .number = amount});
}

/* Absent, and counted, if the sequence has no such entry. */
struct bytes shaper_interned(struct shaper *shaper, uint32_t field, uint64_t iid);

/* Every interned text has its text in the field that InternedString has it in. */
struct bytes interned_text(struct bytes entry);

extern const struct walker_hooks event_arg_hooks;

/* Adds all that an event says beside its name, time and track. */
void add_event_args(struct shaper *shaper, struct bytes event, const struct field_set *fields);

/* Both add under the walker's current key. The first is false if the annotation is faulty. */
bool add_annotation(struct walker *walker, struct bytes annotation);
void add_json(struct walker *walker, struct bytes json);
