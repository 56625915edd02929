#include "model/counters.h"

#include "generated/tables/events.h"
#include "model/bounds.h"
#include "model/threads.h"

/* The samples of one counter that a thread reported before its process was known. */
struct unowned_counter {
    const struct process_counter_kind *kind;
    struct dimension_values values;
    VEC(int64_t) rows;
};

struct counters {
    struct map unowned_by_key;
    VEC(struct unowned_counter *) unowned;
};

IMPORT_STATE(counters_of, struct counters)

int64_t counter_add(struct import *import, int64_t ts, uint32_t track, double value)
{
    bounds_cover(import, ts);
    counter_row_put(import->db, (struct counter_row){ts, track, value, NULL_CELL});
    return counter_row_count(import->db) - 1;
}

void counter_set_value(struct import *import, int64_t id, double value)
{
    ROW_SET(import->db, counter, id, value, real_bits(value));
}

void counter_set_args(struct import *import, int64_t id, int64_t arg_set_id)
{
    ROW_SET(import->db, counter, id, arg_set_id, arg_set_id);
}

static uint32_t owning_track(struct import *import, const struct process_counter_kind *kind,
                             struct dimension_values values)
{
    uint32_t upid = thread_process(import, (uint32_t)values.of[0]);
    if (upid == NO_ID)
        return track_get(import, &kind->of_thread, &values);
    values.of[0] = upid;
    return track_get(import, &kind->of_process, &values);
}

void counter_add_for_process_of(struct import *import, int64_t ts,
                                const struct process_counter_kind *kind,
                                const struct dimension_values *values, double value)
{
    if (thread_process(import, (uint32_t)values->of[0]) != NO_ID) {
        counter_add(import, ts, owning_track(import, kind, *values), value);
        return;
    }
    struct counters *counters = counters_of(import);
    struct unowned_counter *unowned = map_object(
        &counters->unowned_by_key, track_quick_key(&kind->of_thread, values), sizeof *unowned);
    if (!unowned->kind) {
        unowned->kind = kind;
        unowned->values = *values;
        VEC_PUSH(&counters->unowned, unowned);
    }
    VEC_PUSH(&unowned->rows, counter_add(import, ts, NO_ID, value));
}

void counters_finish(struct import *import)
{
    VEC_FOR_EACH (each, &counters_of(import)->unowned) {
        const struct unowned_counter *unowned = *each;
        uint32_t track = owning_track(import, unowned->kind, unowned->values);
        VEC_FOR_EACH (id, &unowned->rows)
            ROW_SET(import->db, counter, *id, track_id, track);
    }
}
