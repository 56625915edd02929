/* Links the clocks of a machine to those of the host that recorded it.
 *
 * The two take turns in reading their clocks: guest, host, guest, host. If the way there takes as
 * long as the way back, a reading was made midway between the other side's two around it. Each such
 * estimate of the offset counts the same. */
#include "parser/proto/remote_clocks.h"

#include "model/model.h"
#include "parser/proto/core.pb-c.h"
#include "parser/trace_time.h"

/* Exchanges come in pairs, and the next pair is at least this much later. */
#define ROUND_GAP_NS ((uint64_t)30 * 1000 * 1000 * 1000)

typedef Core__RemoteClockSync__SyncedClocks Exchange;

/* 0 if the clock was not read. */
static int64_t reading_of(const Core__ClockSnapshot *snapshot, uint32_t clock)
{
    for (size_t i = snapshot ? MIN(snapshot->n_clocks, SNAPSHOT_CLOCKS_MAX) : 0; i-- > 0;)
        if (snapshot->clocks[i]->clock_id == clock)
            return (int64_t)snapshot->clocks[i]->timestamp;
    return 0;
}

static bool are_one_round(const Exchange *first, const Exchange *second)
{
    return (uint64_t)time_since(reading_of(second->client_clocks, CLOCK_KEY_BOOTTIME),
                                reading_of(first->client_clocks, CLOCK_KEY_BOOTTIME)) <
           ROUND_GAP_NS;
}

static void link_clock(struct import *import, const Core__RemoteClockSync *sync, uint32_t clock)
{
    /* A sum of offsets between wall clocks need not fit 64 bits. */
    __extension__ __int128 sum = 0, host_before = 0, guest_before = 0;
    int64_t estimates = 0, host_last = 0;
    for (size_t i = 0; i < sync->n_synced_clocks; i++) {
        const Exchange *exchange = sync->synced_clocks[i];
        const int64_t host = reading_of(exchange->host_clocks, clock),
                      guest = reading_of(exchange->client_clocks, clock);
        if (host && guest && host_before && guest_before &&
            are_one_round(sync->synced_clocks[i - 1], exchange)) {
            sum += (guest_before + guest) / 2 - host_before;
            sum += guest - (host_before + host) / 2;
            estimates += 2;
        }
        host_before = host;
        guest_before = guest;
        host_last = host ? host : host_last;
    }
    if (!estimates)
        return;
    const struct clock_reading same[] = {
        {machine_clock(import->owners[SCOPE_FILE], clock), host_last, 1},
        {machine_clock(import, clock), time_add(host_last, (int64_t)(sum / estimates)), 1},
    };
    trace_time_add_snapshot(import, same, COUNT_OF(same));
}

/* The guest takes no snapshots of its own, so these are what links its clocks to each other. */
static void add_guest_snapshot(struct import *import, const Core__ClockSnapshot *snapshot,
                               uint64_t *clocks_read)
{
    struct clock_reading readings[SNAPSHOT_CLOCKS_MAX];
    size_t count = 0;
    for (size_t i = 0; snapshot && i < MIN(snapshot->n_clocks, SNAPSHOT_CLOCKS_MAX); i++) {
        const uint32_t clock = snapshot->clocks[i]->clock_id;
        if (clock >= BUILTIN_CLOCKS)
            continue;
        readings[count++] = (struct clock_reading){machine_clock(import, clock),
                                                   (int64_t)snapshot->clocks[i]->timestamp, 1};
        *clocks_read |= (uint64_t)1 << clock;
    }
    trace_time_add_snapshot(import, readings, count);
}

void remote_clocks_scan(struct import *import, const struct packet *packet)
{
    Core__RemoteClockSync *sync = PACKET_UNPACK(import, packet->payload, core__remote_clock_sync);
    if (!sync)
        return;
    uint64_t clocks_read = 0;
    for (size_t i = 0; i < sync->n_synced_clocks; i++)
        add_guest_snapshot(import, sync->synced_clocks[i]->client_clocks, &clocks_read);
    /* A guest's trace may have been cut out of the host's, and is then in its own time. */
    for (uint32_t clock = 0; clock < BUILTIN_CLOCKS && !import_owns(import, SCOPE_FILE); clock++)
        if (clocks_read >> clock & 1)
            link_clock(import, sync, clock);
    PACKET_FREE(sync);
}
