#include "parser/track_event/decode.h"

#include "base/hash.h"
#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "parser/trace_time.h"
#include "parser/track_event/shape_builder.h"

enum repeated_field {
    LIST_NONE,
    LIST_INT_VALUES,
    LIST_INT_TRACKS,
    LIST_DOUBLE_VALUES,
    LIST_DOUBLE_TRACKS,
    LIST_FLOWS,
    LIST_OLD_FLOWS,
    LIST_ENDING_FLOWS,
    LIST_OLD_ENDING_FLOWS,
    LIST_COUNT
};

/* The running values of the older delta-encoded fields. */
struct legacy_deltas {
    const struct sequence_thread *origin;
    int64_t ts, thread_ts, instructions;
};

/* Nearly every sample is for the same counter as the one before. */
struct sampled_counter {
    struct declared_track *track; /* Or NULL. */
    uint64_t *total;              /* In counter_totals, if it is incremental. */
    double units_per_value;
};

struct event_decoder {
    const struct event_plan *plan;
    struct decoder *decoder;
    struct shape_builder builder;
    struct clock_converter monotonic;

    /* Of the sequence. */
    uint64_t state_hash;
    const struct sequence_thread *thread;
    struct field default_track;
    number_list default_int_tracks, default_double_tracks;
    struct legacy_deltas deltas;
    struct map counter_totals; /* The bits of a double, by uuid. */
    struct sampled_counter last_counter;

    /* Of the event. */
    struct field_set fields;
    number_list lists[LIST_COUNT];
    uint64_t hash; /* Of what makes its shape. */
    union event_number numbers[3 + EXTRA_COUNTERS_MAX];
    size_t number_count, counter_count;
    struct declared_track *counters[EXTRA_COUNTERS_MAX];
};

#define FLOW_FIELDS                                                        \
    (FIELD_BIT(TrackEvent_flow_ids) | FIELD_BIT(TrackEvent_flow_ids_old) | \
     FIELD_BIT(TrackEvent_terminating_flow_ids) | FIELD_BIT(TrackEvent_terminating_flow_ids_old))

#define THREAD_USAGE_FIELDS                                                                       \
    (FIELD_BIT(TrackEvent_thread_time_delta_us) | FIELD_BIT(TrackEvent_thread_time_absolute_us) | \
     FIELD_BIT(TrackEvent_thread_instruction_count_delta) |                                       \
     FIELD_BIT(TrackEvent_thread_instruction_count_absolute))

#define OWN_TIME_FIELDS \
    (FIELD_BIT(TrackEvent_timestamp_delta_us) | FIELD_BIT(TrackEvent_timestamp_absolute_us))

/* All that fill a list, except extra_counter_values. */
static const uint64_t rarer_lists = FLOW_FIELDS | FIELD_BIT(TrackEvent_extra_counter_track_uuids) |
                                    FIELD_BIT(TrackEvent_extra_double_counter_values) |
                                    FIELD_BIT(TrackEvent_extra_double_counter_track_uuids);

/* Their values go into the body, and so not into the hash. */
static const uint64_t varying_fields =
    OWN_TIME_FIELDS | THREAD_USAGE_FIELDS | FLOW_FIELDS | FIELD_BIT(TrackEvent_counter_value) |
    FIELD_BIT(TrackEvent_double_counter_value) | FIELD_BIT(TrackEvent_extra_counter_values) |
    FIELD_BIT(TrackEvent_extra_double_counter_values);

static const struct {
    uint8_t list, wire_type;
} repeated_fields[FIELD_SET_SIZE] = {
    [TrackEvent_extra_counter_values] = {LIST_INT_VALUES, WIRE_VARINT},
    [TrackEvent_extra_counter_track_uuids] = {LIST_INT_TRACKS, WIRE_VARINT},
    [TrackEvent_extra_double_counter_values] = {LIST_DOUBLE_VALUES, WIRE_FIXED64},
    [TrackEvent_extra_double_counter_track_uuids] = {LIST_DOUBLE_TRACKS, WIRE_VARINT},
    [TrackEvent_flow_ids] = {LIST_FLOWS, WIRE_FIXED64},
    [TrackEvent_flow_ids_old] = {LIST_OLD_FLOWS, WIRE_VARINT},
    [TrackEvent_terminating_flow_ids] = {LIST_ENDING_FLOWS, WIRE_FIXED64},
    [TrackEvent_terminating_flow_ids_old] = {LIST_OLD_ENDING_FLOWS, WIRE_VARINT},
};

static NOINLINE uint64_t hash_message(struct bytes message)
{
    return hash_bytes(message, 0);
}

/* Returns false, for callers that drop the event. */
static bool drop(const struct event_decoder *events, enum stat_name why)
{
    stats_raise(events->decoder->stats, why);
    return false;
}

static const number_list *newer_of(const struct event_decoder *events, enum repeated_field newer,
                                   enum repeated_field older)
{
    return &events->lists[events->lists[newer].count ? newer : older];
}

/* The numbers of items in its lists are part of a shape too. */
static uint64_t counts_of(const struct event_decoder *events)
{
    if (LIKELY(!(events->fields.present & rarer_lists)))
        return events->lists[LIST_INT_VALUES].count;
    return (uint64_t)newer_of(events, LIST_ENDING_FLOWS, LIST_OLD_ENDING_FLOWS)->count << 36 |
           (uint64_t)newer_of(events, LIST_FLOWS, LIST_OLD_FLOWS)->count << 8 |
           events->lists[LIST_DOUBLE_VALUES].count << 4 | events->lists[LIST_INT_VALUES].count;
}

static bool read_fields(struct event_decoder *events, struct bytes event)
{
    uint64_t hash = events->state_hash;
    events->lists[LIST_INT_VALUES].count = 0;
    if (events->fields.present & rarer_lists)
        for (int list = 0; list < LIST_COUNT; list++)
            events->lists[list].count = 0;
    fields_clear(&events->fields);
    struct cursor cursor = cursor_over(event);
    for (struct field field; cursor_next(&cursor, &field);) {
        fields_put(&events->fields, &field);
        if (field.number < FIELD_SET_SIZE &&
            FIELD_BIT(field.number) & (varying_fields | rarer_lists)) {
            if (repeated_fields[field.number].list)
                numbers_add(&events->lists[repeated_fields[field.number].list], &field,
                            repeated_fields[field.number].wire_type);
            if (varying_fields & FIELD_BIT(field.number))
                continue;
        }
        uint64_t content = field.type == WIRE_BYTES ? hash_message(field.bytes) : field.value;
        hash = quick_mix(hash, field.number, content);
    }
    events->hash = quick_mix(quick_mix(hash, 0, events->fields.present), 0, counts_of(events));
    shape_builder_foresee(&events->builder, events->hash);
    if (LIKELY(!cursor.malformed))
        return true;
    import_count_corrupt(events->decoder->import, events->decoder->stats, event);
    return drop(events, STAT_tracemill_malformed_packets);
}

/* Adds a step to one of the deltas, which count from the thread's last descriptor. */
static NOINLINE bool advance(struct event_decoder *events, const struct packet *packet,
                             int64_t *total, int64_t step)
{
    const struct sequence_thread *origin =
        sequence_thread_before(events->plan->threads, packet->state, packet->ordinal);
    if (!origin || !packet->state->valid || origin->generation != packet->state->generation->serial)
        return false;
    if (origin != events->deltas.origin)
        events->deltas =
            (struct legacy_deltas){origin, origin->reference_ts, origin->reference_thread_ts,
                                   origin->reference_instructions};
    if (__builtin_add_overflow(*total, step, total))
        *total = step < 0 ? INT64_MIN : INT64_MAX;
    return true;
}

static int64_t microseconds_in(const struct event_decoder *events, uint32_t field)
{
    return microseconds_to_ns(fields_number(&events->fields, field));
}

/* A time that cannot be converted is counted, and used as it is. */
static void convert_monotonic(struct event_decoder *events, const struct packet *packet,
                              int64_t *ts)
{
    const struct import *import = events->decoder->import;
    enum clock_fault fault =
        clock_convert(&events->monotonic, import->clocks,
                      machine_clock(import, CLOCK_KEY_MONOTONIC), packet->horizon, ts);
    if (fault)
        import_count_clock_fault(events->decoder->stats, fault);
}

static bool read_time(struct event_decoder *events, const struct packet *packet, int64_t *ts)
{
    bool is_monotonic = true;
    if (UNLIKELY(fields_have(&events->fields, TrackEvent_timestamp_delta_us))) {
        if (!advance(events, packet, &events->deltas.ts,
                     microseconds_in(events, TrackEvent_timestamp_delta_us)))
            return drop(events, STAT_track_event_skipped_timestamp_delta_without_valid_state);
        *ts = events->deltas.ts;
    } else if (UNLIKELY(fields_number(&events->fields, TrackEvent_timestamp_absolute_us))) {
        *ts = microseconds_in(events, TrackEvent_timestamp_absolute_us);
    } else if (packet->has_ts) {
        *ts = packet->ts;
        is_monotonic = false;
    } else {
        return drop(events, STAT_track_event_missing_timestamp);
    }
    if (*ts < 0)
        return drop(events, STAT_track_event_invalid_timestamp);
    if (is_monotonic)
        convert_monotonic(events, packet, ts);
    return true;
}

static void add_whole(struct event_decoder *events, int64_t number)
{
    events->numbers[events->number_count++].whole = number;
}

static NOINLINE bool read_thread_usage(struct event_decoder *events, const struct packet *packet)
{
    const struct field_set *fields = &events->fields;
    struct legacy_deltas *deltas = &events->deltas;
    if (fields_have(fields, TrackEvent_thread_time_delta_us)) {
        if (!advance(events, packet, &deltas->thread_ts,
                     microseconds_in(events, TrackEvent_thread_time_delta_us)))
            return drop(events, STAT_track_event_skipped_thread_time_delta_without_valid_state);
        add_whole(events, deltas->thread_ts);
    } else if (fields_have(fields, TrackEvent_thread_time_absolute_us)) {
        add_whole(events, microseconds_in(events, TrackEvent_thread_time_absolute_us));
    }
    if (fields_have(fields, TrackEvent_thread_instruction_count_delta)) {
        if (!advance(events, packet, &deltas->instructions,
                     (int64_t)fields_number(fields, TrackEvent_thread_instruction_count_delta)))
            return drop(events,
                        STAT_track_event_skipped_thread_instruction_delta_without_valid_state);
        add_whole(events, deltas->instructions);
    } else if (fields_have(fields, TrackEvent_thread_instruction_count_absolute)) {
        add_whole(events,
                  (int64_t)fields_number(fields, TrackEvent_thread_instruction_count_absolute));
    }
    return true;
}

static NOINLINE bool choose_counter(struct event_decoder *events, const struct packet *packet,
                                    uint64_t uuid)
{
    struct declared_track *counter = declared_track_find(events->plan->tracks, uuid);
    if (!counter || counter->identity.content != TRACK_OF_COUNTERS ||
        counter->ordinal > packet->ordinal)
        return false;
    events->last_counter = (struct sampled_counter){
        counter, counter->identity.is_incremental ? map_slot(&events->counter_totals, uuid) : NULL,
        1 / counter->multiplier};
    return true;
}

/* Adds the sample in its counter's unit. NULL if no such counter was declared before the packet. */
static struct declared_track *add_sample(struct event_decoder *events, const struct packet *packet,
                                         uint64_t uuid, double value)
{
    const struct sampled_counter *last = &events->last_counter;
    if (UNLIKELY(!last->track || last->track->uuid != uuid) &&
        !choose_counter(events, packet, uuid))
        return NULL;
    struct declared_track *counter = last->track;
    value *= counter->multiplier;
    if (last->total) {
        value += (union event_number){.whole = (int64_t)*last->total}.real;
        *last->total = (uint64_t)real_bits(value);
    }
    events->numbers[events->number_count++].real = value;
    return counter;
}

static double sample_value(uint64_t number, bool is_double)
{
    const union event_number bits = {.whole = (int64_t)number};
    return is_double ? bits.real : (double)bits.whole;
}

static bool has_track(const struct event_decoder *events)
{
    return fields_have(&events->fields, TrackEvent_track_uuid) || events->default_track.number;
}

static uint64_t track_uuid(const struct event_decoder *events)
{
    return fields_have(&events->fields, TrackEvent_track_uuid)
               ? fields_number(&events->fields, TrackEvent_track_uuid)
               : events->default_track.value;
}

static NOINLINE bool read_counter(struct event_decoder *events, const struct packet *packet)
{
    bool is_double = !fields_have(&events->fields, TrackEvent_counter_value);
    uint32_t field = is_double ? TrackEvent_double_counter_value : TrackEvent_counter_value;
    if (!has_track(events))
        return drop(events, STAT_track_event_counter_missing_track_uuid);
    if (!fields_have(&events->fields, field))
        return drop(events, STAT_track_event_counter_missing_value);
    double value = sample_value(fields_number(&events->fields, field), is_double);
    return add_sample(events, packet, track_uuid(events), value) ||
           drop(events, STAT_track_event_counter_invalid_track_uuid);
}

static ALWAYS_INLINE bool read_extra_counters(struct event_decoder *events,
                                              const struct packet *packet, bool are_doubles)
{
    const number_list *values = &events->lists[are_doubles ? LIST_DOUBLE_VALUES : LIST_INT_VALUES];
    const number_list *uuids = &events->lists[are_doubles ? LIST_DOUBLE_TRACKS : LIST_INT_TRACKS];
    if (!uuids->count)
        uuids = are_doubles ? &events->default_double_tracks : &events->default_int_tracks;
    for (size_t i = 0; i < values->count; i++) {
        if (!uuids->count)
            return drop(events, STAT_track_event_extra_counter_missing_track_uuids);
        if (i == uuids->count || !uuids->items[i])
            return drop(events, STAT_track_event_extra_counter_track_uuid_mismatch);
        if (events->counter_count == EXTRA_COUNTERS_MAX)
            return drop(events, STAT_track_event_extra_counter_exceeds_max);
        struct declared_track *counter = add_sample(events, packet, uuids->items[i],
                                                    sample_value(values->items[i], are_doubles));
        if (!counter)
            return drop(events, STAT_track_event_extra_counter_invalid_track);
        events->counters[events->counter_count++] = counter;
    }
    return true;
}

static bool read_numbers(struct event_decoder *events, const struct packet *packet)
{
    uint64_t type = fields_number(&events->fields, TrackEvent_type);
    events->number_count = events->counter_count = 0;
    if ((UNLIKELY(events->fields.present & THREAD_USAGE_FIELDS) &&
         !read_thread_usage(events, packet)) ||
        (type == TrackEvent_TYPE_COUNTER && !read_counter(events, packet)))
        return false;
    if (type == TrackEvent_TYPE_STATE && !has_track(events))
        return drop(events, STAT_track_event_state_missing_track_uuid);
    return read_extra_counters(events, packet, false) &&
           (LIKELY(!events->lists[LIST_DOUBLE_VALUES].count) ||
            read_extra_counters(events, packet, true));
}

static uint8_t flags_of(const struct field_set *fields)
{
    uint8_t flags = 0;
    if (fields_have(fields, TrackEvent_thread_time_delta_us) ||
        fields_have(fields, TrackEvent_thread_time_absolute_us))
        flags |= SHAPE_HAS_THREAD_TIME;
    if (fields_have(fields, TrackEvent_thread_instruction_count_delta) ||
        fields_have(fields, TrackEvent_thread_instruction_count_absolute))
        flags |= SHAPE_HAS_INSTRUCTIONS;
    if (!fields_have(fields, TrackEvent_track_uuid) || !fields_have(fields, TrackEvent_type))
        flags |= SHAPE_NAMES_NO_TRACK;
    return flags;
}

static NOINLINE uint32_t add_shape(struct event_decoder *events, const struct packet *packet,
                                   size_t flow_count, size_t ending_flow_count)
{
    struct event_shape shape = {
        .track_uuid = track_uuid(events),
        .thread = events->thread,
        .flow_count = (uint32_t)flow_count,
        .ending_flow_count = (uint32_t)ending_flow_count,
        .type = (uint8_t)MIN(fields_number(&events->fields, TrackEvent_type), UINT8_MAX),
        .flags = flags_of(&events->fields),
        .counter_count = (uint8_t)events->counter_count,
    };
    if (packet->state->sequence->has_first_packet)
        shape.flags |= SHAPE_SEQUENCE_IS_WHOLE;
    shape_builder_describe(&events->builder, packet->payload, &events->fields, &shape);
    uint32_t ref = 0;
    struct event_shape *stored = event_store_add_unlisted_value(
        events->decoder->store, sizeof shape + shape.counter_count * sizeof *shape.counters, &ref);
    *stored = shape;
    for (size_t i = 0; i < shape.counter_count; i++)
        stored->counters[i] = events->counters[i];
    return ref;
}

/* Takes the last extra counter value out of the numbers, if nothing is lost by that. */
static uint32_t shorten_last_sample(struct event_decoder *events)
{
    if (!events->counter_count)
        return NO_SHORT_SAMPLE;
    double value = events->numbers[events->number_count - 1].real;
    double multiplier = events->last_counter.track->multiplier;
    double units = value * events->last_counter.units_per_value + 0.5;
    if (!(units >= 0 && units < NO_SHORT_SAMPLE && (uint32_t)units * multiplier == value))
        return NO_SHORT_SAMPLE;
    events->number_count--;
    return (uint32_t)units;
}

static void emit(struct event_decoder *events, const struct packet *packet, int64_t ts)
{
    struct event_store *store = events->decoder->store;
    const number_list *flows = newer_of(events, LIST_FLOWS, LIST_OLD_FLOWS);
    const number_list *ending = newer_of(events, LIST_ENDING_FLOWS, LIST_OLD_ENDING_FLOWS);
    const uint64_t hash = events->hash;
    uint32_t shape = shape_builder_recall(&events->builder, hash);
    if (!shape)
        shape = shape_builder_remember(&events->builder, hash,
                                       add_shape(events, packet, flows->count, ending->count));

    uint32_t short_sample = shorten_last_sample(events);
    uint32_t ref = 0;
    size_t count = events->number_count + flows->count + ending->count;
    struct event_body *body =
        event_store_add_body(store, sizeof *body + count * sizeof *body->numbers, &ref);
    *body = (struct event_body){shape, short_sample};
    union event_number *number = body->numbers;
    for (size_t i = 0; i < flows->count; i++)
        number++->whole = (int64_t)flows->items[i];
    for (size_t i = 0; i < ending->count; i++)
        number++->whole = (int64_t)ending->items[i];
    for (size_t i = 0; i < events->number_count; i++)
        *number++ = events->numbers[i];
    event_store_emit(store, events->plan->lane, ts, packet->ordinal, ref);
}

static NOINLINE void enter_state(struct event_decoder *events, const struct sequence_state *state)
{
    const struct sequence_state *last = events->builder.state;
    if (!last || last->generation != state->generation || last->losses != state->losses)
        map_free(&events->counter_totals);
    events->last_counter.track = NULL;
    /* Sequences overlap in time, and the merge sorts runs more cheaply than a worker would. */
    if (last && last->sequence != state->sequence)
        event_store_end_run(events->decoder->store, events->plan->lane);
    events->builder.state = state;
    events->state_hash = key_mix((uintptr_t)state, 0);
    events->thread = sequence_thread_of(events->plan->threads, state);
    struct bytes defaults =
        proto_find(state->defaults, TracePacketDefaults_track_event_defaults).bytes;
    events->default_track = proto_find(defaults, TrackEventDefaults_track_uuid);
    numbers_read(&events->default_int_tracks, defaults,
                 TrackEventDefaults_extra_counter_track_uuids);
    numbers_read(&events->default_double_tracks, defaults,
                 TrackEventDefaults_extra_double_counter_track_uuids);
}

static FLATTEN void decode_span(struct event_decoder *events, struct span_reader *reader,
                                const struct packet_span *span)
{
    if (span->state != events->builder.state)
        enter_state(events, span->state);
    const struct packet *packet = &reader->packet;
    for (span_reader_open(reader, events->decoder, span); span_reader_next(reader);) {
        int64_t ts = 0;
        if (packet->field != TracePacket_track_event)
            continue;
        if (UNLIKELY(!span->state->sequence->id) && !packet_names_sequence(packet))
            drop(events, STAT_track_event_missing_sequence_id);
        else if (read_fields(events, packet->payload) && read_time(events, packet, &ts) &&
                 read_numbers(events, packet))
            emit(events, packet, ts);
    }
}

void decode_events(struct decoder *decoder, const void *argument)
{
    const struct event_task *task = argument;
    struct event_decoder events = {.plan = task->plan, .decoder = decoder};
    struct span_reader reader = {0};
    shape_builder_init(&events.builder, decoder, task->plan->translations);
    VEC_FOR_EACH (range, &task->ranges)
        for (const struct packet_span *span = range->first; span < range->end; span++)
            decode_span(&events, &reader, span);
    shape_builder_free(&events.builder);
    VEC_FREE(&events.default_int_tracks);
    VEC_FREE(&events.default_double_tracks);
    map_free(&events.counter_totals);
    for (int list = 0; list < LIST_COUNT; list++)
        VEC_FREE(&events.lists[list]);
}
