/* What one process makes of its share of a trace, for the merge to read:
 *
 *   records   16 bytes for each event, sorted by time into runs
 *   bodies    what is particular to one event; written once, read once
 *   values    what events share (texts, argument lists, decoded payloads). Equal ones are usually
 *             stored once, and the merge may write to them, to remember what it made of them.
 *
 * A ref is the place of a body or a value; 0 is none. Refs and the sharing of values depend on how
 * work was divided, so nothing that reaches the database may depend on them.
 *
 * A worker is forked after the scan. Pointers to the trace, and to what the scan allocated, are
 * therefore valid on both sides and may be stored here; pointers to a worker's own memory are not.
 */
#pragma once

#include "base/map.h"
#include "base/spool.h"
#include "sorter/clocks.h"

#define EVENT_STORE_REF_UNIT ((size_t)8)

struct event_record {
    int64_t ts;
    uint32_t tag; /* The lane's owner chooses. See enum lane_ties. */
    uint32_t ref;
};

/* A sorted stretch of one lane's records. */
struct event_store_run {
    uint32_t lane;
    uint32_t task;
    uint64_t first, count;
    int64_t first_ts, last_ts;
};

enum { EVENT_STORE_RUN_RECORDS_MAX = 1 << 16, EVENT_STORE_SAMPLE_STEP = 256 };

/* What lets the merge divide its work without reading the records. */
struct event_store_index {
    VEC(struct event_store_run) runs;
    VEC(int64_t) samples; /* The times of each run's first record, and of every 256th after it. */
};

enum event_store_part {
    EVENT_STORE_RECORDS,
    EVENT_STORE_BODIES,
    EVENT_STORE_VALUES,
    EVENT_STORE_PARTS
};

struct event_store_lane {
    struct event_record *items;
    size_t count, capacity;
};

struct sorter;

struct event_store {
    const struct sorter *sorter;
    struct spool parts[EVENT_STORE_PARTS];
    VEC(struct event_store_lane) lanes;
    VEC(uint32_t) lanes_in_use;
    struct event_store_index index;
    struct map known_values;
    /* Many payloads of kernel events are new, and would push the values that recur out of that. */
    struct map known_payloads;
    const void *served;     /* Whose they are. */
    struct map text_hashes; /* Of recent texts, by ref: see model/packed.c. */
    struct event_store_lane sort_space;
    size_t run_records_max, known_values_max;
    uint32_t task;
    int64_t latest_ts; /* The largest emitted since the decoder last reset it. */
    int64_t negative_timestamps;
    int64_t clock_faults[CLOCK_FAULTS]; /* Events that were dropped, as struct lane_clock failed. */
};

/* `files` may be NULL for an event store that stays in this process. */
void event_store_init(struct event_store *store, const struct sorter *sorter,
                      const struct spool_files *files, size_t memory, size_t input_size);

COLD void event_store_make_room(struct event_store *store, uint32_t lane);

/* Events may come in any order. One before time 0 is dropped and counted. */
static inline void event_store_emit(struct event_store *store, uint32_t lane, int64_t ts,
                                    uint32_t tag, uint32_t ref)
{
    if (UNLIKELY(ts < 0)) {
        store->negative_timestamps++;
        return;
    }
    if (UNLIKELY(lane >= store->lanes.count ||
                 store->lanes.items[lane].count == store->lanes.items[lane].capacity))
        event_store_make_room(store, lane);
    struct event_store_lane *records = &store->lanes.items[lane];
    records->items[records->count++] = (struct event_record){ts, tag, ref};
    store->latest_ts = MAX(store->latest_ts, ts);
}

/* 8-byte aligned room, not zeroed. Fill it before adding the next of its kind: it cannot be read
 * back or changed afterwards. */
static inline void *event_store_add_body(struct event_store *store, size_t size, uint32_t *ref)
{
    *ref = (uint32_t)(spool_size(&store->parts[EVENT_STORE_BODIES]) / EVENT_STORE_REF_UNIT);
    return spool_extend(&store->parts[EVENT_STORE_BODIES], ROUND_UP(size, EVENT_STORE_REF_UNIT));
}

/* The same for a value, but zeroed. `hash` stands for its content; seed it by the kind of value. */
void *event_store_add_value(struct event_store *store, uint64_t hash, size_t size, uint32_t *ref);

/* The same in two steps, of which the first does not zero. Without the second, no search finds it.
 */
static inline void *event_store_add_unlisted_value(struct event_store *store, size_t size,
                                                   uint32_t *ref)
{
    *ref = (uint32_t)(spool_size(&store->parts[EVENT_STORE_VALUES]) / EVENT_STORE_REF_UNIT);
    return spool_extend(&store->parts[EVENT_STORE_VALUES], ROUND_UP(size, EVENT_STORE_REF_UNIT));
}

/* `index` is one of the store's two. */
void event_store_list_value(const struct event_store *store, struct map *index, uint64_t hash,
                            uint32_t ref);

static inline uint32_t event_store_find_in(const struct map *index, uint64_t hash)
{
    const uint64_t *ref = map_find(index, hash);
    return ref ? (uint32_t)*ref : 0;
}

/* The ref of a recent value with that hash, or 0. */
static inline uint32_t event_store_find_value(const struct event_store *store, uint64_t hash)
{
    return event_store_find_in(&store->known_values, hash);
}

/* Emits an event with a copy of that body, whose ref it returns. */
static inline uint32_t event_store_emit_body(struct event_store *store, uint32_t lane, int64_t ts,
                                             uint32_t tag, const void *body, size_t size)
{
    uint32_t ref = 0;
    memcpy(event_store_add_body(store, size, &ref), body, size);
    event_store_emit(store, lane, ts, tag, ref);
    return ref;
}

/* A hint that the lane's next events start again from an earlier time. */
void event_store_end_run(struct event_store *store, uint32_t lane);

/* Later values are not shared with those of another, as they would mean something else to it. */
static inline void event_store_serve(struct event_store *store, const void *owner)
{
    if (store->served != owner && store->known_values.count)
        map_clear(&store->known_values);
    if (store->served != owner && store->known_payloads.count)
        map_clear(&store->known_payloads);
    store->served = owner;
}

#define EVENT_STORE_LAST_TASK UINT32_MAX

/* Closes the open runs. Later records belong to `task`, whose number orders them among ties. */
void event_store_start_task(struct event_store *store, uint32_t task);

/* The merge's side. */
struct event_store_view {
    const struct event_record *records;
    const char *bodies;
    char *values;
};

static inline const void *event_store_body(const struct event_store_view *store, uint32_t ref)
{
    return store->bodies + ref * EVENT_STORE_REF_UNIT;
}

static inline void *event_store_value(const struct event_store_view *store, uint32_t ref)
{
    return store->values + ref * EVENT_STORE_REF_UNIT;
}
