#include "parser/trace_time.h"

#include "base/time_units.h"
#include "base/units.h"
#include "generated/tables/clocks.h"
#include "model/imports.h"
#include "model/machine.h"
#include "model/metadata.h"

#include <math.h>

/* A wall clock is set right by less than this, so a larger step means another boot. */
#define SAME_BOOT_SECONDS 60

struct timeline {
    const struct import *chooser; /* The first import of the file that chose. */
    bool is_fixed;
};

struct file_time {
    const struct lane_clock *lanes; /* If they convert its times. */
    uint32_t native;                /* 0 if the format has none. */
    bool names_clock, is_settled, is_pinned;
    bool is_taken_as_it_stands, is_unrelatable;
};

struct machine_time {
    bool is_settled;
    uint64_t own_clocks; /* A bit for each built-in one that the file keeps apart. */
};

DATABASE_STATE(timeline_of, struct timeline)
FILE_STATE(file_time_of, struct file_time)
IMPORT_STATE(machine_time_of, struct machine_time)

const char *trace_time_clock_name(uint32_t clock)
{
    static const char *const names[] = {NULL,        "REALTIME",         "REALTIME_COARSE",
                                        "MONOTONIC", "MONOTONIC_COARSE", "MONOTONIC_RAW",
                                        "BOOTTIME"};
    return clock < COUNT_OF(names) ? names[clock] : NULL;
}

/* Keys mean just what they say here, and below: the machine's shared clock, or a file's own. */
static bool convert_between(const struct import *import, clock_key from, clock_key to, int64_t *ns)
{
    const struct clock_graph graph = {import->clocks->clocks, import->clocks->snapshot_count, to};
    return clock_convert(&(struct clock_converter){0}, &graph, from, HORIZON_ALL, ns) ==
           CLOCK_CONVERTED;
}

static bool leads_to(const struct import *import, clock_key from, clock_key to)
{
    return convert_between(import, from, to, &(int64_t){0});
}

static bool record_snapshot(struct import *import, const struct clock_reading *readings,
                            size_t count)
{
    struct clock_graph *graph = import->clocks;
    if (!clock_graph_add(graph, readings, count))
        return false;
    int64_t stated_ts = NULL_CELL;
    for (size_t i = 0; i < count; i++)
        if (readings[i].clock == graph->trace_clock)
            stated_ts = readings[i].value;
    for (size_t i = 0; i < count; i++) {
        int64_t ns = readings[i].value * readings[i].unit_ns, ts = ns;
        if (!convert_between(import, readings[i].clock, graph->trace_clock, &ts))
            ts = stated_ts;
        if (ts == NULL_CELL)
            continue;
        uint32_t id = (uint32_t)readings[i].clock;
        *clock_snapshot_row_add(import->db) = (struct clock_snapshot_row){
            .ts = ts,
            .clock_id = id,
            .clock_name = intern_c(import->db, trace_time_clock_name(id)),
            .clock_value = ns,
            .snapshot_id = graph->snapshot_count - 1,
            .machine_id = clock_is_sequence_scoped(id) ? import->machine_id
                                                       : clock_key_machine(readings[i].clock),
        };
    }
    return true;
}

bool trace_time_relate(struct import *import, clock_key from, clock_key to, int64_t offset_ns)
{
    const struct clock_reading readings[] = {{from, MAX(-offset_ns, 0), 1},
                                             {to, MAX(offset_ns, 0), 1}};
    return record_snapshot(import, readings, COUNT_OF(readings));
}

static void set_trace_clock(struct import *import, clock_key clock)
{
    import->clocks->trace_clock = clock;
    metadata_set_int(import, "trace_time_clock_id", (uint32_t)clock);
}

void trace_time_fix(struct import *import, clock_key clock)
{
    timeline_of(import)->is_fixed = true;
    set_trace_clock(import, clock);
}

static void claim(struct import *import, clock_key clock)
{
    struct timeline *timeline = timeline_of(import);
    const struct import *file = import->owners[SCOPE_FILE];
    file_time_of(import)->names_clock = true;
    if (timeline->is_fixed || file_time_of(import)->is_settled ||
        (timeline->chooser && timeline->chooser != file))
        return;
    timeline->chooser = file;
    set_trace_clock(import, clock);
}

void trace_time_propose(struct import *import, uint32_t clock)
{
    if (!clock_is_sequence_scoped(clock))
        claim(import, machine_clock(import, clock));
}

static clock_key own_clock(const struct import *import, uint32_t clock)
{
    return clock_graph_resolve(import->clocks, machine_clock(import, clock), HORIZON_ALL);
}

/* A guest's wall clock that was never set would put its events before time 0, and lose them. */
static bool is_set_too_early(const struct import *import, clock_key trace_wall)
{
    const struct clock *known =
        clock_graph_find(import->clocks, own_clock(import, CLOCK_KEY_REALTIME));
    int64_t ts = known ? known->last_ns : 0;
    return known && !import_owns(import, SCOPE_FILE) &&
           convert_between(import, trace_wall, import->clocks->trace_clock, &ts) && ts < 0;
}

/* Links a shared clock to trace time, if nothing does yet. False if nothing can. */
static bool link_shared(struct import *import, clock_key clock)
{
    const clock_key trace = import->clocks->trace_clock,
                    wall = machine_clock(import, CLOCK_KEY_REALTIME),
                    trace_wall = clock_key_of(CLOCK_KEY_REALTIME, clock_key_machine(trace));
    if (leads_to(import, clock, trace))
        return true;
    if (wall != trace_wall && leads_to(import, clock, wall) &&
        leads_to(import, trace_wall, trace) && !is_set_too_early(import, trace_wall)) {
        if (!leads_to(import, wall, trace_wall))
            trace_time_relate(import, wall, trace_wall, 0);
        import_count(import, STAT_tracemill_machine_placed_by_wall_clock);
        return true;
    }
    /* Two kinds of clock never read the same, but a file's times may be of any kind. */
    if ((uint32_t)clock != (uint32_t)trace && (uint32_t)clock != CLOCK_KEY_TRACE_FILE &&
        (uint32_t)trace != CLOCK_KEY_TRACE_FILE)
        return false;
    trace_time_relate(import, clock, trace, 0);
    if (wall != trace_wall)
        import_count(import, STAT_tracemill_machine_clock_unrelated);
    else if (timeline_of(import)->chooser || timeline_of(import)->is_fixed)
        file_time_of(import)->is_taken_as_it_stands = true;
    return true;
}

/* A file whose snapshots lack the native clock may still share another with the machine. */
static bool link_by_any_clock(struct import *import)
{
    static const uint32_t steadiest_first[] = {CLOCK_KEY_BOOTTIME, CLOCK_KEY_MONOTONIC,
                                               CLOCK_KEY_MONOTONIC_RAW, CLOCK_KEY_REALTIME};
    const clock_key trace = import->clocks->trace_clock;
    for (size_t i = 0; i < COUNT_OF(steadiest_first); i++) {
        const uint32_t clock = steadiest_first[i];
        if (!(machine_time_of(import)->own_clocks >> clock & 1))
            continue;
        if (leads_to(import, own_clock(import, clock), trace))
            return true;
        if (leads_to(import, machine_clock(import, clock), trace))
            return trace_time_relate(import, own_clock(import, clock), machine_clock(import, clock),
                                     0);
    }
    return false;
}

/* Files of one machine are taken to be of one boot. */
static void link_to_timeline(struct import *import, clock_key shared)
{
    const clock_key own = clock_graph_resolve(import->clocks, shared, HORIZON_ALL);
    if (!leads_to(import, own, shared))
        trace_time_relate(import, own, shared, 0);
    const bool is_linked = link_shared(import, shared);
    if (link_by_any_clock(import) || is_linked)
        return;
    import_count(import, STAT_clock_sync_unrelatable_clock_domains);
    file_time_of(import)->is_unrelatable = true;
}

static void settle(struct import *import, clock_key clock)
{
    if (machine_time_of(import)->is_settled)
        return;
    machine_time_of(import)->is_settled = file_time_of(import)->is_settled = true;
    link_to_timeline(import, clock);
}

void trace_time_settle(struct import *import, uint32_t native)
{
    settle(import, machine_clock(import, native));
}

void trace_time_pin(struct import *import)
{
    file_time_of(import)->is_pinned = true;
}

bool trace_time_obeys_pin(struct import *import)
{
    return !file_time_of(import)->is_pinned || file_time_of(import)->lanes;
}

void trace_time_choose(struct import *import, uint32_t clock)
{
    struct file_time *file = file_time_of(import);
    struct lane_clock *lanes = import->sorter->clock_of_new_lanes;
    if (file->lanes)
        return;
    const clock_key own_times =
        clock_key_of_file(machine_clock(import, CLOCK_KEY_TRACE_FILE), import->file_id);
    file->native = clock;
    file->lanes = lanes;
    lanes->key =
        file->is_pinned || clock == CLOCK_KEY_TRACE_FILE ? own_times : machine_clock(import, clock);
    claim(import, lanes->key);
    settle(import, lanes->key);
}

bool trace_time_place(struct import *import, int64_t *ts)
{
    const struct lane_clock *lanes = file_time_of(import)->lanes;
    const enum clock_fault fault = lanes ? clock_convert(&(struct clock_converter){0}, lanes->graph,
                                                         lanes->key, HORIZON_ALL, ts)
                                         : CLOCK_CONVERTED;
    if (fault)
        import_count_clock_fault(import->stats, fault);
    return !fault;
}

void trace_time_leave_to_format(struct import *import, uint32_t native)
{
    import->sorter->clock_of_new_lanes = NULL;
    file_time_of(import)->native = native;
}

/* A machine's first file takes snapshots of its shared clocks. Those of a later file could
 * contradict them, so from its first on it has clocks of its own. */
void trace_time_add_snapshot(struct import *import, const struct clock_reading *readings,
                             size_t count)
{
    struct machine_time *machine = machine_time_of(import);
    const bool is_first_apart = !import_owns(import, SCOPE_MACHINE) &&
                                clock_graph_keep_apart(import->clocks, import->machine_id);
    /* Wall clocks are what places a machine other than that of trace time, so they stay shared. */
    const bool shares_wall = clock_key_machine(import->clocks->trace_clock) != import->machine_id;
    struct clock_reading own[2 * SNAPSHOT_CLOCKS_MAX];
    size_t total = MIN(count, SNAPSHOT_CLOCKS_MAX);
    for (size_t i = 0; i < MIN(count, SNAPSHOT_CLOCKS_MAX); i++) {
        const uint32_t clock = (uint32_t)readings[i].clock;
        own[i] = readings[i];
        own[i].clock = clock_graph_resolve(import->clocks, readings[i].clock, HORIZON_ALL);
        if (own[i].clock == readings[i].clock || clock >= BUILTIN_CLOCKS)
            continue;
        machine->own_clocks |= (uint64_t)1 << clock;
        if (shares_wall && (clock == CLOCK_KEY_REALTIME || clock == CLOCK_KEY_REALTIME_COARSE))
            own[total++] = readings[i];
    }
    if (count > SNAPSHOT_CLOCKS_MAX || !record_snapshot(import, own, total))
        import_count(import, STAT_invalid_clock_snapshots);
    if (!is_first_apart || !machine->is_settled)
        return;
    const struct file_time *file = file_time_of(import);
    if (!file->lanes)
        import_count(import, STAT_clock_sync_mixed_clock_sources);
    link_to_timeline(import, machine_clock(import, file->native));
}

bool trace_time_wall_clock(struct import *import, int64_t *ns)
{
    const struct clock_graph *graph = import->clocks;
    const uint32_t machines[] = {import->machine_id, clock_key_machine(graph->trace_clock)};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        const struct clock *wall =
            clock_graph_find(graph, clock_key_of(CLOCK_KEY_REALTIME, machines[i]));
        if (wall && wall->latest_ns > 0) { /* A link that was assumed reads 0. */
            *ns = wall->latest_ns;
            return true;
        }
    }
    return false;
}

static void say(struct import *import, enum stat_name counter, int64_t value, struct buffer text)
{
    stats_set(import->stats, counter, value);
    stats_describe(import->stats, counter, text.items);
}

static const char *name_in_prose(uint32_t clock)
{
    if (clock == CLOCK_KEY_PERF)
        return "perf's own clock ('perf record -k mono' uses MONOTONIC)";
    return trace_time_clock_name(clock) ? trace_time_clock_name(clock) : "a clock of its own";
}

/* Its own wall clock and the machine's should agree on the time of its last snapshot. */
static void check_boot(struct import *import)
{
    const clock_key trace = import->clocks->trace_clock,
                    wall = machine_clock(import, CLOCK_KEY_REALTIME);
    const struct clock *own = clock_graph_find(import->clocks, wall);
    int64_t ns = own ? own->last_ns : 0;
    if (!own || own->key == wall || !convert_between(import, own->key, trace, &ns) ||
        !convert_between(import, trace, wall, &ns))
        return;
    const double seconds = fabs((double)ns - (double)own->last_ns) / NS_PER_SECOND;
    if (seconds < SAME_BOOT_SECONDS)
        return;
    struct buffer text = {0};
    buffer_printf(
        &text,
        "It was placed by its time since boot, but its wall clock is then %s off, so it is "
        "likely of another boot or device. A manifest can give it a machine of its own.",
        format_seconds(seconds).text);
    say(import, STAT_tracemill_clock_not_shared, 1, text);
}

static bool has_times(const struct import *import)
{
    return !time_span_is_empty(import->covered);
}

static void judge_file(struct import *import, uint32_t trace_clock, size_t timed_files)
{
    const struct file_time *file = file_time_of(import);
    const int64_t *counts = import->stats->single;
    const int64_t dropped = counts[STAT_clock_sync_failure_unknown_source_clock] +
                            counts[STAT_clock_sync_failure_unknown_target_clock] +
                            counts[STAT_clock_sync_failure_no_path];
    const bool is_chosen = timeline_of(import)->chooser || timeline_of(import)->is_fixed;
    const bool is_of_unknown_clock =
        !file->names_clock && (!file->native || (is_chosen && file->native != trace_clock));
    if (file->lanes && file->lanes->key != file->lanes->graph->trace_clock &&
        counts[STAT_trace_sorter_negative_timestamp_dropped])
        stats_describe(import->stats, STAT_trace_sorter_negative_timestamp_dropped,
                       "Events fall before time 0 of the timeline, which for most clocks is the "
                       "boot, and were left out. Convert the file alone to have them.");
    if (file->is_unrelatable && dropped) {
        struct buffer text = {0};
        buffer_printf(&text,
                      "It shares no clock with the files before it, so its events were left out: "
                      "no snapshot links %s to the timeline, which is %s. A manifest can.",
                      name_in_prose(file->native), name_in_prose(trace_clock));
        say(import, STAT_tracemill_file_not_placed, dropped, text);
    } else if (has_times(import) && timed_files > 1 &&
               (file->is_taken_as_it_stands || is_of_unknown_clock)) {
        import_count(import, STAT_tracemill_clock_not_shared);
    } else {
        check_boot(import);
    }
}

void trace_time_finish(struct imports *imports)
{
    const uint32_t trace_clock = (uint32_t)(*VEC_LAST(&imports->all))->clocks->trace_clock;
    size_t timed_files = 0;
    VEC_FOR_EACH (import, &imports->all)
        timed_files += import_owns(*import, SCOPE_FILE) && has_times(*import);
    VEC_FOR_EACH (import, &imports->all)
        if (import_owns(*import, SCOPE_FILE) && imports->file_count > 1)
            judge_file(*import, trace_clock, timed_files);
}
