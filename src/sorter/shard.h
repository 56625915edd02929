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

#define SHARD_REF_UNIT ((size_t)8)

struct event_record {
    int64_t ts;
    uint32_t tag; /* The lane's owner chooses. See enum lane_ties. */
    uint32_t ref;
};

/* A sorted stretch of one lane's records. */
struct shard_run {
    uint32_t lane;
    uint32_t task;
    uint64_t first, count;
    int64_t first_ts, last_ts;
};

enum { SHARD_RUN_RECORDS_MAX = 1 << 16, SHARD_SAMPLE_STEP = 256 };

/* What lets the merge divide its work without reading the records. */
struct shard_index {
    VEC(struct shard_run) runs;
    VEC(int64_t) samples; /* The times of each run's first record, and of every 256th after it. */
};

enum shard_part { SHARD_RECORDS, SHARD_BODIES, SHARD_VALUES, SHARD_PARTS };

struct shard_lane {
    struct event_record *items;
    size_t count, capacity;
};

struct sorter;

struct shard {
    const struct sorter *sorter;
    struct spool parts[SHARD_PARTS];
    VEC(struct shard_lane) lanes;
    VEC(uint32_t) lanes_in_use;
    struct shard_index index;
    struct map known_values;
    struct map text_hashes; /* Of recent texts, by ref: see model/packed.c. */
    struct shard_lane sort_space;
    size_t run_records_max, known_values_max;
    uint32_t task;
    int64_t latest_ts; /* The largest emitted since the decoder last reset it. */
    int64_t negative_timestamps;
};

/* `files` may be NULL for a shard that stays in this process. */
void shard_init(struct shard *shard, const struct sorter *sorter, const struct spool_files *files,
                size_t memory, size_t input_size);

COLD void shard_make_room(struct shard *shard, uint32_t lane);

/* Events may come in any order. One before time 0 is dropped and counted. */
static inline void shard_emit(struct shard *shard, uint32_t lane, int64_t ts, uint32_t tag,
                              uint32_t ref)
{
    if (UNLIKELY(ts < 0)) {
        shard->negative_timestamps++;
        return;
    }
    if (UNLIKELY(lane >= shard->lanes.count ||
                 shard->lanes.items[lane].count == shard->lanes.items[lane].capacity))
        shard_make_room(shard, lane);
    struct shard_lane *records = &shard->lanes.items[lane];
    records->items[records->count++] = (struct event_record){ts, tag, ref};
    shard->latest_ts = MAX(shard->latest_ts, ts);
}

/* 8-byte aligned room, not zeroed. Fill it before adding the next of its kind: it cannot be read
 * back or changed afterwards. */
static inline void *shard_add_body(struct shard *shard, size_t size, uint32_t *ref)
{
    *ref = (uint32_t)(spool_size(&shard->parts[SHARD_BODIES]) / SHARD_REF_UNIT);
    return spool_extend(&shard->parts[SHARD_BODIES], ROUND_UP(size, SHARD_REF_UNIT));
}

/* The same for a value, but zeroed. `hash` stands for its content; seed it by the kind of value. */
void *shard_add_value(struct shard *shard, uint64_t hash, size_t size, uint32_t *ref);

/* The same in two steps, of which the first does not zero. Without the second, no search finds it.
 */
static inline void *shard_add_unlisted_value(struct shard *shard, size_t size, uint32_t *ref)
{
    *ref = (uint32_t)(spool_size(&shard->parts[SHARD_VALUES]) / SHARD_REF_UNIT);
    return spool_extend(&shard->parts[SHARD_VALUES], ROUND_UP(size, SHARD_REF_UNIT));
}

void shard_list_value(struct shard *shard, uint64_t hash, uint32_t ref);

/* The ref of a recent value with that hash, or 0. */
static inline uint32_t shard_find_value(const struct shard *shard, uint64_t hash)
{
    const uint64_t *ref = map_find(&shard->known_values, hash);
    return ref ? (uint32_t)*ref : 0;
}

/* A hint that the lane's next events start again from an earlier time. */
void shard_end_run(struct shard *shard, uint32_t lane);

/* Closes the open runs. Later records belong to `task`, whose number orders them among ties. */
void shard_start_task(struct shard *shard, uint32_t task);

/* The merge's side. */
struct shard_view {
    const struct event_record *records;
    const char *bodies;
    char *values;
};

static inline const void *shard_body(const struct shard_view *shard, uint32_t ref)
{
    return shard->bodies + ref * SHARD_REF_UNIT;
}

static inline void *shard_value(const struct shard_view *shard, uint32_t ref)
{
    return shard->values + ref * SHARD_REF_UNIT;
}
