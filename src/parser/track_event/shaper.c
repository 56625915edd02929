#include "parser/track_event/shaper.h"

#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "model/packed.h"
#include "wire/rewrite.h"

#include <inttypes.h>

#define RECENT_VALUES_SIZE (sizeof(struct recent_value) << RECENT_VALUE_BITS)

void shaper_init(struct shaper *shaper, const struct decoder *decoder,
                 const struct value_translations *translations)
{
    *shaper = (struct shaper){
        .shard = decoder->shard,
        .recent = pool_alloc(RECENT_VALUES_SIZE),
        .translations = translations,
        .args = pack_args_new(decoder->shard),
        .walker = {decoder->import->descriptors, &shaper->args, &event_arg_hooks, shaper},
    };
    for (uint32_t number = 1; number < FIELD_SET_SIZE; number++)
        if (!descriptor_field(builtin_type(MESSAGE_TrackEvent), number))
            shaper->undescribed_fields |= FIELD_BIT(number);
}

void shaper_free(struct shaper *shaper)
{
    pool_release(shaper->recent, RECENT_VALUES_SIZE);
    map_free(&shaper->interned.places);
    VEC_FREE(&shaper->interned.entries);
    walker_free(&shaper->walker);
    VEC_FREE(&shaper->text);
    VEC_FREE(&shaper->numbers);
    VEC_FREE(&shaper->args);
    VEC_FREE(&shaper->errands);
}

void shaper_add_errand(struct shaper *shaper, enum errand_kind kind, int64_t number,
                       struct bytes message)
{
    VEC_PUSH(&shaper->errands,
             (struct errand){kind, .number = number, .message = pack_text(shaper->shard, message)});
}

static struct bytes find_interned(struct shaper *shaper, uint32_t field, uint64_t iid)
{
    return intern_index_find(&shaper->interned, shaper->state->generation, field, iid);
}

struct bytes shaper_interned(struct shaper *shaper, uint32_t field, uint64_t iid)
{
    struct bytes entry = find_interned(shaper, field, iid);
    shaper_count(shaper, STAT_interned_data_tokenizer_errors, !entry.data);
    return entry;
}

struct bytes interned_text(struct bytes entry)
{
    return proto_find(entry, InternedString_str).bytes;
}

uint32_t shaper_interned_text(struct shaper *shaper, uint32_t field, uint64_t iid)
{
    uint64_t hash = quick_mix(key_mix(shaper->state->generation->serial, 0), field, iid);
    uint32_t ref = shaper_recall(shaper, hash);
    if (ref)
        return ref;
    struct bytes entry = find_interned(shaper, field, iid);
    return shaper_remember(shaper, hash, pack_text(shaper->shard, interned_text(entry)));
}

/* Given the event's category iids in shaper->numbers. */
static struct bytes spell_categories(struct shaper *shaper, struct bytes event,
                                     const struct field_set *fields, struct event_details *details)
{
    struct buffer *joined = &shaper->text;
    joined->count = 0;
    size_t count = shaper->numbers.count;
    VEC_FOR_EACH (iid, &shaper->numbers) {
        struct bytes entry = find_interned(shaper, InternedData_event_categories, *iid);
        if (entry.data)
            join_with_comma(joined, interned_text(entry));
        else
            details->unknown_iids++;
    }
    PROTO_FOR_EACH (field, fields_have(fields, TrackEvent_categories) ? event : NO_BYTES) {
        if (field.number == TrackEvent_categories) {
            join_with_comma(joined, field.bytes);
            count++;
        }
    }
    if (count == 1 && details->unknown_iids)
        buffer_printf(joined, "unknown(%" PRIu64 ")", shaper->numbers.items[0]);
    return count == 1 || joined->count ? buffer_bytes(joined) : NO_BYTES;
}

static uint32_t pack_category(struct shaper *shaper, struct bytes event,
                              const struct field_set *fields, struct event_details *details)
{
    bool has_texts = fields_have(fields, TrackEvent_categories);
    if (!has_texts && !fields_have(fields, TrackEvent_category_iids))
        return 0;
    numbers_read(&shaper->numbers, event, TrackEvent_category_iids);
    uint64_t hash = key_mix(shaper->state->generation->serial, 0);
    VEC_FOR_EACH (iid, &shaper->numbers)
        hash = quick_mix(hash, InternedData_event_categories, *iid);
    uint32_t ref = has_texts ? 0 : shaper_recall(shaper, hash);
    if (ref)
        return ref;
    ref = pack_text(shaper->shard, spell_categories(shaper, event, fields, details));
    return has_texts || details->unknown_iids ? ref : shaper_remember(shaper, hash, ref);
}

static uint32_t pack_name(struct shaper *shaper, const struct field_set *fields,
                          const struct field_set *legacy, struct event_details *details)
{
    uint64_t iid = fields_number(fields, TrackEvent_name_iid);
    if (!iid)
        iid = fields_number(legacy, TrackEvent_LegacyEvent_name_iid);
    if (!iid)
        return pack_text(shaper->shard, fields_bytes(fields, TrackEvent_name));
    uint32_t ref = shaper_interned_text(shaper, InternedData_event_names, iid);
    if (ref)
        return ref;
    details->unknown_iids += !find_interned(shaper, InternedData_event_names, iid).data;
    return 0;
}

/* The field that holds its id, or 0. */
static uint32_t id_field(const struct field_set *legacy)
{
    static const uint32_t numbers[] = {TrackEvent_LegacyEvent_unscoped_id,
                                       TrackEvent_LegacyEvent_global_id,
                                       TrackEvent_LegacyEvent_local_id};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (fields_have(legacy, numbers[i]))
            return numbers[i];
    return 0;
}

static uint8_t small_enum(uint64_t value)
{
    return (uint8_t)MIN(value, UINT8_MAX);
}

static struct legacy_event read_legacy(struct shard *shard, const struct field_set *legacy)
{
    return (struct legacy_event){
        .present = legacy->present,
        .dur = microseconds_to_ns(fields_number(legacy, TrackEvent_LegacyEvent_duration_us)),
        .thread_dur =
            microseconds_to_ns(fields_number(legacy, TrackEvent_LegacyEvent_thread_duration_us)),
        .instruction_delta =
            (int64_t)fields_number(legacy, TrackEvent_LegacyEvent_thread_instruction_delta),
        .id = fields_number(legacy, id_field(legacy)),
        .bind_id = fields_number(legacy, TrackEvent_LegacyEvent_bind_id),
        .id_scope = pack_text(shard, fields_bytes(legacy, TrackEvent_LegacyEvent_id_scope)),
        .pid = (uint32_t)fields_number(legacy, TrackEvent_LegacyEvent_pid_override),
        .tid = (uint32_t)fields_number(legacy, TrackEvent_LegacyEvent_tid_override),
        .phase = (char)fields_number(legacy, TrackEvent_LegacyEvent_phase),
        .flow_direction = small_enum(fields_number(legacy, TrackEvent_LegacyEvent_flow_direction)),
        .instant_scope =
            small_enum(fields_number(legacy, TrackEvent_LegacyEvent_instant_event_scope)),
        .binds_to_enclosing = fields_number(legacy, TrackEvent_LegacyEvent_bind_to_enclosing),
    };
}

/* What the slice alone would no longer tell. */
static void add_legacy_args(struct shaper *shaper, const struct legacy_event *legacy)
{
    if (legacy->phase && strchr("benSTpF", legacy->phase))
        args_add(&shaper->args, "legacy_trace_source_id", ARG_INT, (int64_t)legacy->id);
    if (legacy->phase && strchr("RSTp", legacy->phase))
        args_add_string(&shaper->args, "legacy_event.phase", (struct bytes){&legacy->phase, 1});
}

/* Android's framework tells of the lives of processes in slices, which then keep no arguments. */
static bool read_process_lifecycle(struct shaper *shaper, struct bytes event)
{
    PROTO_FOR_EACH (field, event) {
        if (field.number == TrackEvent_process_start_event)
            shaper_add_errand(shaper, ERRAND_PROCESS_START, 0, field.bytes);
        if (field.number == TrackEvent_binder_died_event)
            shaper_add_errand(shaper, ERRAND_PROCESS_DEATH, 0, field.bytes);
    }
    shaper->walker.met_repeat |= shaper->errands.count > 1;
    return shaper->errands.count;
}

/* Like pack_args(), but most lists that get here are new, so only recent ones are looked for. */
static uint32_t pack_event_args(struct shaper *shaper)
{
    if (!shaper->args.count)
        return 0;
    uint64_t hash = pack_args_hash(shaper->shard, &shaper->args);
    uint32_t ref = shaper_recall(shaper, hash);
    if (!ref)
        ref = shaper_remember(shaper, hash, pack_new_args(shaper->shard, &shaper->args, hash));
    shaper->args.count = 0;
    return ref;
}

static uint32_t pack_details(struct shaper *shaper, const struct event_details *details)
{
    uint32_t ref = 0;
    size_t errands_size = shaper->errands.count * sizeof(struct errand);
    struct event_details *packed =
        shard_add_unlisted_value(shaper->shard, sizeof *packed + errands_size, &ref);
    *packed = *details;
    packed->errand_count = shaper->errands.count;
    if (errands_size)
        memcpy(packed->errands, shaper->errands.items, errands_size);
    return ref;
}

static void describe(struct shaper *shaper, struct bytes event, const struct field_set *fields,
                     struct event_shape *shape)
{
    struct event_details details = {.state = shaper->state};
    struct field_set legacy;
    fields_read(&legacy, fields_bytes(fields, TrackEvent_legacy_event));
    if (legacy.present)
        details.legacy = read_legacy(shaper->shard, &legacy);
    PROTO_FOR_EACH (field, details.legacy.phase == 'M' ? event : NO_BYTES)
        if (field.number == TrackEvent_debug_annotations && !details.first_annotation)
            details.first_annotation = pack_text(shaper->shard, field.bytes);
    shape->category = pack_category(shaper, event, fields, &details);
    shape->name = pack_name(shaper, fields, &legacy, &details);

    shaper->errands.count = 0;
    shaper->has_arrays = false;
    shaper->is_slice =
        shape->type != TrackEvent_TYPE_COUNTER && shape->type != TrackEvent_TYPE_STATE;
    details.args_are_consumed = fields->has_higher && shaper->is_slice &&
                                !fields_have(&legacy, TrackEvent_LegacyEvent_phase) &&
                                read_process_lifecycle(shaper, event);
    if (!details.args_are_consumed) {
        add_event_args(shaper, event, fields);
        add_legacy_args(shaper, &details.legacy);
    }
    shape->args = pack_event_args(shaper);
    if (shaper->has_arrays)
        shape->flags |= SHAPE_HAS_ARRAYS;
    if (legacy.present || details.unknown_iids || shaper->errands.count)
        shape->details = pack_details(shaper, &details);
}

static COLD void describe_rewritten(struct shaper *shaper, struct bytes event,
                                    struct event_shape *shape)
{
    struct buffer usual = {0};
    struct field_set fields;
    proto_rewrite(shaper->walker.descriptors, MESSAGE_TrackEvent, event, &usual);
    fields_read(&fields, buffer_bytes(&usual));
    shape->flags &= (uint8_t)~SHAPE_HAS_ARRAYS;
    shape->details = 0;
    shaper->is_rewritten = true;
    describe(shaper, buffer_bytes(&usual), &fields, shape);
    shaper->is_rewritten = false;
    VEC_FREE(&usual);
}

/* Another encoding shows only on the way. Describing changes nothing, so it is then done anew. */
void shaper_describe(struct shaper *shaper, struct bytes event, const struct field_set *fields,
                     struct event_shape *shape)
{
    /* The walker sees the other messages. */
    const uint64_t unwalked = FIELD_BIT(TrackEvent_legacy_event) |
                              FIELD_BIT(TrackEvent_task_execution) |
                              FIELD_BIT(TrackEvent_log_message) | FIELD_BIT(TrackEvent_callstack);
    shaper->walker.met_repeat = false;
    for (uint64_t rest = fields->present & unwalked; rest; rest &= rest - 1)
        shaper->walker.met_repeat |= proto_repeats(event, (uint32_t)__builtin_ctzll(rest));
    describe(shaper, event, fields, shape);
    if (UNLIKELY(shaper->walker.met_repeat))
        describe_rewritten(shaper, event, shape);
}
