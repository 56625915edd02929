#include "parser/proto/schedule.h"

#include <stdatomic.h>

struct scheduled {
    packet_handler *apply;
    struct packet packet;
};

struct untimed {
    int64_t latest_ts; /* As far as the scan knew. */
    uint32_t lane, ordinal, ref;
};

FILE_STATE(schedule_of, struct schedule)
IMPORT_STATE(lane_of, uint32_t)

static void apply_scheduled(void *import, const struct event_record *event,
                            const struct event_store_view *store)
{
    struct scheduled scheduled = *(const struct scheduled *)event_store_body(store, event->ref);
    scheduled.packet.ts = event->ts;
    scheduled.packet.horizon = HORIZON_ALL;
    scheduled.apply(import, &scheduled.packet);
}

void packet_schedule(struct import *import, const struct packet *packet, packet_handler *apply)
{
    struct schedule *schedule = schedule_of(import);
    uint32_t ref = 0;
    *(struct scheduled *)event_store_add_body(import->store, sizeof(struct scheduled), &ref) =
        (struct scheduled){apply, *packet};
    if (packet->has_ts) {
        schedule->latest_ts = MAX(schedule->latest_ts, packet->ts);
        event_store_emit(import->store, *lane_of(import), packet->ts, packet->ordinal, ref);
    } else {
        VEC_PUSH(&schedule->untimed,
                 (struct untimed){schedule->latest_ts, *lane_of(import), packet->ordinal, ref});
    }
}

void packet_note_latest(const struct import *import, uint32_t epoch, int64_t ts)
{
    const struct schedule *schedule = schedule_of((struct import *)import); /* It exists by now. */
    if (epoch >= schedule->untimed.count)
        return;
    _Atomic int64_t *latest = &schedule->latest_by_epoch[epoch];
    for (int64_t known = atomic_load(latest); known < ts;)
        if (atomic_compare_exchange_weak(latest, &known, ts))
            return;
}

static void emit_untimed(struct import *import)
{
    const struct schedule *schedule = schedule_of(import);
    /* As if the files before it were part of it: symbols come after the frames that they name. */
    int64_t ts = sorter_latest_before(import->sorter, &import->store->index, *lane_of(import));
    for (size_t epoch = 0; epoch < schedule->untimed.count; epoch++) {
        const struct untimed *packet = &schedule->untimed.items[epoch];
        int64_t decoded = atomic_load(&schedule->latest_by_epoch[epoch]);
        ts = MAX(ts, MAX(packet->latest_ts, decoded));
        event_store_emit(import->store, packet->lane, ts, packet->ordinal, packet->ref);
    }
}

struct schedule *schedule_begin(struct import *import)
{
    struct schedule *schedule = schedule_of(import);
    *lane_of(import) =
        sorter_add_lane(import->sorter, (struct lane_spec){apply_scheduled, import, TIES_BY_TAG});
    return schedule;
}

void schedule_close(struct import *import)
{
    struct schedule *schedule = schedule_of(import);
    if (!schedule->untimed.count)
        return;
    schedule->latest_by_epoch =
        allocated(pool_map(-1, schedule->untimed.count * sizeof(int64_t), true));
    import_on(import, HOOK_DECODED, emit_untimed);
}
