#include "parser/proto/packet_time.h"

#include "parser/proto/core.pb-c.h"
#include "parser/trace_time.h"

IMPORT_STATE(state_of, struct packet_time)

struct packet_time *packet_time_of(struct import *import)
{
    return state_of(import);
}

void packet_time_settle(struct import *import)
{
    state_of(import)->is_settled = true;
    trace_time_settle(import, CLOCK_KEY_BOOTTIME);
}

enum clock_fault packet_time_try(struct import *import, const struct packet *packet, uint32_t clock,
                                 int64_t *ts)
{
    struct packet_time *time = state_of(import);
    if (!time->is_settled)
        packet_time_settle(import);
    clock_key key = sequence_clock_key(packet->state->sequence, clock);
    struct clock *known =
        key == import->clocks->trace_clock ? NULL : clock_graph_find(import->clocks, key);
    int64_t reading =
                !known ? *ts : *ts * known->unit_ns + (known->incremental ? known->last_ns : 0),
            ns = reading;
    enum clock_fault fault =
        clock_convert(&time->converter, import->clocks, key, import->clocks->snapshot_count, &ns);
    if (fault)
        return fault;
    if (known && known->incremental)
        known->last_ns = reading;
    *ts = ns;
    return CLOCK_CONVERTED;
}

bool packet_convert_time(struct import *import, const struct packet *packet, uint32_t clock,
                         int64_t *ts)
{
    enum clock_fault fault = packet_time_try(import, packet, clock, ts);
    if (fault)
        import_count_clock_fault(import->stats, fault);
    return !fault;
}

void packet_time_count_loss(struct stats *stats, enum clock_fault fault)
{
    import_count_clock_fault(stats, fault);
    stats_raise(stats, STAT_clock_sync_failure_undeferrable_packet_loss);
}

/* Traces older than primary_trace_clock were always in boot time. 0: the snapshot does not say. */
static uint32_t primary_clock(const Core__ClockSnapshot *snapshot)
{
    bool has_boottime = false, has_file_time = false;
    for (size_t i = 0; i < snapshot->n_clocks; i++) {
        has_boottime |= snapshot->clocks[i]->clock_id == CLOCK_KEY_BOOTTIME;
        has_file_time |= snapshot->clocks[i]->clock_id == CLOCK_KEY_TRACE_FILE;
    }
    if (snapshot->primary_trace_clock)
        return snapshot->primary_trace_clock;
    return has_boottime && !has_file_time ? CLOCK_KEY_BOOTTIME : 0;
}

void packet_time_read_snapshot(struct import *import, const struct packet *packet)
{
    Core__ClockSnapshot *snapshot = PACKET_UNPACK(import, packet->payload, core__clock_snapshot);
    if (!snapshot)
        return;
    struct clock_reading readings[SNAPSHOT_CLOCKS_MAX];
    for (size_t i = 0; i < MIN(snapshot->n_clocks, SNAPSHOT_CLOCKS_MAX); i++) {
        const Core__ClockSnapshot__Clock *clock = snapshot->clocks[i];
        readings[i] = (struct clock_reading){
            .clock = sequence_clock_key(packet->state->sequence, clock->clock_id),
            .value = (int64_t)clock->timestamp,
            .unit_ns = clock->unit_multiplier_ns ? (int64_t)clock->unit_multiplier_ns : 1,
            .incremental = clock->is_incremental,
        };
    }
    uint32_t primary = primary_clock(snapshot);
    if (primary) {
        state_of(import)->default_clock = primary;
        trace_time_propose(import, primary);
    }
    trace_time_add_snapshot(import, readings, snapshot->n_clocks);
    PACKET_FREE(snapshot);
}
