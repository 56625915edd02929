#include "parser/trace_time.h"

#include "generated/tables/clocks.h"
#include "model/machine.h"
#include "model/metadata.h"

IMPORT_STATE(machine_is_placed, bool)
FILE_STATE(choice_is_final, bool)

void trace_time_choose(struct import *import, uint32_t clock)
{
    if (*choice_is_final(import) || clock_is_sequence_scoped(clock))
        return;
    import->clocks->trace_clock = machine_clock(import, clock);
    metadata_set_int(import, "trace_time_clock_id", clock);
}

static bool convert_now(const struct clock_graph *graph, clock_key clock, int64_t *ns)
{
    struct clock_converter converter = {0};
    return clock_convert(&converter, graph, clock, graph->snapshot_count, ns) == CLOCK_CONVERTED;
}

static bool convert_between(const struct clock_graph *graph, clock_key from, clock_key to,
                            int64_t *ns)
{
    struct clock_graph aimed = *graph;
    aimed.trace_clock = to;
    return convert_now(&aimed, from, ns);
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
            .machine_id = clock_is_sequence_scoped(id) ? import->machine_id
                                                       : clock_key_owner(readings[i].clock),
        };
    }
}

static void take_for_one(struct import *import, clock_key clock, clock_key other)
{
    const struct clock_reading same[] = {{clock, 0, 1}, {other, 0, 1}};
    trace_time_add_snapshot(import, same, COUNT_OF(same));
}

void trace_time_settle(struct import *import, uint32_t native)
{
    if (*machine_is_placed(import))
        return;
    *machine_is_placed(import) = *choice_is_final(import) = true;
    const struct clock_graph *graph = import->clocks;
    const clock_key own = machine_clock(import, native), trace = graph->trace_clock;
    if (!native || convert_now(graph, own, &(int64_t){0}))
        return;
    const clock_key wall = machine_clock(import, CLOCK_KEY_REALTIME),
                    trace_wall = clock_key_of(CLOCK_KEY_REALTIME, clock_key_owner(trace));
    const struct clock *known = clock_graph_find(graph, own);
    int64_t now = known ? known->last_ns : 0;
    /* A wall clock that was never set would put all events before time 0, where they are lost. */
    if (wall != trace_wall && convert_between(graph, own, wall, &now) &&
        convert_now(graph, trace_wall, &now) && now >= 0) {
        take_for_one(import, wall, trace_wall);
        import_count(import, STAT_tracemill_machine_placed_by_wall_clock);
    } else if ((uint32_t)trace == CLOCK_KEY_TRACE_FILE || (uint32_t)trace == native) {
        take_for_one(import, own, trace);
        if (wall != trace_wall)
            import_count(import, STAT_tracemill_machine_clock_unrelated);
    } else {
        import_count(import, STAT_clock_sync_unrelatable_clock_domains);
    }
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
