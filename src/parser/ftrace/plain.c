/* Events in the plain encoding, one FtraceEvent each. A record's tag is the event's pid, and its
 * ref a struct ftrace_payload, so a payload that repeats is decoded only once. */
#include "base/hash.h"
#include "generated/wire/ftrace.h"
#include "generated/wire/packet.h"
#include "model/threads.h"
#include "parser/ftrace/bundle.h"
#include "parser/kernel/payload.h"
#include "parser/kernel/rows.h"
#include "wire/rewrite.h"
#include "wire/varint.h"

struct event_head {
    int64_t ts;
    uint32_t pid;
    bool has_pid;
};

static void count(const struct bundle_reader *reader, enum stat_name name)
{
    stats_raise(reader->decoder->stats, name);
}

static uint64_t position_of(const struct bundle_reader *reader, struct bytes message)
{
    const struct bundle *bundle = reader->bundle;
    const char *place = reader->joined_from ? reader->joined_from : message.data;
    return (uint64_t)bundle->ordinal << 32 | (uint32_t)(place - bundle->events.data);
}

static struct bytes symbol_of(const struct bundle_reader *reader, uint64_t iid)
{
    const struct bytes entry =
        sequence_interned(reader->bundle->sequence, InternedData_kernel_symbols, iid);
    return proto_find(entry, InternedString_str).bytes;
}

static NOINLINE uint32_t add_payload(struct bundle_reader *reader, struct ftrace_kind *kind,
                                     struct bytes message, uint64_t hash)
{
    struct payload_context context = {0};
    if (kind->symbol_field)
        context.symbol = symbol_of(reader, proto_find(message, kind->symbol_field).value);
    else if (kind->handler.needs_position)
        context.position = position_of(reader, message);
    return payload_pack(reader->decoder->store, kind, message, hash, context);
}

static void emit_batch(struct bundle_reader *reader)
{
    struct event_store *store = reader->decoder->store;
    uint32_t lane = reader->cpu->lanes[LANE_PLAIN];
    const struct hashed_event *end = reader->batch + reader->batch_count;
    for (const struct hashed_event *event = reader->batch; event < end; event++) {
        uint32_t ref = payload_find(store, event->hash);
        if (UNLIKELY(!ref))
            ref = add_payload(reader, event->kind, event->message, event->hash);
        event_store_emit(store, lane, event->ts, event->pid, ref);
    }
    reader->batch_count = 0;
}

static ALWAYS_INLINE void emit(struct bundle_reader *reader, struct ftrace_kind *kind,
                               struct bytes message, int64_t ts, uint32_t pid)
{
    uint64_t context = 0;
    if (UNLIKELY(kind->is_special)) {
        if (!kind->has_row && !kind->handler.apply)
            message.size = 0; /* The event itself stays, as it decides the order of ties. */
        else if (kind->symbol_field)
            context = key_mix(reader->bundle->sequence->generation->serial, 0);
        else if (kind->handler.needs_position)
            context = key_mix(position_of(reader, message), 0);
    }
    const uint64_t hash = hash_bytes(message, 0) + kind->salt + context;
    map_foresee(&reader->decoder->store->known_payloads, hash);
    reader->batch[reader->batch_count++] = (struct hashed_event){kind, message, hash, ts, pid};
    if (UNLIKELY(reader->batch_count == BATCH_EVENTS))
        emit_batch(reader);
}

/* The row stays at the event's time, and the handler gets a record at the payload's. */
static void emit_retimed(struct bundle_reader *reader, struct ftrace_kind *kind,
                         struct bytes message, const struct event_head *head)
{
    struct field time = proto_find(message, kind->handler.time_field);
    int64_t ts = (int64_t)time.value;
    if (!time.number) {
        count(reader, STAT_ftrace_bundle_tokenizer_errors);
        return;
    }
    if (kind->handler.time_clock && !reader_convert_time(reader, kind->handler.time_clock, &ts))
        return;
    emit(reader, kind, message, head->ts, head->pid);
    if (head->ts >= reader->cpu->complete_ts)
        emit(reader, kind->retimed, message, ts, head->pid);
    else if (head->ts < reader->cpu->started_ts)
        count(reader, STAT_ftrace_packet_before_tracing_start);
}

static void count_undescribed_fields(const struct bundle_reader *reader,
                                     const struct ftrace_kind *kind, struct bytes message)
{
    PROTO_FOR_EACH (field, message)
        if (!descriptor_field(kind->type, field.number))
            count(reader, STAT_ftrace_generic_descriptor_errors);
}

static void read_payload(struct bundle_reader *reader, const struct event_head *head,
                         const struct field *payload)
{
    struct ftrace_kind *kind = kinds_find(reader->cpu->kinds, payload->number);
    bool is_described = payload->number >= FTRACE_DESCRIBED_EVENT;
    if (!kind) {
        count(reader, is_described ? STAT_ftrace_generic_descriptor_errors
                                   : STAT_tracemill_ftrace_unknown_events);
    } else if (!head->has_pid && !kind->handler.needs_no_pid) {
        count(reader, STAT_tracemill_ftrace_missing_pid);
    } else if (kind->retimed) {
        emit_retimed(reader, kind, payload->bytes, head);
    } else {
        if (is_described)
            count_undescribed_fields(reader, kind, payload->bytes);
        emit(reader, kind, payload->bytes, head->ts, head->pid);
    }
}

/* The batch points at its payloads, so this one is a batch of its own. */
static COLD void read_payload_in_pieces(struct bundle_reader *reader, const struct event_head *head,
                                        struct bytes event, uint32_t number)
{
    emit_batch(reader);
    reader->joined.count = 0;
    proto_join(event, number, &reader->joined);
    reader->joined_from = event.data;
    read_payload(reader, head,
                 &(struct field){number, WIRE_BYTES, .bytes = buffer_bytes(&reader->joined)});
    emit_batch(reader);
    reader->joined_from = NULL;
}

/* Any event: its fields in any order, with any number of payloads. */
static NOINLINE void read_any_event(struct bundle_reader *reader, struct bytes event)
{
    struct event_head head = {0};
    bool has_ts = false;
    uint32_t first_payload = 0, first_pieces = 0;
    struct cursor cursor = cursor_over(event);
    for (struct field field; cursor_next(&cursor, &field);) {
        if (field.type == WIRE_BYTES) {
            first_payload = first_payload ? first_payload : field.number;
            first_pieces += field.number == first_payload;
        } else if (field.number == FtraceEvent_timestamp) {
            head.ts = (int64_t)field.value;
            has_ts = true;
        } else if (field.number == FtraceEvent_pid) {
            head.pid = (uint32_t)field.value;
            head.has_pid = true;
        }
    }
    count_unread(reader->decoder->import, reader->decoder->stats, cursor);
    if (!has_ts || !first_payload) {
        count(reader, has_ts ? STAT_ftrace_missing_event_id : STAT_ftrace_bundle_tokenizer_errors);
        return;
    }
    if (!reader_convert_time(reader, reader->bundle->clock, &head.ts))
        return;
    if (first_pieces > 1)
        read_payload_in_pieces(reader, &head, event, first_payload);
    PROTO_FOR_EACH (field, event)
        if (field.type == WIRE_BYTES && (first_pieces == 1 || field.number != first_payload))
            read_payload(reader, &head, &field);
}

static ALWAYS_INLINE bool take_varint_field(const uint8_t **at, uint32_t number, uint64_t *value)
{
    return *(*at)++ == (number << 3 | WIRE_VARINT) && varint_from_word(at, value);
}

/* An event as recorders write it: timestamp, pid and one ordinary payload. False for any other.
 * It may look past the event, but not past `limit`. */
static ALWAYS_INLINE bool read_usual_event(struct bundle_reader *reader, struct bytes event,
                                           const uint8_t *limit)
{
    enum { HEAD_BYTES_MAX = 2 + 4 * VARINT_WORD };
    const uint8_t *at = (const uint8_t *)event.data;
    uint64_t time = 0, pid = 0, tag = 0, size = 0;
    if (UNLIKELY(!at || limit - at < HEAD_BYTES_MAX ||
                 !take_varint_field(&at, FtraceEvent_timestamp, &time) ||
                 !take_varint_field(&at, FtraceEvent_pid, &pid) || !varint_from_word(&at, &tag)))
        return false;
    if (LIKELY(*at < 0x80))
        size = *at++;
    else if (!varint_from_word(&at, &size))
        return false;
    struct bytes message = {(const char *)at, size};
    if (UNLIKELY((size_t)(message.data - event.data) + size != event.size ||
                 tag % 8 != WIRE_BYTES || tag < 8 || tag / 8 >= reader->cpu->kinds->builtin.count))
        return false;
    struct ftrace_kind *kind = &reader->cpu->kinds->builtin.items[tag / 8];
    if (UNLIKELY(kind->retimed))
        return false;
    int64_t ts = (int64_t)time;
    if (reader_convert_time(reader, reader->bundle->clock, &ts))
        emit(reader, kind, message, ts, (uint32_t)pid);
    return true;
}

void plain_events_read(struct bundle_reader *reader)
{
    struct cursor cursor = cursor_over(reader->bundle->events);
    for (struct field field; cursor_next(&cursor, &field);) {
        prefetch_ahead(cursor.at);
        if (LIKELY(field.number == FtraceEventBundle_event) &&
            UNLIKELY(!read_usual_event(reader, field.bytes, cursor.end)))
            read_any_event(reader, field.bytes);
    }
    emit_batch(reader);
}

void plain_event_foresee(void *context, const struct event_record *record,
                         const struct event_store_view *store)
{
    (void)context;
    const struct ftrace_payload *payload = event_store_value(store, record->ref);
    PREFETCH(event_store_value(store, payload->text_ref));
}

FLATTEN void plain_event_apply(void *context, const struct event_record *record,
                               const struct event_store_view *store)
{
    const struct ftrace_cpu *cpu = context;
    struct import *import = cpu->import;
    struct ftrace_event event = {
        record->ts, cpu->number, record->tag, NO_ID, event_store_value(store, record->ref), store};
    const struct ftrace_kind *kind = event.payload->kind;
    bool row_only = false;
    /* A twin was measured against these times by the worker, which knew the event's own. */
    if (UNLIKELY(event.ts < cpu->complete_ts) && kind->retimed != kind) {
        if (precedes_tracing(cpu, event.ts))
            return;
        row_only = true;
    }
    if (LIKELY(kind->has_row)) {
        event.row_utid = thread_get(import, event.pid);
        ftrace_row_of_event(import, &event);
    }
    if (kind->handler.apply && LIKELY(!row_only))
        kind->handler.apply(import, &event);
}
