#include "parser/trace_time.h"

#include "generated/tables/clocks.h"
#include "model/machine.h"
#include "model/metadata.h"

struct trace_time {
    bool is_settled;
};

IMPORT_STATE(trace_time, struct trace_time)

void trace_time_choose(struct import *import, uint32_t clock)
{
    if (trace_time(import)->is_settled || clock_is_sequence_scoped(clock))
        return;
    import->clocks->trace_clock = clock;
    metadata_set_int(import, "trace_time_clock_id", clock);
}

static bool convert_now(const struct clock_graph *graph, clock_key clock, int64_t *ns)
{
    struct clock_converter converter = {0};
    return clock_convert(&converter, graph, clock, graph->snapshot_count, ns) == CLOCK_CONVERTED;
}

void trace_time_add_snapshot(struct import *import, const struct clock_reading *readings,
                             size_t count)
{
    static const char *const names[] = {NULL,        "REALTIME",         "REALTIME_COARSE",
                                        "MONOTONIC", "MONOTONIC_COARSE", "MONOTONIC_RAW",
                                        "BOOTTIME"};
    struct clock_graph *graph = import->clocks;
    if (!clock_graph_add(graph, readings, count)) {
        import_count(import, STAT_invalid_clock_snapshots);
        return;
    }
    int64_t stated_ts = NULL_CELL;
    for (size_t i = 0; i < count; i++)
        if (readings[i].clock == graph->trace_clock)
            stated_ts = readings[i].value;
    for (size_t i = 0; i < count; i++) {
        int64_t ns = readings[i].value * readings[i].unit_ns, ts = ns;
        if (!convert_now(graph, readings[i].clock, &ts))
            ts = stated_ts;
        if (ts == NULL_CELL)
            continue;
        uint32_t id = (uint32_t)readings[i].clock;
        *clock_snapshot_row_add(import->db) = (struct clock_snapshot_row){
            .ts = ts,
            .clock_id = id,
            .clock_name = intern_c(import->db, id < COUNT_OF(names) ? names[id] : NULL),
            .clock_value = ns,
            .snapshot_id = graph->snapshot_count - 1,
            .machine_id = import->machine_id,
        };
    }
}

void trace_time_settle(struct import *import, uint32_t native)
{
    if (trace_time(import)->is_settled)
        return;
    trace_time(import)->is_settled = true;
    int64_t probe = 0;
    if (!native || convert_now(import->clocks, native, &probe))
        return;
    if (import->clocks->trace_clock != CLOCK_KEY_TRACE_FILE) {
        import_count(import, STAT_clock_sync_unrelatable_clock_domains);
        return;
    }
    const struct clock_reading same[] = {{native, 0, 1}, {CLOCK_KEY_TRACE_FILE, 0, 1}};
    trace_time_add_snapshot(import, same, COUNT_OF(same));
}

void trace_time_count_fault(struct stats *stats, enum clock_fault fault)
{
    static const enum stat_name counters[] = {
        [CLOCK_UNKNOWN_SOURCE] = STAT_clock_sync_failure_unknown_source_clock,
        [CLOCK_UNKNOWN_TARGET] = STAT_clock_sync_failure_unknown_target_clock,
        [CLOCK_NO_PATH] = STAT_clock_sync_failure_no_path,
    };
    stats_raise(stats, counters[fault]);
}
