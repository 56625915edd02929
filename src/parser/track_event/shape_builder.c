#include "parser/track_event/shape_builder.h"

#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "model/packed.h"
#include "wire/rewrite.h"

#include <inttypes.h>

#define RECENT_VALUES_SIZE (sizeof(struct recent_value) << RECENT_VALUE_BITS)

void shape_builder_init(struct shape_builder *builder, const struct decoder *decoder,
                        const struct value_translations *translations)
{
    *builder = (struct shape_builder){
        .store = decoder->store,
        .recent = pool_alloc(RECENT_VALUES_SIZE),
        .translations = translations,
        .args = pack_args_new(decoder->store),
        .walker = {decoder->import->descriptors, &builder->args, &event_arg_hooks, builder},
    };
    for (uint32_t number = 1; number < FIELD_SET_SIZE; number++)
        if (!descriptor_field(builtin_type(MESSAGE_TrackEvent), number))
            builder->undescribed_fields |= FIELD_BIT(number);
}

void shape_builder_free(struct shape_builder *builder)
{
    pool_release(builder->recent, RECENT_VALUES_SIZE);
    map_free(&builder->interned.places);
    VEC_FREE(&builder->interned.entries);
    walker_free(&builder->walker);
    VEC_FREE(&builder->text);
    VEC_FREE(&builder->numbers);
    VEC_FREE(&builder->args);
    VEC_FREE(&builder->steps);
}

void shape_builder_defer(struct shape_builder *builder, enum deferred_kind kind, int64_t number,
                         struct bytes message)
{
    VEC_PUSH(&builder->steps,
             (struct deferred_step){kind, .number = number,
                                    .message = pack_text(builder->store, message)});
}

static struct bytes find_interned(struct shape_builder *builder, uint32_t field, uint64_t iid)
{
    return intern_index_find(&builder->interned, builder->state->generation, field, iid);
}

struct bytes shape_builder_interned(struct shape_builder *builder, uint32_t field, uint64_t iid)
{
    struct bytes entry = find_interned(builder, field, iid);
    shape_builder_count(builder, STAT_interned_data_tokenizer_errors, !entry.data);
    return entry;
}

struct bytes interned_text(struct bytes entry)
{
    return proto_find(entry, InternedString_str).bytes;
}

uint32_t shape_builder_interned_text(struct shape_builder *builder, uint32_t field, uint64_t iid)
{
    uint64_t hash = quick_mix(key_mix(builder->state->generation->serial, 0), field, iid);
    uint32_t ref = shape_builder_recall(builder, hash);
    if (ref)
        return ref;
    struct bytes entry = find_interned(builder, field, iid);
    return shape_builder_remember(builder, hash, pack_text(builder->store, interned_text(entry)));
}

/* Given the event's category iids in builder->numbers. */
static struct bytes spell_categories(struct shape_builder *builder, struct bytes event,
                                     const struct field_set *fields, struct event_details *details)
{
    struct buffer *joined = &builder->text;
    joined->count = 0;
    size_t count = builder->numbers.count;
    VEC_FOR_EACH (iid, &builder->numbers) {
        struct bytes entry = find_interned(builder, InternedData_event_categories, *iid);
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
        buffer_printf(joined, "unknown(%" PRIu64 ")", builder->numbers.items[0]);
    return count == 1 || joined->count ? buffer_bytes(joined) : NO_BYTES;
}

static uint32_t pack_category(struct shape_builder *builder, struct bytes event,
                              const struct field_set *fields, struct event_details *details)
{
    bool has_texts = fields_have(fields, TrackEvent_categories);
    if (!has_texts && !fields_have(fields, TrackEvent_category_iids))
        return 0;
    numbers_read(&builder->numbers, event, TrackEvent_category_iids);
    uint64_t hash = key_mix(builder->state->generation->serial, 0);
    VEC_FOR_EACH (iid, &builder->numbers)
        hash = quick_mix(hash, InternedData_event_categories, *iid);
    uint32_t ref = has_texts ? 0 : shape_builder_recall(builder, hash);
    if (ref)
        return ref;
    ref = pack_text(builder->store, spell_categories(builder, event, fields, details));
    return has_texts || details->unknown_iids ? ref : shape_builder_remember(builder, hash, ref);
}

static uint32_t pack_name(struct shape_builder *builder, const struct field_set *fields,
                          const struct field_set *legacy, struct event_details *details)
{
    uint64_t iid = fields_number(fields, TrackEvent_name_iid);
    if (!iid)
        iid = fields_number(legacy, TrackEvent_LegacyEvent_name_iid);
    if (!iid)
        return pack_text(builder->store, fields_bytes(fields, TrackEvent_name));
    uint32_t ref = shape_builder_interned_text(builder, InternedData_event_names, iid);
    if (ref)
        return ref;
    details->unknown_iids += !find_interned(builder, InternedData_event_names, iid).data;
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

static struct legacy_event read_legacy(struct event_store *store, const struct field_set *legacy)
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
        .id_scope = pack_text(store, fields_bytes(legacy, TrackEvent_LegacyEvent_id_scope)),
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
static void add_legacy_args(struct shape_builder *builder, const struct legacy_event *legacy)
{
    if (legacy->phase && strchr("benSTpF", legacy->phase))
        args_add(&builder->args, "legacy_trace_source_id", ARG_INT, (int64_t)legacy->id);
    if (legacy->phase && strchr("RSTp", legacy->phase))
        args_add_string(&builder->args, "legacy_event.phase", (struct bytes){&legacy->phase, 1});
}

/* Android's framework tells of the lives of processes in slices, which then keep no arguments. */
static bool read_process_lifecycle(struct shape_builder *builder, struct bytes event)
{
    PROTO_FOR_EACH (field, event) {
        if (field.number == TrackEvent_process_start_event)
            shape_builder_defer(builder, DEFERRED_PROCESS_START, 0, field.bytes);
        if (field.number == TrackEvent_binder_died_event)
            shape_builder_defer(builder, DEFERRED_PROCESS_DEATH, 0, field.bytes);
    }
    builder->walker.met_repeat |= builder->steps.count > 1;
    return builder->steps.count;
}

/* Like pack_args(), but most lists that get here are new, so only recent ones are looked for. */
static uint32_t pack_event_args(struct shape_builder *builder)
{
    if (!builder->args.count)
        return 0;
    uint64_t hash = pack_args_hash(builder->store, &builder->args);
    uint32_t ref = shape_builder_recall(builder, hash);
    if (!ref)
        ref = shape_builder_remember(builder, hash,
                                     pack_new_args(builder->store, &builder->args, hash));
    builder->args.count = 0;
    return ref;
}

static uint32_t pack_details(struct shape_builder *builder, const struct event_details *details)
{
    uint32_t ref = 0;
    size_t steps_size = builder->steps.count * sizeof(struct deferred_step);
    struct event_details *packed =
        event_store_add_unlisted_value(builder->store, sizeof *packed + steps_size, &ref);
    *packed = *details;
    packed->step_count = builder->steps.count;
    if (steps_size)
        memcpy(packed->steps, builder->steps.items, steps_size);
    return ref;
}

static void describe(struct shape_builder *builder, struct bytes event,
                     const struct field_set *fields, struct event_shape *shape)
{
    struct event_details details = {.state = builder->state};
    struct field_set legacy;
    fields_read(&legacy, fields_bytes(fields, TrackEvent_legacy_event));
    if (legacy.present)
        details.legacy = read_legacy(builder->store, &legacy);
    PROTO_FOR_EACH (field, details.legacy.phase == 'M' ? event : NO_BYTES)
        if (field.number == TrackEvent_debug_annotations && !details.first_annotation)
            details.first_annotation = pack_text(builder->store, field.bytes);
    shape->category = pack_category(builder, event, fields, &details);
    shape->name = pack_name(builder, fields, &legacy, &details);

    builder->steps.count = 0;
    builder->has_arrays = false;
    builder->is_slice =
        shape->type != TrackEvent_TYPE_COUNTER && shape->type != TrackEvent_TYPE_STATE;
    details.args_are_consumed = fields->has_higher && builder->is_slice &&
                                !fields_have(&legacy, TrackEvent_LegacyEvent_phase) &&
                                read_process_lifecycle(builder, event);
    if (!details.args_are_consumed) {
        add_event_args(builder, event, fields);
        add_legacy_args(builder, &details.legacy);
    }
    shape->args = pack_event_args(builder);
    if (builder->has_arrays)
        shape->flags |= SHAPE_HAS_ARRAYS;
    if (legacy.present || details.unknown_iids || builder->steps.count)
        shape->details = pack_details(builder, &details);
}

static COLD void describe_rewritten(struct shape_builder *builder, struct bytes event,
                                    struct event_shape *shape)
{
    struct buffer usual = {0};
    struct field_set fields;
    proto_rewrite(builder->walker.descriptors, MESSAGE_TrackEvent, event, &usual);
    fields_read(&fields, buffer_bytes(&usual));
    shape->flags &= (uint8_t)~SHAPE_HAS_ARRAYS;
    shape->details = 0;
    builder->is_rewritten = true;
    describe(builder, buffer_bytes(&usual), &fields, shape);
    builder->is_rewritten = false;
    VEC_FREE(&usual);
}

/* Another encoding shows only on the way. Describing changes nothing, so it is then done anew. */
void shape_builder_describe(struct shape_builder *builder, struct bytes event,
                            const struct field_set *fields, struct event_shape *shape)
{
    /* The walker sees the other messages. */
    const uint64_t unwalked = FIELD_BIT(TrackEvent_legacy_event) |
                              FIELD_BIT(TrackEvent_task_execution) |
                              FIELD_BIT(TrackEvent_log_message) | FIELD_BIT(TrackEvent_callstack);
    builder->walker.met_repeat = false;
    for (uint64_t rest = fields->present & unwalked; rest; rest &= rest - 1)
        builder->walker.met_repeat |= proto_repeats(event, (uint32_t)__builtin_ctzll(rest));
    describe(builder, event, fields, shape);
    if (UNLIKELY(builder->walker.met_repeat))
        describe_rewritten(builder, event, shape);
}
