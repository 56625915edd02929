#include "sorter/event_store.h"

#include "base/error.h"
#include "base/stable_sort.h"
#include "sorter/sorter.h"

enum {
    RUN_RECORDS_LEAST = 1 << 10,
    KNOWN_VALUES_LEAST = 1 << 10,
    KNOWN_VALUES_MOST = 1 << 16, /* A larger index costs more in cache misses than it saves. */
};

static size_t clamp(size_t value, size_t least, size_t most)
{
    return MIN(MAX(value, least), most);
}

void event_store_init(struct event_store *store, const struct sorter *sorter,
                      const struct spool_files *files, size_t memory, size_t input_size)
{
    *store = (struct event_store){
        .sorter = sorter,
        .run_records_max = clamp(memory / 256, RUN_RECORDS_LEAST, EVENT_STORE_RUN_RECORDS_MAX),
        .known_values_max = clamp((size_t)1 << (63 - __builtin_clzll(memory / 256 + 1)),
                                  KNOWN_VALUES_LEAST, KNOWN_VALUES_MOST),
    };
    /* Records and bodies are about half as large as the input, and moving them to disk later would
     * be a wasted copy. Values keep most of the memory, as the merge writes to them. */
    size_t streamed = input_size > memory / 8 ? 0 : memory / 16;
    for (size_t part = 0; part < EVENT_STORE_PARTS; part++)
        store->parts[part] = spool_new(files ? files[part] : NO_SPOOL_FILES,
                                       part == EVENT_STORE_VALUES ? memory / 8 * 5 : streamed);
    memset(spool_extend(&store->parts[EVENT_STORE_BODIES], EVENT_STORE_REF_UNIT), 0,
           EVENT_STORE_REF_UNIT);
    memset(spool_extend(&store->parts[EVENT_STORE_VALUES], EVENT_STORE_REF_UNIT), 0,
           EVENT_STORE_REF_UNIT);
}

static ALWAYS_INLINE bool precedes(const void *left, const void *right, const void *ties)
{
    const struct event_record *a = left, *b = right;
    return a->ts < b->ts ||
           (*(const enum lane_ties *)ties == TIES_BY_TAG && a->ts == b->ts && a->tag < b->tag);
}

/* Drops and counts those that have no place in it. */
static void move_to_trace_time(struct event_store *store, struct event_store_lane *records,
                               const struct lane_clock *clock)
{
    struct clock_converter converter = {0};
    enum clock_fault fault = CLOCK_CONVERTED; /* It does not depend on the time. */
    size_t kept = 0;
    VEC_FOR_EACH (record, records) {
        fault = fault
                    ? fault
                    : clock_convert(&converter, clock->graph, clock->key, HORIZON_ALL, &record->ts);
        if (fault)
            store->clock_faults[fault]++;
        else if (record->ts < 0)
            store->negative_timestamps++;
        else
            records->items[kept++] = *record;
    }
    records->count = kept;
}

static void close_run(struct event_store *store, uint32_t lane)
{
    struct event_store_lane *records = &store->lanes.items[lane];
    struct spool *spool = &store->parts[EVENT_STORE_RECORDS];
    if (MAX(spool_size(&store->parts[EVENT_STORE_BODIES]),
            spool_size(&store->parts[EVENT_STORE_VALUES])) > UINT32_MAX * EVENT_STORE_REF_UNIT)
        fatal("one worker's share of the trace passed 32 GiB; use more workers (-j)");
    const struct lane_clock *clock = store->sorter->lane_clocks.items[lane];
    if (clock && clock->key && clock->key != clock->graph->trace_clock)
        move_to_trace_time(store, records, clock);
    if (!records->count)
        return;
    VEC_RESERVE(&store->sort_space, records->count);
    const enum lane_ties ties = sorter_lane_ties(store->sorter, lane);
    stable_sort(records->items, records->count, store->sort_space.items,
                (struct sort_order){sizeof *records->items, precedes, &ties});
    VEC_PUSH(&store->index.runs,
             (struct event_store_run){lane, store->task, spool_size(spool) / sizeof *records->items,
                                      records->count, records->items->ts, VEC_LAST(records)->ts});
    for (size_t at = 0; at < records->count; at += EVENT_STORE_SAMPLE_STEP)
        VEC_PUSH(&store->index.samples, records->items[at].ts);
    spool_append(spool, (struct bytes){(const char *)records->items,
                                       records->count * sizeof *records->items});
    records->count = 0;
}

void event_store_make_room(struct event_store *store, uint32_t lane)
{
    struct event_store_lane *records = VEC_AT(&store->lanes, lane);
    if (records->count >= store->run_records_max) {
        close_run(store, lane);
        return;
    }
    if (!records->capacity)
        VEC_PUSH(&store->lanes_in_use, lane);
    VEC_RESERVE(records, MAX(records->count * 4, RUN_RECORDS_LEAST));
}

void event_store_list_value(const struct event_store *store, struct map *index, uint64_t hash,
                            uint32_t ref)
{
    if (index->count >= store->known_values_max)
        map_clear(index);
    *map_slot(index, hash) = ref;
}

void *event_store_add_value(struct event_store *store, uint64_t hash, size_t size, uint32_t *ref)
{
    void *value = event_store_add_unlisted_value(store, size, ref);
    event_store_list_value(store, &store->known_values, hash, *ref);
    return memset(value, 0, size);
}

void event_store_end_run(struct event_store *store, uint32_t lane)
{
    if (lane < store->lanes.count && store->lanes.items[lane].count >= RUN_RECORDS_LEAST)
        close_run(store, lane);
}

void event_store_start_task(struct event_store *store, uint32_t task)
{
    VEC_FOR_EACH (lane, &store->lanes_in_use) {
        struct event_store_lane *records = &store->lanes.items[*lane];
        if (records->count)
            close_run(store, *lane);
        VEC_FREE(records);
    }
    store->lanes_in_use.count = 0;
    store->task = task;
}
