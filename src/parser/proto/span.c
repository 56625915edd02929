#include "parser/proto/span.h"

#include "parser/proto/families.h"
#include "parser/proto/packet_time.h"
#include "tokenizer/plain_packet.h"

void span_reader_open(struct span_reader *reader, struct decoder *decoder,
                      const struct packet_span *span)
{
    if (!reader->span || reader->span->state->sequence != span->state->sequence)
        memset(reader->clocks, 0, sizeof reader->clocks);
    reader->decoder = decoder;
    reader->span = span;
    reader->rest = span->packets;
    reader->incremental_ns = span->incremental_ns;
    reader->packet = (struct packet){.ordinal = span->first_ordinal - 1,
                                     .horizon = span->horizon,
                                     .epoch = span->epoch,
                                     .state = span->state};
    decoder->store->latest_ts = 0;
}

static ALWAYS_INLINE bool convert_time(struct span_reader *reader, uint32_t id, int64_t *ts)
{
    const struct packet_span *span = reader->span;
    const struct clock_graph *graph = reader->decoder->import->clocks;
    clock_key key = sequence_clock_key(span->state->sequence, id);
    bool is_incremental = id == span->incremental_clock;
    struct span_clock *clock = &reader->clocks[!is_incremental];
    if (UNLIKELY(clock->id != id)) {
        const struct clock *known = clock_graph_find(graph, key);
        *clock = (struct span_clock){.id = id, .unit_ns = known ? known->unit_ns : 1};
    }
    *ts *= clock->unit_ns;
    if (is_incremental)
        *ts = reader->incremental_ns += *ts;
    if (LIKELY(!clock_convert(&clock->converter, graph, key, span->horizon, ts)))
        return true;
    /* The snapshot that links this clock may come later in the file. */
    enum clock_fault fault = clock_convert(&clock->converter, graph, key, HORIZON_ALL, ts);
    if (fault)
        packet_time_count_loss(reader->decoder->stats, fault);
    return !fault;
}

static ALWAYS_INLINE const struct payload *decoded_payload(const struct envelope *envelope)
{
    /* The scan saw to it that there is one. */
    const struct payload *payload = envelope->payloads;
    for (; payload + 1 < envelope->payloads + envelope->payload_count; payload++)
        if (families_of(payload->field) && families_of(payload->field)->any_decoded)
            break;
    return payload;
}

static ALWAYS_INLINE bool set_time(struct span_reader *reader, uint32_t named_clock, int64_t ts)
{
    uint32_t clock = named_clock ? named_clock : reader->span->implied_clock;
    if (clock && !convert_time(reader, clock, &ts))
        return false;
    reader->packet.ts = ts;
    return true;
}

static NOINLINE bool take_any_packet(struct span_reader *reader)
{
    struct frame frame;
    const struct envelope *envelope = &frame.envelope;
    if (frame_take(&reader->rest, &frame) != FRAME_PACKET || !envelope->payload_count)
        return false; /* The file has changed since the scan. */
    if (envelope->has_ts && !set_time(reader, envelope->clock, envelope->ts))
        return false;
    const struct payload *payload = decoded_payload(envelope);
    reader->packet.whole = frame.packet;
    reader->packet.field = payload->field;
    reader->packet.payload = payload->bytes;
    reader->packet.has_ts = envelope->has_ts;
    return true;
}

bool span_reader_next(struct span_reader *reader)
{
    struct packet *packet = &reader->packet;
    while (reader->rest.size) {
        struct plain_packet plain;
        packet->ordinal++;
        if (UNLIKELY(!plain_packet_take(&reader->rest, &plain))) {
            if (take_any_packet(reader))
                return true;
        } else if (LIKELY(set_time(reader, (uint32_t)plain.clock, (int64_t)plain.ts))) {
            packet->whole = plain.whole;
            packet->field = TracePacket_track_event;
            packet->payload = plain.event;
            packet->has_ts = true;
            return true;
        }
    }
    packet_note_latest(reader->decoder->import, packet->epoch, reader->decoder->store->latest_ts);
    return false;
}
