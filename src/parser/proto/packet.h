/* TracePackets, as the families that import them see them.
 *
 * The scan deals with the envelope: compression, machines, sequence state, clocks, and packets that
 * must be skipped. It then gives each payload field to the families registered for it. A folder
 * lists its families in one table, which parser/perfetto/format.c names. */
#pragma once

#include "base/alloc.h"
#include "model/import.h"
#include "parser/proto/sequence.h"

struct packet {
    struct bytes whole;
    struct bytes payload; /* The content of `field`. */
    uint32_t field;
    uint32_t ordinal; /* Its place in the file. */
    /* In trace time. A packet with no timestamp is applied at the latest time that precedes it in
     * the file; the scan and the workers do not know that yet, and see only an estimate. */
    int64_t ts;
    bool has_ts;
    uint32_t horizon; /* For clock_convert(). */
    uint32_t epoch;   /* For packet_note_latest(). */
    const struct sequence_state *state;
    uint64_t extra; /* Free for the caller of packet_schedule(). */
};

typedef void packet_handler(struct import *import, const struct packet *packet);

/* Bytes of the trace stay mapped to the end of the conversion, so handlers may keep them. */
struct packet_family {
    uint32_t field;        /* 0 ends a table. */
    packet_handler *scan;  /* Optional: called in file order. */
    packet_handler *apply; /* Optional: called in time order. */
    bool decoded;          /* Also file it under its sequence, for a worker: see span.h. */
    bool timeless; /* Scan it whatever its timestamp and sequence state, and leave ts raw. */
    /* Optional: called before a machine's first packet, whether or not any is the family's. */
    import_callback *begin;
    /* Optional, if `decoded`: whether a worker will convert a time that is in the payload. */
    bool (*has_own_time)(struct bytes payload);
};

/* From a scan handler: has `apply` called with a copy of the packet at packet->ts, or, without
 * has_ts, at the latest time before it. Equal times keep their order. */
void packet_schedule(struct import *import, const struct packet *packet, packet_handler *apply);

/* Schedules one of the events that a packet holds. */
static inline void packet_schedule_part(struct import *import, const struct packet *packet,
                                        int64_t ts, struct bytes payload, uint64_t extra,
                                        packet_handler *apply)
{
    struct packet part = *packet;
    part.ts = ts;
    part.has_ts = true;
    part.payload = payload;
    part.extra = extra;
    packet_schedule(import, &part, apply);
}

/* sequence_interned() that counts a message which is missing. */
static inline struct bytes interned_or_counted(struct import *import,
                                               const struct sequence_state *state, uint32_t field,
                                               uint64_t iid)
{
    struct bytes message = sequence_interned(state, field, iid);
    if (!message.data)
        import_count(import, STAT_interned_data_tokenizer_errors);
    return message;
}

/* From a scan or apply handler: turns *ts, a reading of one of the format's clocks on the packet's
 * sequence, into trace time. If it cannot, it counts why and returns false. */
bool packet_convert_time(struct import *import, const struct packet *packet, uint32_t clock,
                         int64_t *ts);

/* From a scan handler: bytes of the packet that are known to be well-formed `event` fields of an
 * ftrace bundle (tokenizer/lookahead.h). They may be absent, or of an earlier packet. */
struct bytes packet_known_events(struct import *import);

/* From a worker: events up to `ts` were found in a packet of that epoch. Call it after each bundle
 * or span (store->latest_ts has the figure); it is what places packets that have no timestamp. */
void packet_note_latest(const struct import *import, uint32_t epoch, int64_t ts);

/* Counts the packet as malformed, for a family whose message does not unpack. */
static inline void packet_count_malformed(struct import *import)
{
    import_count(import, STAT_tracemill_malformed_packets);
}

/* PACKET_UNPACK(import, packet->payload, process_tree) calls process_tree__unpack(), and counts a
 * failure. Release the message with PACKET_FREE. */
#define PACKET_UNPACK(import, run, prefix) \
    packet_unpacked(import,                \
                    prefix##__unpack(&proto_allocator, (run).size, (const uint8_t *)(run).data))
#define PACKET_FREE(message) \
    protobuf_c_message_free_unpacked((ProtobufCMessage *)(message), &proto_allocator)

static inline void *packet_unpacked(struct import *import, void *message)
{
    if (!message)
        packet_count_malformed(import);
    return message;
}
