/* The parts of an HPROF dump's objects, read in place. */
#pragma once

#include "parser/hprof/hprof.h"

/* An instance or an array. */
struct hprof_item {
    enum hprof_object_tag tag;
    uint64_t class_id;    /* An array of numbers has none. */
    enum hprof_type type; /* Of the elements. An instance counts as bytes. */
    size_t count;
    const uint8_t *values;
};

/* Up to its values. */
static ALWAYS_INLINE size_t hprof_item_head_size(const struct hprof *dump, uint8_t tag)
{
    const bool has_class = tag == HPROF_INSTANCE || tag == HPROF_OBJECT_ARRAY;
    return 1 + dump->id_size + 4 + 4 + (has_class ? dump->id_size : 1);
}

static ALWAYS_INLINE struct hprof_item hprof_item_at(const struct hprof *dump, const uint8_t *start)
{
    const uint8_t *at = start + 1 + dump->id_size + 4;
    struct hprof_item item = {*start, .values = start + hprof_item_head_size(dump, *start)};
    if (item.tag == HPROF_INSTANCE) {
        item.class_id = hprof_id(dump, at);
        item.type = HPROF_BYTE;
        item.count = hprof_number(at + dump->id_size, 4);
        return item;
    }
    item.count = hprof_number(at, 4);
    item.type = item.tag == HPROF_OBJECT_ARRAY ? HPROF_OBJECT : at[4];
    item.class_id = item.tag == HPROF_OBJECT_ARRAY ? hprof_id(dump, at + 4) : 0;
    return item;
}

/* As the runtime had them, even if they are stripped. */
static inline size_t hprof_values_size(const struct hprof *dump, const struct hprof_item *item)
{
    return item->count * dump->value_sizes[item->type];
}

/* superclass | loader | four more ids | an instance's size (4) | three lists after a count (2):
 *
 *     constants        index (2) | type (1) | value
 *     static fields    name | type (1) | value
 *     fields           name | type (1) */
struct hprof_class_item {
    uint64_t superclass_id, loader_id;
    uint32_t instance_size;
    struct hprof_list {
        const uint8_t *first;
        size_t count;
    } constants, statics, fields;
};

/* What the calls that measure an item give for one that is not whole. */
#define HPROF_CUT SIZE_MAX
#define HPROF_CORRUPT 0

/* Returns its size. It reads up to the end of the file at most. */
size_t hprof_read_class(const struct hprof *dump, const uint8_t *start,
                        struct hprof_class_item *item);

/* The values of an instance are those of its class's fields, then of the superclass's, and so on.
 */
struct hprof_fields {
    const struct hprof *dump;
    const struct hprof_class *class;
    uint32_t taken;          /* Of that class's fields. */
    const uint8_t *at, *end; /* Of the values. */
    size_t gap;              /* Before each. */
    bool lacks_values;
};

/* For an instance, or a class's object. */
static ALWAYS_INLINE struct hprof_fields
hprof_fields_of(const struct hprof *dump, const struct hprof_class *class, const uint8_t *start)
{
    if (*start == HPROF_CLASS)
        return (struct hprof_fields){
            dump, class, 0, class->statics, hprof_at(dump, dump->file.size), dump->id_size + 1};
    const struct hprof_item item = hprof_item_at(dump, start);
    return (struct hprof_fields){dump, class, 0, item.values, item.values + item.count};
}

/* NULL after the last. */
static ALWAYS_INLINE const struct hprof_field *hprof_next_field(struct hprof_fields *fields,
                                                                const uint8_t **value)
{
    if (fields->taken == fields->class->field_count) {
        if (fields->class->declaring_superclass == NO_ID)
            return NULL;
        fields->class = &fields->dump->classes.items[fields->class->declaring_superclass];
        fields->taken = 0;
    }
    const struct hprof_field *field =
        &fields->dump->fields.items[fields->class->first_field + fields->taken++];
    if (UNLIKELY((size_t)(fields->end - fields->at) < fields->gap + field->size)) {
        fields->lacks_values = true;
        return NULL;
    }
    *value = fields->at + fields->gap;
    fields->at = *value + field->size;
    return field;
}
