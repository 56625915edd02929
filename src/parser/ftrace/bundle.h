/* The way of ftrace bundles through an import. bundles.c files them under their CPU; in a worker,
 * plain.c and compact.c make records of their events; in the merge, the same two apply those. */
#pragma once

#include "parser/kernel/kinds.h"
#include "parser/proto/packet.h"
#include "parser/trace_time.h"

struct bundle {
    struct bytes events;  /* The stretch of its fields from the first event to the last. */
    struct bytes compact; /* Its CompactSched, or absent. */
    const struct sequence_state *sequence;
    clock_key clock;
    uint32_t ordinal, horizon, epoch;
};

enum ftrace_lane { LANE_SWITCHES, LANE_WAKINGS, LANE_PLAIN, FTRACE_LANES };

/* The context of a CPU's lanes. */
struct ftrace_cpu {
    struct import *import;
    uint32_t number;
    uint32_t lanes[FTRACE_LANES];
    /* Events from before tracing started are dropped. Until every CPU's buffer has begun, events
     * get only their `ftrace_event` row: a slice could end on a CPU that does not show it. */
    int64_t started_ts, complete_ts;
    const struct ftrace_kinds *kinds;
    VEC(struct bundle) bundles;
};

/* Each event's place depends on the one before, so a walk over them would wait for every line. */
static ALWAYS_INLINE void prefetch_ahead(const uint8_t *at)
{
    PREFETCH_BEYOND(at, 2 * KIB);
}

/* Workers hash this many events, then look their values up, so that the cache misses overlap. */
enum { BATCH_EVENTS = 32 };

struct hashed_event {
    struct ftrace_kind *kind;
    struct bytes message;
    uint64_t hash;
    int64_t ts;
    uint32_t pid;
};

/* A worker's place in a CPU's bundles. */
struct bundle_reader {
    struct decoder *decoder;
    const struct ftrace_cpu *cpu;
    const struct bundle *bundle;
    struct clock_converter converter;
    struct buffer joined;    /* What came in pieces. */
    const char *joined_from; /* The event, while its payload is in `joined`. */
    VEC(uint32_t) names;     /* The refs of a CompactSched's table of thread names. */
    uint64_t last_task_hash; /* Of the last compact switch. */
    size_t batch_count;
    struct hashed_event batch[BATCH_EVENTS];
};

/* Turns *ts, a reading of the clock, into trace time. If it cannot, it counts why. */
static inline bool reader_convert_time(struct bundle_reader *reader, clock_key clock, int64_t *ts)
{
    enum clock_fault fault = clock_convert(&reader->converter, reader->decoder->import->clocks,
                                           clock, reader->bundle->horizon, ts);
    if (UNLIKELY(fault))
        import_count_clock_fault(reader->decoder->stats, fault);
    return !fault;
}

/* Counts what a cursor could not read, if anything. */
static inline void count_unread(const struct import *import, struct stats *stats,
                                struct cursor cursor)
{
    if (LIKELY(!cursor.malformed))
        return;
    stats_raise(stats, STAT_tracemill_ftrace_malformed);
    import_count_corrupt(import, stats,
                         (struct bytes){(const char *)cursor.at, (size_t)(cursor.end - cursor.at)});
}

/* Counts the event if so. */
static inline bool precedes_tracing(const struct ftrace_cpu *cpu, int64_t ts)
{
    if (LIKELY(ts >= cpu->started_ts))
        return false;
    import_count(cpu->import, STAT_ftrace_packet_before_tracing_start);
    return true;
}

void plain_events_read(struct bundle_reader *reader);
void compact_sched_read(struct bundle_reader *reader);

void plain_event_foresee(void *context, const struct event_record *record,
                         const struct event_store_view *store);
void plain_event_apply(void *context, const struct event_record *record,
                       const struct event_store_view *store);
void compact_switch_apply(void *context, const struct event_record *record,
                          const struct event_store_view *store);
void compact_waking_apply(void *context, const struct event_record *record,
                          const struct event_store_view *store);

/* Scan handlers. */
void ftrace_scan_bundle(struct import *import, const struct packet *packet);
void ftrace_scan_service_event(struct import *import, const struct packet *packet);
void ftrace_scan_stats(struct import *import, const struct packet *packet);

/* The recorder left the kernel's buffers as it found them, so early events are wanted. */
void ftrace_keep_early_events(struct import *import);
