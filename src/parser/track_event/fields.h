/* The fields of a small message by number, for code that asks about them in an order of its own. */
#pragma once

#include "base/vec.h"
#include "wire/cursor.h"

enum { FIELD_SET_SIZE = 64 };

#define FIELD_BIT(number) (UINT64_C(1) << (number))

/* Holds the last field of each number below FIELD_SET_SIZE. */
struct field_set {
    uint64_t present;
    bool has_higher; /* Whether the message has fields that the set does not hold. */
    uint64_t values[FIELD_SET_SIZE];
    const char *starts[FIELD_SET_SIZE]; /* Of a length-delimited field, whose value is its size. */
};

static inline void fields_clear(struct field_set *set)
{
    set->present = 0;
    set->has_higher = false;
}

static ALWAYS_INLINE void fields_put(struct field_set *set, const struct field *field)
{
    if (field->number >= FIELD_SET_SIZE) {
        set->has_higher = true;
        return;
    }
    set->present |= FIELD_BIT(field->number);
    set->values[field->number] = field->value | field->bytes.size;
    set->starts[field->number] = field->bytes.data;
}

/* False if the message is malformed. The set then has the fields before the fault. */
static inline bool fields_read(struct field_set *set, struct bytes message)
{
    struct cursor cursor = cursor_over(message);
    fields_clear(set);
    for (struct field field; cursor_next(&cursor, &field);)
        fields_put(set, &field);
    return !cursor.malformed;
}

static inline bool fields_have(const struct field_set *set, uint32_t number)
{
    return set->present & FIELD_BIT(number);
}

/* 0 for a field that is missing or is no number. */
static inline uint64_t fields_number(const struct field_set *set, uint32_t number)
{
    return fields_have(set, number) && !set->starts[number] ? set->values[number] : 0;
}

/* Absent for a field that is missing or is a number. */
static inline struct bytes fields_bytes(const struct field_set *set, uint32_t number)
{
    if (!fields_have(set, number) || !set->starts[number])
        return NO_BYTES;
    return (struct bytes){set->starts[number], set->values[number]};
}

typedef VEC(uint64_t) number_list;

/* Adds one field of a repeated number, which may be a packed run of that wire type. */
static inline void numbers_add(number_list *list, const struct field *field, enum wire_type type)
{
    if (LIKELY(field->type != WIRE_BYTES)) {
        VEC_PUSH(list, field->value);
        return;
    }
    struct cursor run = cursor_over(field->bytes);
    for (struct field item = {.type = type}; cursor_payload(&run, &item);)
        VEC_PUSH(list, item.value);
}

/* Replaces the list with the values of a repeated varint field. */
static inline void numbers_read(number_list *list, struct bytes message, uint32_t number)
{
    list->count = 0;
    PROTO_FOR_EACH (field, message)
        if (field.number == number)
            numbers_add(list, &field, WIRE_VARINT);
}

/* Stops at the limits of the type, which a trace's numbers may exceed. */
static inline int64_t microseconds_to_ns(uint64_t value)
{
    int64_t ns;
    if (__builtin_mul_overflow((int64_t)value, 1000, &ns))
        return (int64_t)value < 0 ? INT64_MIN : INT64_MAX;
    return ns;
}

/* Adds an item to a comma-separated list. */
static inline void join_with_comma(struct buffer *list, struct bytes item)
{
    if (list->count)
        buffer_append(list, BYTES(","));
    buffer_append(list, item);
}
