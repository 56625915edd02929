#include "parser/text/json/fields.h"

#include "base/hash.h"
#include "base/time_units.h"

#include <endian.h>
#include <math.h>

enum { KEY_BYTES_MAX = 8 };

#define DOUBLE_HOLDS_NS_UNTIL_US 1e12

void json_fields_clear(struct json_fields *fields)
{
    fields->event =
        (struct json_event){.dur = NULL_CELL, .thread_ts = NULL_CELL, .thread_dur = NULL_CELL};
    fields->ts = NULL_CELL;
    fields->has_any = fields->has_bad_time = false;
    fields->id_source = NO_ID_YET;
    fields->id_scope = 0;
    fields->id_text.count = 0;
}

void json_fields_begin_args(struct json_fields *fields)
{
    fields->event.flags |= HAS_ARGS;
    fields->args.count = fields->top_level_args.count = 0;
    fields->other_top_level_args = 0;
}

static void emit_held(struct json_fields *fields)
{
    struct event_store *store = fields->decoder->store;
    struct json_held_event *held = &fields->held;
    struct json_event *event = &held->event;
    if (!event->phase)
        return;
    event->args = pack_args_foreseen(store, &held->args, held->args_hash);
    size_t size = event->flags & HAS_ANY_ID ? sizeof *event : offsetof(struct json_event, async_id);
    const uint32_t ref =
        event_store_emit_body(store, held->lane, held->ts, held->rank, event, size);
    if ((event->phase == 'b' || event->phase == 'e') && !json_event_fault(event) && held->ts >= 0) {
        const struct json_async_note note = {held->ts, ref};
        event_store_emit_body(store, fields->lanes->async_notes, 0, 0, &note, sizeof note);
    }
}

void json_fields_finish(struct json_fields *fields)
{
    emit_held(fields);
    tally_submit(&fields->tally, fields->decoder->store, fields->lanes->tally);
    VEC_FREE(&fields->held.args);
    VEC_FREE(&fields->id_text);
    VEC_FREE(&fields->args);
    VEC_FREE(&fields->top_level_args);
}

enum json_field json_fields_find(struct json_fields *fields, struct bytes key)
{
    /* In the order of enum json_field. Each is compared as one number. */
    static const union {
        char text[KEY_BYTES_MAX];
        uint64_t bits;
    } keys[FIELD_IGNORED] = {
        {"pid"},     {"tid"},     {"ts"},       {"ph"}, {"cat"},   {"name"}, {"args"},
        {"dur"},     {"tts"},     {"tdur"},     {"id"}, {"id2"},   {"s"},    {"bp"},
        {"bind_id"}, {"flow_in"}, {"flow_out"}, {"sf"}, {"scope"},
    };
    fields->has_any = true;
    if (key.size > KEY_BYTES_MAX)
        return FIELD_IGNORED;
    uint64_t bits = 0;
    for (size_t i = key.size; i-- > 0;)
        bits = bits << 8 | (uint8_t)key.data[i];
    enum json_field field = 0;
    while (field < FIELD_IGNORED && keys[field].bits != htole64(bits))
        field++;
    return field;
}

int64_t json_time_of(const struct json_value *value)
{
    struct number quoted = {0};
    const struct number *us = value->type == JSON_NUMBER ? &value->number : &quoted;
    if (value->type != JSON_NUMBER &&
        (value->type != JSON_STRING || !text_to_number(value->text, &quoted)))
        return NULL_CELL;
    if (!(fabs(us->real) < 9.2e15))
        return NULL_CELL;
    int64_t whole = us->is_whole ? us->whole : (int64_t)us->real;
    int64_t ns = 0;
    if (!us->is_whole && fabs(us->real) > DOUBLE_HOLDS_NS_UNTIL_US &&
        text_to_scaled(value->text, 3, &ns))
        return ns;
    return (double)whole == us->real ? whole * NS_PER_US : llround(us->real * NS_PER_US);
}

static void set_time(struct json_fields *fields, int64_t *time, const struct json_value *value)
{
    *time = json_time_of(value);
    fields->has_bad_time |= *time == NULL_CELL;
}

/* All 64 bits count. A negative id stands for none. */
static int64_t task_number(const struct json_value *value)
{
    uint64_t wide = 0;
    if (value->number.real < 0)
        return 0;
    if (value->number.is_whole)
        return value->number.whole;
    if (text_to_unsigned(value->text, 10, &wide))
        return (int64_t)wide;
    return value->number.real < 0x1p63 ? (int64_t)value->number.real : 0;
}

static void set_flag(struct json_fields *fields, enum json_flag flag, bool is_on)
{
    fields->event.flags = is_on ? fields->event.flags | flag : fields->event.flags & ~flag;
}

static void set_task(struct json_fields *fields, int64_t *id, const struct json_value *value,
                     enum json_flag has_id, enum json_flag id_is_text)
{
    if (value->type != JSON_NUMBER && value->type != JSON_STRING)
        return;
    struct json_value quoted = {JSON_NUMBER, value->text};
    if (value->type == JSON_STRING && value->text.size && is_digit(value->text.data[0]) &&
        text_to_number(value->text, &quoted.number) && quoted.number.is_whole)
        value = &quoted;
    bool is_text = value->type == JSON_STRING;
    *id = is_text ? pack_text(fields->decoder->store, value->text) : task_number(value);
    set_flag(fields, has_id, true);
    set_flag(fields, id_is_text, is_text);
}

static bool read_number_id(const struct json_value *value, uint64_t *id)
{
    *id = (uint64_t)value->number.whole;
    return value->type == JSON_NUMBER &&
           (value->number.is_whole || text_to_unsigned(value->text, 10, id));
}

static bool read_flow_id(const struct json_value *value, uint64_t *id)
{
    if (value->type == JSON_STRING ? !text_to_unsigned(value->text, 16, id)
                                   : !read_number_id(value, id))
        *id = text_hash(value->text);
    return value->text.size;
}

static void set_id(struct json_fields *fields, const struct json_value *value, unsigned source)
{
    if ((value->type != JSON_STRING && value->type != JSON_NUMBER) || source < fields->id_source)
        return;
    struct json_event *event = &fields->event;
    fields->id_source = source;
    if (!read_number_id(value, &event->async_id))
        event->async_id = text_hash(value->text);
    set_flag(fields, HAS_ASYNC_ID, true);
    set_flag(fields, HAS_FLOW_ID, read_flow_id(value, &event->flow_id));
    set_flag(fields, ID_IS_LOCAL, source == LOCAL_ID);
}

static struct bytes string_of(const struct json_value *value)
{
    return value->type == JSON_STRING && value->text.size ? value->text : NO_BYTES;
}

static char first_letter(const struct json_value *value)
{
    return *(string_of(value).size ? value->text.data : "");
}

static void set_rare_field(struct json_fields *fields, enum json_field field,
                           const struct json_value *value)
{
    struct json_event *event = &fields->event;
    if (field == FIELD_ID) {
        set_id(fields, value, PLAIN_ID);
        fields->id_text.count = 0;
        buffer_append(&fields->id_text, string_of(value));
    } else if (field == FIELD_LOCAL_ID || field == FIELD_GLOBAL_ID) {
        set_id(fields, value, field == FIELD_LOCAL_ID ? LOCAL_ID : GLOBAL_ID);
    } else if (field == FIELD_ID_SCOPE && string_of(value).size) {
        fields->id_scope = text_hash(value->text);
    } else if (field == FIELD_BIND_ID) {
        set_flag(fields, HAS_BIND_ID, read_flow_id(value, &event->bind_id));
    } else if (field == FIELD_FRAME) {
        event->frame_id = pack_text(fields->decoder->store, value->text);
        set_flag(fields, HAS_FRAME_ID, event->frame_id);
    } else if (field == FIELD_SCOPE && value->text.size == 1) {
        event->scope = first_letter(value);
    } else if (field == FIELD_BIND_POINT) {
        set_flag(fields, BINDS_TO_ENCLOSING, bytes_equal(string_of(value), BYTES("e")));
    } else if (field == FIELD_FLOW_IN || field == FIELD_FLOW_OUT) {
        set_flag(fields, field == FIELD_FLOW_IN ? FLOWS_IN : FLOWS_OUT,
                 value->type == JSON_BOOL && value->number.whole);
    }
}

void json_fields_set(struct json_fields *fields, enum json_field field,
                     const struct json_value *value)
{
    struct json_event *event = &fields->event;
    switch (field) {
    case FIELD_PID:
        set_task(fields, &event->pid, value, HAS_PID, PID_IS_TEXT);
        break;
    case FIELD_TID:
        set_task(fields, &event->tid, value, HAS_TID, TID_IS_TEXT);
        break;
    case FIELD_TS:
        fields->ts = json_time_of(value);
        break;
    case FIELD_PHASE:
        event->phase = first_letter(value);
        break;
    case FIELD_CATEGORY:
        event->category = pack_text(fields->decoder->store, string_of(value));
        break;
    case FIELD_NAME:
        event->name = pack_text(fields->decoder->store, string_of(value));
        break;
    case FIELD_DUR:
        set_time(fields, &event->dur, value);
        set_flag(fields, HAS_DUR, true);
        break;
    case FIELD_THREAD_TS:
        set_time(fields, &event->thread_ts, value);
        break;
    case FIELD_THREAD_DUR:
        set_time(fields, &event->thread_dur, value);
        break;
    default:
        set_rare_field(fields, field, value);
    }
}

/* Among events of one time, ends come first and then complete events, longest first, so that they
 * nest. Durations from 2^31 ns on are compared by their first 27 bits. */
static uint32_t rank_among_ties(const struct json_event *event)
{
    enum { EXACT_BITS = 31, MANTISSA_BITS = 26 };
    if (event->phase == 'E')
        return 0;
    uint64_t length = event->phase == 'X' && event->dur > 0 ? (uint64_t)event->dur : 0;
    if (length >> EXACT_BITS) {
        unsigned top_bit = 63 - (unsigned)__builtin_clzll(length);
        length = ((uint64_t)1 << EXACT_BITS) + (length >> (top_bit - MANTISSA_BITS)) +
                 ((uint64_t)(top_bit - EXACT_BITS) << MANTISSA_BITS) -
                 ((uint64_t)1 << MANTISSA_BITS);
    }
    return UINT32_MAX - (uint32_t)length;
}

static uint32_t rank_of(const struct json_event *event, const struct json_lanes *lanes)
{
    return lanes->has_complete_events && event->phase != 'P' ? rank_among_ties(event) : 0;
}

static void keep_top_level_args(struct json_fields *fields)
{
    fields->args.count = 0;
    VEC_FOR_EACH (place, &fields->top_level_args)
        fields->args.items[fields->args.count++] = fields->args.items[*place];
}

static enum skip_cause fault_of(const struct json_fields *fields)
{
    const struct json_event *event = &fields->event;
    if (fields->ts < 0)
        return SKIPPED_TIME;
    if (event->phase == 'C' && fields->other_top_level_args && !fields->top_level_args.count)
        return SKIPPED_VALUE;
    return json_event_fault(event);
}

void json_fields_emit(struct json_fields *fields, struct bytes text)
{
    const struct json_lanes *lanes = fields->lanes;
    struct decoder *decoder = fields->decoder;
    struct json_event *event = &fields->event;
    if (event->phase == 'M' && fields->ts == NULL_CELL)
        fields->ts = 0;
    if (!event->phase || fields->ts == NULL_CELL || fields->has_bad_time) {
        stats_add(decoder->stats, STAT_json_tokenizer_failure, fields->has_any);
        if (fields->has_any)
            tally_event(&fields->tally, event->phase ? SKIPPED_TIME : SKIPPED_VALUE, text);
        return;
    }
    tally_event(&fields->tally, fault_of(fields), text);
    if (event->phase == 'C' && event->flags & HAS_ARGS) {
        keep_top_level_args(fields);
        stats_add(decoder->stats, STAT_json_parser_failure, fields->other_top_level_args);
        if (fields->id_text.count)
            event->counter_id = pack_text(decoder->store, buffer_bytes(&fields->id_text));
    }
    if (fields->id_scope)
        event->async_id = key_mix(event->async_id, fields->id_scope);
    struct json_held_event *held = &fields->held;
    emit_held(fields);
    if (event->flags & HAS_ARGS) {
        struct arg_list emptied = held->args;
        held->args = fields->args;
        fields->args = emptied;
        held->args_hash = pack_args_foresee(decoder->store, &held->args);
    }
    held->event = *event;
    held->lane = event->phase == 'P' ? lanes->profiles : lanes->events;
    held->ts = fields->ts;
    held->rank = rank_of(event, lanes);
}
