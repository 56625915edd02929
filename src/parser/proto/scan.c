/* The scan of a protobuf trace: one pass that gives each packet to its families. */
#include "parser/proto/scan.h"

#include "generated/wire/profiles.h"
#include "model/imports.h"
#include "model/threads.h"
#include "parser/proto/families.h"
#include "parser/proto/packet_time.h"
#include "parser/proto/patches.h"
#include "parser/proto/schedule.h"
#include "parser/proto/sequences.h"
#include "parser/proto/span.h"
#include "parser/trace_time.h"
#include "tokenizer/lookahead.h"
#include "tokenizer/packet_stream.h"
#include "wire/rewrite.h"

enum { PROGRESS_EVERY = 1 << 10 };

struct machine_scan {
    struct import *import;
    struct sequences *sequences;
    struct packet_time *time;
    uint32_t raw_id;
};

/* A packet whose clock was unknown when it was met. It is tried again at the end. */
struct deferred {
    struct bytes framed;
    const struct sequence_state *state;
    struct machine_scan machine;
};

struct scan {
    struct machine_scan machine; /* Of the packet at hand. */
    VEC(struct machine_scan) machines;
    struct map places; /* In `machines`, by raw id. */
    struct schedule *schedule;
    const struct patches *patches;
    uint32_t ordinal, gaps;
    bool has_sender, is_at_end;
    VEC(struct deferred) deferred;
};

FILE_STATE(known_events, struct bytes)

struct bytes packet_known_events(struct import *import)
{
    return *known_events(import);
}

static void count_fault(void *context, enum stream_fault fault, uint64_t offset, uint64_t size)
{
    struct scan *scan = context;
    struct stats *stats = scan->machines.items[0].import->stats;
    switch (fault) {
    case STREAM_MALFORMED_PACKET:
        stats_raise(stats, STAT_tracemill_malformed_packets);
        *stats_at(stats, STAT_tracemill_corrupt_bytes, (int64_t)offset) += (int64_t)size;
        return; /* It costs only itself. */
    case STREAM_CORRUPT:
        *stats_at(stats, STAT_tracemill_corrupt_bytes, (int64_t)offset) += (int64_t)size;
        break;
    case STREAM_CUT_OFF:
        stats_set(stats, STAT_tracemill_truncated_at, (int64_t)offset);
        break;
    case STREAM_BAD_COMPRESSED_PACKET:
        ++*stats_at(stats, STAT_tracemill_compressed_data_damaged, (int64_t)offset);
        break;
    case STREAM_PAST_LIMIT:
        stats_raise(stats, STAT_tracemill_packets_past_limit);
        break;
    }
    VEC_FOR_EACH (machine, &scan->machines)
        sequences_note_gap(machine->sequences);
    scan->gaps++;
}

static void add_machine(struct scan *scan, struct import *import)
{
    threads_reserve_idle(import);
    scan->schedule = schedule_begin(import);
    families_begin(import);
    const struct machine_scan machine = {import, sequences_of(import), packet_time_of(import)};
    machine.sequences->gaps = scan->gaps;
    if (scan->machines.count)
        machine.time->default_clock = scan->machines.items[0].time->default_clock;
    VEC_PUSH(&scan->machines, machine);
}

static NOINLINE bool turn_to_other(struct scan *scan, uint32_t raw_id)
{
    const uint64_t *place = map_find(&scan->places, raw_id);
    if (!place) {
        struct import *first = scan->machines.items[0].import;
        struct import *import = import_of_machine(first, raw_id);
        if (!import)
            return false;
        if (import != first)
            add_machine(scan, import);
        *map_add(&scan->places, raw_id) = import == first ? 0 : scan->machines.count - 1;
        place = map_find(&scan->places, raw_id);
    }
    scan->machine = scan->machines.items[*place];
    scan->machine.raw_id = raw_id;
    return true;
}

/* False if there are too many machines. */
static ALWAYS_INLINE bool turn_to(struct scan *scan, uint32_t raw_id)
{
    return LIKELY(raw_id == scan->machine.raw_id) || turn_to_other(scan, raw_id);
}

/* A trace that was cut out of a host's is of the guest alone, so the file is taken to be of the
 * machine that speaks first. */
static COLD void note_first_sender(struct scan *scan, uint32_t raw_id)
{
    scan->has_sender = true;
    if (raw_id && import_name_machine(scan->machine.import, raw_id))
        scan->machines.items[0].raw_id = scan->machine.raw_id = raw_id;
    *map_add(&scan->places, scan->machine.raw_id) = 0;
}

static ALWAYS_INLINE bool turn_to_sender(struct scan *scan, const struct envelope *envelope)
{
    if (UNLIKELY(envelope->is_marker) && !envelope->machine) { /* It says nothing of its own. */
        scan->machine = scan->machines.items[0];
        return true;
    }
    if (UNLIKELY(!scan->has_sender))
        note_first_sender(scan, envelope->machine);
    if (LIKELY(turn_to(scan, envelope->machine)))
        return true;
    import_count(scan->machine.import, STAT_tracemill_machines_past_limit);
    return false;
}

static ALWAYS_INLINE uint32_t implied_clock(const struct scan *scan,
                                            const struct sequence_state *state)
{
    return state->default_clock ? state->default_clock : scan->machine.time->default_clock;
}

/* 0 if the packet has no timestamp, or has one in trace time. */
static ALWAYS_INLINE uint32_t clock_of(const struct scan *scan, const struct envelope *envelope,
                                       const struct sequence_state *state)
{
    return !envelope->has_ts ? 0 : envelope->clock ? envelope->clock : implied_clock(scan, state);
}

static struct packet packet_of(const struct scan *scan, const struct frame *frame,
                               const struct sequence_state *state)
{
    return (struct packet){.whole = frame->packet,
                           .ordinal = scan->ordinal,
                           .ts = frame->envelope.has_ts ? frame->envelope.ts
                                                        : scan->schedule->latest_ts,
                           .has_ts = frame->envelope.has_ts,
                           .horizon = scan->machine.import->clocks->snapshot_count,
                           .epoch = (uint32_t)scan->schedule->untimed.count,
                           .state = state};
}

static void call_families(struct import *import, struct packet *packet,
                          const struct envelope *envelope, bool timeless)
{
    for (uint32_t i = 0; i < envelope->payload_count; i++) {
        const struct field_families *all = families_of(envelope->payloads[i].field);
        packet->field = envelope->payloads[i].field;
        packet->payload = envelope->payloads[i].bytes;
        for (size_t at = 0; all && all->families[at]; at++) {
            const struct packet_family *family = all->families[at];
            if (family->timeless == timeless && family->scan)
                family->scan(import, packet);
            if (family->timeless == timeless && family->apply)
                packet_schedule(import, packet, family->apply);
        }
    }
}

/* Extends the sequence's last span if a worker would read the packet rightly as part of it. */
static ALWAYS_INLINE void file_in_span(struct scan *scan, struct bytes framed,
                                       const struct sequence_state *state,
                                       uint32_t incremental_clock, int64_t incremental_ns)
{
    struct sequence *sequence = state->sequence;
    struct packet_span *last = sequence->spans.count ? VEC_LAST(&sequence->spans) : NULL;
    uint32_t epoch = (uint32_t)scan->schedule->untimed.count,
             horizon = scan->machine.import->clocks->snapshot_count;
    if (LIKELY(last && last->packets.data + last->packets.size == framed.data &&
               last->state == state && last->epoch == epoch && last->horizon == horizon)) {
        if (!last->incremental_clock) {
            last->incremental_clock = incremental_clock;
            last->incremental_ns = incremental_ns;
        }
        if (!incremental_clock || incremental_clock == last->incremental_clock) {
            last->packets.size += framed.size;
            return;
        }
    }
    VEC_PUSH(&sequence->spans,
             (struct packet_span){framed, state, scan->ordinal, horizon, epoch,
                                  implied_clock(scan, state), incremental_clock, incremental_ns});
}

static void defer_or_drop(struct scan *scan, const struct frame *frame,
                          const struct sequence_state *state, enum clock_fault fault)
{
    if (scan->is_at_end)
        packet_time_count_loss(scan->machine.import->stats, fault);
    else
        VEC_PUSH(&scan->deferred, (struct deferred){frame->framed, state, scan->machine});
}

/* Chrome once wrote these without saying that they are in monotonic time. */
static bool is_old_chrome_packet(const struct envelope *envelope, uint32_t clock)
{
    uint32_t field = envelope->payload_count ? envelope->payloads[0].field : 0;
    return (field == TracePacket_chrome_events || field == TracePacket_chrome_metadata) &&
           (!clock || clock == CLOCK_KEY_MONOTONIC);
}

/* For packets that the coordinator handles, and any whose clock is not plain to see. */
static void dispatch(struct scan *scan, const struct frame *frame,
                     const struct sequence_state *state, bool is_decoded)
{
    struct import *import = scan->machine.import;
    const struct envelope *envelope = &frame->envelope;
    uint32_t id = clock_of(scan, envelope, state);
    const struct clock *clock =
        clock_graph_find(import->clocks, sequence_clock_key(state->sequence, id));
    int64_t incremental_ns = clock ? clock->last_ns : 0;
    struct packet packet = packet_of(scan, frame, state);
    if (envelope->has_ts && is_old_chrome_packet(envelope, id)) {
        packet_convert_time(import, &packet, CLOCK_KEY_MONOTONIC, &packet.ts);
    } else if (id) {
        enum clock_fault fault = packet_time_try(import, &packet, id, &packet.ts);
        if (fault) {
            defer_or_drop(scan, frame, state, fault);
            return;
        }
    }
    packet.horizon = import->clocks->snapshot_count;
    scan->schedule->latest_ts = MAX(scan->schedule->latest_ts, packet.ts);
    if (is_decoded)
        file_in_span(scan, frame->framed, state, clock && clock->incremental ? id : 0,
                     incremental_ns);
    call_families(import, &packet, envelope, false);
}

/* NULL if it is unknown. */
static struct clock *sequence_clock(const struct scan *scan, struct sequence *sequence, uint32_t id)
{
    if (UNLIKELY(!sequence->clock || (uint32_t)sequence->clock->key != id))
        sequence->clock =
            clock_graph_find(scan->machine.import->clocks, sequence_clock_key(sequence, id));
    return sequence->clock;
}

/* `clock` may be NULL. If it is incremental, it moves on by the packets' `steps`. */
static ALWAYS_INLINE void file_for_worker(struct scan *scan, struct bytes packets,
                                          const struct sequence_state *state, struct clock *clock,
                                          int64_t steps)
{
    if (!clock || !clock->incremental) {
        file_in_span(scan, packets, state, 0, 0);
        return;
    }
    file_in_span(scan, packets, state, (uint32_t)clock->key, clock->last_ns);
    clock->last_ns += steps * clock->unit_ns;
}

/* The worker will convert its time. */
static ALWAYS_INLINE void dispatch_to_worker(struct scan *scan, const struct frame *frame,
                                             const struct sequence_state *state)
{
    const struct envelope *envelope = &frame->envelope;
    uint32_t id = clock_of(scan, envelope, state);
    struct clock *clock = NULL;
    if (id) {
        clock = sequence_clock(scan, state->sequence, id);
        if (UNLIKELY(!clock || !scan->machine.time->is_settled)) {
            dispatch(scan, frame, state, true);
            return;
        }
    }
    if (UNLIKELY(!envelope->has_ts && !scan->machine.time->is_settled) &&
        families_find_own_time(envelope->payloads[0].field, envelope->payloads[0].bytes))
        packet_time_settle(scan->machine.import);
    file_for_worker(scan, frame->framed, state, clock, envelope->ts);
}

/* What the families of all the packet's payloads want, together. */
static ALWAYS_INLINE struct field_families wants_of(struct scan *scan,
                                                    const struct envelope *envelope)
{
    struct field_families wants = {.any_timed = !envelope->payload_count};
    for (uint32_t i = 0; i < envelope->payload_count; i++) {
        const struct field_families *all = families_of(envelope->payloads[i].field);
        if (UNLIKELY(!all && !scan->is_at_end))
            ++*stats_at(scan->machine.import->stats, STAT_tracemill_packets_not_imported,
                        envelope->payloads[i].field);
        wants.any_timed |= !all || all->any_timed;
        wants.any_timeless |= all && all->any_timeless;
        wants.any_decoded |= all && all->any_decoded;
        wants.any_handler |= all && all->any_handler;
    }
    return wants;
}

static ALWAYS_INLINE bool has_state_it_needs(struct import *import, struct sequence *sequence,
                                             const struct envelope *envelope)
{
    if (!(envelope->flags & TracePacket_SEQ_NEEDS_INCREMENTAL_STATE))
        return true;
    sequence->packets_needing_state++;
    if (LIKELY(sequence->state->valid))
        return true;
    sequence->packets_skipped++;
    import_count(import, STAT_packet_skipped_seq_needs_incremental_state_invalid);
    return false;
}

static ALWAYS_INLINE void scan_packet(struct scan *scan, const struct frame *frame)
{
    const struct envelope *envelope = &frame->envelope;
    scan->ordinal++;
    if (UNLIKELY(!frame->packet.size || !turn_to_sender(scan, envelope)))
        return;
    struct sequence *sequence =
        sequences_advance(scan->machine.import, scan->machine.sequences, envelope);
    struct field_families wants = wants_of(scan, envelope);
    if (UNLIKELY(wants.any_timeless)) {
        struct packet packet = packet_of(scan, frame, sequence->state);
        call_families(scan->machine.import, &packet, envelope, true);
    }
    if (!wants.any_timed || !has_state_it_needs(scan->machine.import, sequence, envelope))
        return;
    if (wants.any_decoded && !wants.any_handler)
        dispatch_to_worker(scan, frame, sequence->state);
    else
        dispatch(scan, frame, sequence->state, wants.any_decoded);
}

/* The path of nearly every packet of a large trace. It does for all of the stretch what
 * scan_packet() would do for each, or returns false if any needs more than a place in a span. */
static bool scan_stretch(struct scan *scan, struct bytes packets, const struct stretch *stretch)
{
    if (!scan->has_sender || patches_may_be_in(scan->patches, stretch->sequence) ||
        !turn_to(scan, 0))
        return false;
    const struct envelope envelope = {.sequence = stretch->sequence, .has_sequence = true};
    struct sequence *sequence =
        sequences_advance(scan->machine.import, scan->machine.sequences, &envelope);
    const struct sequence_state *state = sequence->state;
    if (stretch->needing_state && !state->valid)
        return false;
    if (stretch->named_clock) {
        const struct clock *named = clock_graph_find(
            scan->machine.import->clocks, sequence_clock_key(sequence, stretch->named_clock));
        if (!named || named->incremental)
            return false;
    }
    uint32_t id = stretch->has_implied_clock ? implied_clock(scan, state) : 0;
    struct clock *clock = id ? sequence_clock(scan, sequence, id) : NULL;
    if ((id && !clock) || ((id || stretch->named_clock) && !scan->machine.time->is_settled))
        return false;
    scan->ordinal++;
    file_for_worker(scan, packets, state, clock, stretch->implied_ts_sum);
    scan->ordinal += stretch->count - 1;
    sequence->packets_needing_state += stretch->needing_state;
    return true;
}

/* The largest payloads have readers that take other encodings, so they need not be read twice. */
static bool payload_is_usual(const struct payload *payload)
{
    switch (payload->field) {
    case TracePacket_track_event:
    case TracePacket_ftrace_events:
    case TracePacket_heap_graph:
    case TracePacket_memory_tracker_snapshot:
    case TracePacket_process_tree:
        return true;
    case TracePacket_smaps_packet:
        return proto_outline_is_usual(MESSAGE_SmapsPacket, payload->bytes);
    default: {
        const struct field_descriptor *declared =
            descriptor_field(builtin_type(MESSAGE_TracePacket), payload->field);
        return !declared || proto_is_usual(declared->type, payload->bytes);
    }
    }
}

static bool is_usual(const struct envelope *envelope)
{
    for (uint32_t i = 0; i < envelope->payload_count; i++)
        if (!payload_is_usual(&envelope->payloads[i]))
            return false;
    return !envelope->has_pieces &&
           (!envelope->interned.size ||
            proto_outline_is_usual(MESSAGE_InternedData, envelope->interned)) &&
           (!envelope->defaults.size ||
            proto_is_usual(MESSAGE_TracePacketDefaults, envelope->defaults));
}

/* Points the frame at a lasting copy of another packet, and frees that. */
static void replace_packet(struct frame *frame, struct buffer *packet)
{
    struct buffer framed = {0};
    proto_append_field(
        &framed, &(struct field){TRACE_PACKET_FIELD, WIRE_BYTES, .bytes = buffer_bytes(packet)});
    struct bytes copy = pool_copy(buffer_bytes(&framed));
    struct frame other;
    if (frame_take(&copy, &other) == FRAME_PACKET)
        *frame = other;
    VEC_FREE(packet);
    VEC_FREE(&framed);
}

static COLD void rewrite_packet(struct import *import, struct frame *frame)
{
    struct buffer usual = {0};
    proto_rewrite(import->descriptors, MESSAGE_TracePacket, frame->packet, &usual);
    replace_packet(frame, &usual);
}

static COLD void expand_patch(struct import *import, struct frame *frame)
{
    struct buffer whole = {0};
    if (patches_apply(import, frame, &whole))
        replace_packet(frame, &whole);
}

static void scan_stream(struct scan *scan, struct packet_stream *stream)
{
    const struct scan_host *host = scan->machine.import->host;
    struct lookahead lookahead = lookahead_open(stream->trace, host->helpers);
    struct frame frame;
    uint32_t refused = 0; /* Packets of a stretch that must be scanned one by one. */
    for (size_t step = 0;; step++) {
        if (UNLIKELY(step % PROGRESS_EVERY == 0))
            host->progress(host->context,
                           (double)packet_stream_offset(stream) / (double)stream->trace.size);
        if (!refused) {
            const struct finding found = lookahead_at(&lookahead, stream->rest);
            if (found.stretch.count && scan_stretch(scan, found.packets, &found.stretch)) {
                stream->rest = bytes_after(stream->rest, found.packets.size);
                continue;
            }
            refused = found.stretch.count;
            if (found.events.size)
                *known_events(scan->machine.import) = found.events;
        }
        if (!packet_stream_next(stream, &frame))
            break;
        if (patches_may_be_in(scan->patches, frame.envelope.sequence))
            expand_patch(scan->machine.import, &frame);
        if (UNLIKELY(!is_usual(&frame.envelope)))
            rewrite_packet(scan->machine.import, &frame);
        scan_packet(scan, &frame);
        refused -= refused > 0;
    }
    lookahead_close(&lookahead);
}

static void retry_deferred(struct scan *scan)
{
    scan->is_at_end = true;
    VEC_FOR_EACH (deferred, &scan->deferred) {
        struct frame frame;
        scan->ordinal++;
        scan->machine = deferred->machine;
        if (frame_take(&deferred->framed, &frame) == FRAME_PACKET)
            dispatch(scan, &frame, deferred->state, wants_of(scan, &frame.envelope).any_decoded);
    }
}

bool proto_scan(struct import *import, struct bytes trace, struct error *error)
{
    const struct scan_host *host = import->host;
    struct scan scan = {.patches = patches_of(import)};
    trace_time_leave_to_format(import, CLOCK_KEY_BOOTTIME);
    add_machine(&scan, import);
    scan.machine = scan.machines.items[0];
    struct packet_stream stream;
    packet_stream_open(&stream, trace,
                       &(struct packet_stream_options){host->loop, host->memory,
                                                       host->expansion_left, count_fault, &scan});
    scan_stream(&scan, &stream);
    packet_stream_close(&stream);
    if (!scan.ordinal)
        return fail(error, "it looks like a trace, but not one of its packets can be read");
    retry_deferred(&scan);
    import_on(import, HOOK_SCANNED, schedule_close);
    return true;
}
