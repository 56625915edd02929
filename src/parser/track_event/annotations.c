/* Debug annotations as args: named values, which may be dictionaries, arrays, JSON or messages. */
#include "base/hash.h"
#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "parser/json_args.h"
#include "parser/track_event/shape_builder.h"
#include "wire/rewrite.h"

/* An item of an array gets an index only if it had content. */
enum outcome { FAULTY, EMPTY, ADDED };

typedef enum outcome value_adder(struct walker *walker, struct bytes message);

struct scalar_field {
    uint32_t number;
    enum arg_type type;
};

static bool is_key_syntax(char c)
{
    return c == '.' || c == '[' || c == ']';
}

static NOINLINE void enter_new_name(struct walker *walker, struct bytes name, uint64_t alias)
{
    struct buffer *safe = &((struct shape_builder *)walker->context)->text;
    safe->count = 0;
    buffer_append(safe, name);
    for (size_t at = 0; at < name.size; at++)
        if (is_key_syntax(safe->items[at]))
            safe->items[at] = '_';
    walker_enter_with_alias(walker, buffer_bytes(safe), alias);
}

static uint32_t enter_name(struct walker *walker, struct bytes name)
{
    uint32_t outer = walker->key;
    uint64_t alias = hash_bytes(name, 0);
    if (!walker_enter_alias(walker, alias))
        enter_new_name(walker, name, alias);
    return outer;
}

static bool enter_interned_name(struct walker *walker, uint64_t iid)
{
    struct shape_builder *builder = walker->context;
    uint64_t alias = key_mix(builder->state->generation->serial, iid);
    if (walker_enter_alias(walker, alias))
        return true;
    struct bytes entry = shape_builder_interned(builder, InternedData_debug_annotation_names, iid);
    if (entry.data)
        enter_new_name(walker, interned_text(entry), alias);
    return entry.data;
}

/* Adds the first of the fields that is present. The table ends with number 0. */
static bool add_scalar(struct walker *walker, const struct field_set *fields,
                       const struct scalar_field *scalar)
{
    while (scalar->number && !fields_have(fields, scalar->number))
        scalar++;
    if (!scalar->number)
        return false;
    uint64_t value = fields_number(fields, scalar->number);
    if (scalar->type == ARG_STRING)
        walker_add_string(walker, fields_bytes(fields, scalar->number));
    else
        walker_add(walker, scalar->type, scalar->type == ARG_BOOL ? value != 0 : (int64_t)value);
    return true;
}

/* Adds a part under the key just entered, and goes back to `outer`. */
static enum outcome add_part(struct walker *walker, uint32_t outer, value_adder *add,
                             struct bytes part)
{
    enum outcome outcome = EMPTY;
    if (walker_descend(walker)) {
        outcome = add(walker, part);
        walker_ascend(walker);
    }
    walker_leave(walker, outer);
    return outcome;
}

static enum outcome add_array(struct walker *walker, struct bytes message, uint32_t item_field,
                              value_adder *add)
{
    enum outcome outcome = EMPTY;
    ((struct shape_builder *)walker->context)->has_arrays = true;
    PROTO_FOR_EACH (item, message) {
        if (item.number != item_field)
            continue;
        uint32_t outer = walker_enter_index(walker, *walker_array_length(walker));
        enum outcome added = add_part(walker, outer, add, item.bytes);
        if (added == FAULTY)
            return FAULTY;
        if (added == ADDED) {
            ++*walker_array_length(walker);
            outcome = ADDED;
        }
    }
    return outcome;
}

static bool next_numbered(struct cursor *cursor, uint32_t number, struct field *field)
{
    while (cursor_next(cursor, field))
        if (field->number == number)
            return true;
    return false;
}

static value_adder add_nested_value;

/* Its keys and its values are two lists. */
static enum outcome add_nested_dictionary(struct walker *walker, struct bytes nested)
{
    int64_t unpaired = 0;
    PROTO_FOR_EACH (field, nested)
        unpaired += (field.number == DebugAnnotation_NestedValue_dict_keys) -
                    (field.number == DebugAnnotation_NestedValue_dict_values);
    if (unpaired)
        return FAULTY;
    struct cursor keys = cursor_over(nested), values = keys;
    struct field key, value;
    while (next_numbered(&keys, DebugAnnotation_NestedValue_dict_keys, &key) &&
           next_numbered(&values, DebugAnnotation_NestedValue_dict_values, &value))
        if (add_part(walker, enter_name(walker, key.bytes), add_nested_value, value.bytes) ==
            FAULTY)
            return FAULTY;
    return ADDED;
}

/* The form that nesting had before dict_entries and array_values. */
static enum outcome add_nested_value(struct walker *walker, struct bytes nested)
{
    static const struct scalar_field scalars[] = {
        {DebugAnnotation_NestedValue_bool_value, ARG_BOOL},
        {DebugAnnotation_NestedValue_int_value, ARG_INT},
        {DebugAnnotation_NestedValue_double_value, ARG_REAL},
        {DebugAnnotation_NestedValue_string_value, ARG_STRING},
        {0},
    };
    struct field_set fields;
    fields_read(&fields, nested);
    switch (fields_number(&fields, DebugAnnotation_NestedValue_nested_type)) {
    case DebugAnnotation_NestedValue_UNSPECIFIED:
        return add_scalar(walker, &fields, scalars) ? ADDED : EMPTY;
    case DebugAnnotation_NestedValue_DICT:
        return add_nested_dictionary(walker, nested);
    case DebugAnnotation_NestedValue_ARRAY:
        return add_array(walker, nested, DebugAnnotation_NestedValue_array_values,
                         add_nested_value);
    default:
        return EMPTY;
    }
}

static enum outcome add_dictionary(struct walker *walker, struct bytes annotation)
{
    PROTO_FOR_EACH (entry, annotation)
        if (entry.number == DebugAnnotation_dict_entries &&
            !walk_message(walker, MESSAGE_DebugAnnotation, entry.bytes))
            return FAULTY;
    return ADDED;
}

static enum outcome add_interned_string(struct walker *walker, uint64_t iid)
{
    const uint32_t field = InternedData_debug_annotation_string_values;
    uint32_t text = shape_builder_interned_text(walker->context, field, iid);
    if (!text && !shape_builder_interned(walker->context, field, iid).data)
        return FAULTY;
    walker_add(walker, ARG_STRING, text ? text : args_text(walker->args, BYTES("")));
    return ADDED;
}

static enum outcome add_message(struct walker *walker, const struct field_set *fields)
{
    struct bytes name = fields_bytes(fields, DebugAnnotation_proto_type_name);
    if (!name.data && fields_have(fields, DebugAnnotation_proto_type_name_iid))
        name = interned_text(
            shape_builder_interned(walker->context, InternedData_debug_annotation_value_type_names,
                                   fields_number(fields, DebugAnnotation_proto_type_name_iid)));
    uint32_t type = name.size ? descriptor_pool_find(walker->descriptors, name) : NO_TYPE;
    if (type == NO_TYPE)
        return FAULTY;
    struct bytes value = fields_bytes(fields, DebugAnnotation_proto_value);
    /* To the event it is only bytes, so it was not rewritten with the rest. */
    struct buffer usual = {0};
    if (UNLIKELY(((struct shape_builder *)walker->context)->is_rewritten)) {
        proto_rewrite(walker->descriptors, type, value, &usual);
        value = buffer_bytes(&usual);
    }
    bool is_whole = walk_message(walker, type, value);
    VEC_FREE(&usual);
    return is_whole ? ADDED : FAULTY;
}

static value_adder add_item;

static enum outcome add_value(struct walker *walker, struct bytes annotation,
                              const struct field_set *fields)
{
    static const struct scalar_field scalars[] = {
        {DebugAnnotation_bool_value, ARG_BOOL},
        {DebugAnnotation_uint_value, ARG_UINT},
        {DebugAnnotation_int_value, ARG_INT},
        {DebugAnnotation_double_value, ARG_REAL},
        {DebugAnnotation_string_value, ARG_STRING},
        {DebugAnnotation_pointer_value, ARG_POINTER},
        {0},
    };
    if (fields_have(fields, DebugAnnotation_dict_entries))
        return add_dictionary(walker, annotation);
    if (fields_have(fields, DebugAnnotation_array_values))
        return add_array(walker, annotation, DebugAnnotation_array_values, add_item);
    if (add_scalar(walker, fields, scalars))
        return ADDED;
    if (fields_have(fields, DebugAnnotation_string_value_iid))
        return add_interned_string(walker, fields_number(fields, DebugAnnotation_string_value_iid));
    if (fields_have(fields, DebugAnnotation_legacy_json_value)) {
        if (json_args_walk(walker, fields_bytes(fields, DebugAnnotation_legacy_json_value)))
            ((struct shape_builder *)walker->context)->has_arrays = true;
        return ADDED;
    }
    if (fields_have(fields, DebugAnnotation_proto_value))
        return add_message(walker, fields);
    if (fields_have(fields, DebugAnnotation_nested_value)) {
        walker->met_repeat |= proto_repeats(annotation, DebugAnnotation_nested_value);
        return add_nested_value(walker, fields_bytes(fields, DebugAnnotation_nested_value));
    }
    return EMPTY;
}

static enum outcome add_item(struct walker *walker, struct bytes annotation)
{
    struct field_set fields;
    fields_read(&fields, annotation);
    return add_value(walker, annotation, &fields);
}

bool add_annotation(struct walker *walker, struct bytes annotation)
{
    struct field_set fields;
    fields_read(&fields, annotation);
    uint64_t iid = fields_number(&fields, DebugAnnotation_name_iid);
    struct bytes name = fields_bytes(&fields, DebugAnnotation_name);
    uint32_t outer = walker->key;
    if (iid ? !enter_interned_name(walker, iid) : !name.data)
        return false;
    if (!iid)
        enter_name(walker, name);
    enum outcome outcome = add_value(walker, annotation, &fields);
    walker_leave(walker, outer);
    return outcome != FAULTY;
}
