/* Files ftrace bundles under their CPU, and divides them into tasks. */
#include "parser/ftrace/bundle.h"

#include "generated/wire/ftrace.h"
#include "generated/wire/packet.h"
#include "model/machine.h"
#include "model/metadata.h"
#include "parser/proto/packet_time.h"
#include "wire/fields.h"
#include "wire/rewrite.h"

#define TASK_BYTES (2 * MIB)

/* The kernel's own trace clocks have no number in the format. They get one of the sequence's. */
enum { KERNEL_TRACE_CLOCK = 64, NO_CLOCK = 0 };

struct ftrace_scan {
    VEC(struct ftrace_cpu *) cpus;
    uint32_t cpus_with_lane[FTRACE_LANES];
    int64_t started_ts, complete_ts;
    int64_t snapshot_ts; /* Of the last snapshot that a bundle held, on the ftrace clock. */
    bool has_complete_ts, keeps_early_events;
};

IMPORT_STATE(scan_of, struct ftrace_scan)

/* A bundle's fields by number, the last of each. */
struct bundle_fields {
    struct field last[FtraceEventBundle_generic_event_descriptors + 1];
    struct bytes events;
};

struct bundle_range {
    const struct ftrace_cpu *cpu;
    size_t first, end;
};

static void decode_range(struct decoder *decoder, const void *argument)
{
    const struct bundle_range *range = argument;
    struct bundle_reader reader = {.decoder = decoder, .cpu = range->cpu};
    for (size_t i = range->first; i < range->end; i++) {
        reader.bundle = &range->cpu->bundles.items[i];
        decoder->store->latest_ts = 0;
        compact_sched_read(&reader);
        plain_events_read(&reader);
        packet_note_latest(decoder->import, reader.bundle->epoch, decoder->store->latest_ts);
    }
    VEC_FREE(&reader.joined);
    VEC_FREE(&reader.names);
}

static void add_cpu_tasks(struct import *import, const struct ftrace_cpu *cpu)
{
    for (size_t first = 0, end = 0; first < cpu->bundles.count; first = end) {
        size_t bytes = 0;
        for (; end < cpu->bundles.count && bytes < TASK_BYTES; end++)
            bytes += cpu->bundles.items[end].events.size + cpu->bundles.items[end].compact.size;
        struct bundle_range *range = pool_alloc(sizeof *range);
        *range = (struct bundle_range){cpu, first, end};
        import_add_task(
            import, (struct task){decode_range, range, bytes, cpu->bundles.items[first].ordinal});
    }
}

static void add_tasks(struct import *import)
{
    const struct ftrace_scan *scan = scan_of(import);
    if (scan->has_complete_ts)
        metadata_set_int(import, "ftrace_latest_data_start_ns", scan->complete_ts);
    for (size_t i = 0; i < scan->cpus.count; i++) {
        struct ftrace_cpu *cpu = scan->cpus.items[i];
        cpu->started_ts = scan->keeps_early_events ? 0 : scan->started_ts;
        cpu->complete_ts = MAX(cpu->started_ts, scan->complete_ts);
        add_cpu_tasks(import, cpu);
    }
}

static struct ftrace_cpu *cpu_numbered(struct import *import, uint32_t number)
{
    struct ftrace_scan *scan = scan_of(import);
    while (scan->cpus.count <= number) {
        struct ftrace_cpu *cpu = pool_alloc(sizeof *cpu);
        cpu->import = import;
        cpu->number = (uint32_t)scan->cpus.count;
        cpu->kinds = kinds_of(import);
        VEC_PUSH(&scan->cpus, cpu);
        import_on(import, HOOK_SCANNED, add_tasks);
    }
    return scan->cpus.items[number];
}

static bool has_events_for(const struct bundle *bundle, enum ftrace_lane lane)
{
    if (lane == LANE_PLAIN)
        return bundle->events.size > 0;
    uint32_t times = lane == LANE_SWITCHES ? FtraceEventBundle_CompactSched_switch_timestamp
                                           : FtraceEventBundle_CompactSched_waking_timestamp;
    struct repeated steps = repeated_in(bundle->compact, times);
    uint64_t step = 0;
    return repeated_next_number(&steps, &step);
}

/* The order of lanes settles ties. It is Perfetto's: when a CPU first needs a lane of some sort,
 * all CPUs up to it get theirs. */
static void add_lanes(struct import *import, uint32_t number, const struct bundle *bundle)
{
    static const struct lane_spec specs[FTRACE_LANES] = {
        [LANE_SWITCHES] = {.apply = compact_switch_apply, .refs_are_values = true},
        [LANE_WAKINGS] = {.apply = compact_waking_apply, .refs_are_values = true},
        [LANE_PLAIN] = {.apply = plain_event_apply,
                        .refs_are_values = true,
                        .foresee = plain_event_foresee},
    };
    struct ftrace_scan *scan = scan_of(import);
    for (enum ftrace_lane lane = 0; lane < FTRACE_LANES; lane++) {
        if (scan->cpus_with_lane[lane] > number || !has_events_for(bundle, lane))
            continue;
        while (scan->cpus_with_lane[lane] <= number) {
            struct ftrace_cpu *cpu = scan->cpus.items[scan->cpus_with_lane[lane]++];
            struct lane_spec spec = specs[lane];
            spec.context = cpu;
            cpu->lanes[lane] = sorter_add_lane(import->sorter, spec);
        }
    }
}

static COLD struct bytes joined_compact_sched(struct bytes bundle)
{
    struct buffer joined = {0};
    proto_join(bundle, FtraceEventBundle_compact_sched, &joined);
    return buffer_bytes(&joined);
}

/* What precedes a malformed field is kept. */
static void read_fields(struct import *import, struct bytes message, struct bundle_fields *fields)
{
    struct cursor cursor = cursor_over(message);
    const uint8_t *start = cursor.at, *events = NULL, *events_end = NULL;
    size_t compact_pieces = 0;
    const struct bytes known = packet_known_events(import);
    for (struct field field; cursor_next(&cursor, &field); start = cursor.at) {
        if (LIKELY(field.number == FtraceEventBundle_event)) {
            events = events ? events : start;
            if ((const char *)start == known.data && known.size <= (size_t)(cursor.end - start))
                cursor.at = start + known.size;
            events_end = cursor.at;
            prefetch_ahead(cursor.at);
        } else if (field.number == FtraceEventBundle_generic_event_descriptors) {
            kinds_describe(import, field.bytes);
        } else if (field.number < COUNT_OF(fields->last)) {
            fields->last[field.number] = field;
            compact_pieces += field.number == FtraceEventBundle_compact_sched;
        }
    }
    if (UNLIKELY(compact_pieces > 1))
        fields->last[FtraceEventBundle_compact_sched].bytes = joined_compact_sched(message);
    fields->events = (struct bytes){(const char *)events, (size_t)(events_end - events)};
    count_unread(import, import->stats, cursor);
}

static uint32_t clock_of_bundle(const struct bundle_fields *fields)
{
    switch (fields->last[FtraceEventBundle_ftrace_clock].value) {
    case FtraceClock_FTRACE_CLOCK_UNSPECIFIED:
        return CLOCK_KEY_BOOTTIME;
    case FtraceClock_FTRACE_CLOCK_MONO_RAW:
        return CLOCK_KEY_MONOTONIC_RAW;
    case FtraceClock_FTRACE_CLOCK_GLOBAL:
    case FtraceClock_FTRACE_CLOCK_LOCAL:
        return KERNEL_TRACE_CLOCK;
    default:
        return NO_CLOCK;
    }
}

/* A bundle on another clock than BOOTTIME reads both. Neighbours repeat the same readings. */
static void add_snapshot(struct import *import, const struct bundle_fields *fields, clock_key clock)
{
    const struct field *own = &fields->last[FtraceEventBundle_ftrace_timestamp];
    const struct field *boot = &fields->last[FtraceEventBundle_boot_timestamp];
    struct ftrace_scan *scan = scan_of(import);
    const clock_key boottime = machine_clock(import, CLOCK_KEY_BOOTTIME);
    if (clock == boottime || !own->number || !boot->number ||
        (int64_t)own->value == scan->snapshot_ts)
        return;
    scan->snapshot_ts = (int64_t)own->value;
    const struct clock_reading readings[] = {
        {.clock = clock, .value = (int64_t)own->value, .unit_ns = 1},
        {.clock = boottime, .value = (int64_t)boot->value, .unit_ns = 1},
    };
    trace_time_add_snapshot(import, readings, COUNT_OF(readings));
}

/* A CPU's first bundle says from when on that CPU's events are complete. */
static void note_buffer_start(struct import *import, const struct packet *packet,
                              const struct bundle_fields *fields, uint32_t clock)
{
    struct field start = fields->last[FtraceEventBundle_previous_bundle_end_timestamp];
    if (!start.number)
        start = fields->last[FtraceEventBundle_last_read_event_timestamp];
    int64_t ts = (int64_t)start.value;
    if (!start.number || !packet_convert_time(import, packet, clock, &ts))
        return;
    struct ftrace_scan *scan = scan_of(import);
    scan->complete_ts = scan->has_complete_ts ? MAX(scan->complete_ts, ts) : ts;
    scan->has_complete_ts = true;
}

void ftrace_scan_bundle(struct import *import, const struct packet *packet)
{
    struct bundle_fields fields = {0};
    read_fields(import, packet->payload, &fields);
    uint64_t number = fields.last[FtraceEventBundle_cpu].value;
    uint32_t clock = clock_of_bundle(&fields);
    if (!fields.last[FtraceEventBundle_cpu].number) {
        import_count(import, STAT_ftrace_bundle_tokenizer_errors);
        return;
    }
    if (number >= CPU_COUNT_MAX || clock == NO_CLOCK) {
        import_count(import, clock == NO_CLOCK ? STAT_tracemill_ftrace_unknown_clock
                                               : STAT_tracemill_ftrace_cpu_out_of_range);
        return;
    }
    if (fields.last[FtraceEventBundle_lost_events].value)
        *stats_at(import->stats, STAT_ftrace_cpu_has_data_loss, (int64_t)number) = 1;
    clock_key key = sequence_clock_key(packet->state->sequence, clock);
    add_snapshot(import, &fields, key);
    struct ftrace_cpu *cpu = cpu_numbered(import, (uint32_t)number);
    if (cpu->bundles.count == 0)
        note_buffer_start(import, packet, &fields, clock);
    if (fields.events.size || fields.last[FtraceEventBundle_compact_sched].bytes.size)
        packet_time_settle(import);
    const struct bundle bundle = {
        .events = fields.events,
        .compact = fields.last[FtraceEventBundle_compact_sched].bytes,
        .sequence = packet->state,
        .clock = key,
        .ordinal = packet->ordinal,
        .horizon = import->clocks->snapshot_count,
        .epoch = packet->epoch,
    };
    add_lanes(import, cpu->number, &bundle);
    VEC_PUSH(&cpu->bundles, bundle);
}

void ftrace_scan_service_event(struct import *import, const struct packet *packet)
{
    if (proto_find(packet->payload, TracingServiceEvent_tracing_started).value)
        scan_of(import)->started_ts = packet->has_ts ? packet->ts : 0;
}

void ftrace_keep_early_events(struct import *import)
{
    scan_of(import)->keeps_early_events = true;
}
