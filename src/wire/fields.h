/* Reads a message's fields by number and in place, for callers that don't want them in order. */
#pragma once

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

/* For callers that take what there is of a malformed message. */
static inline struct field_set fields_of(struct bytes message)
{
    struct field_set set;
    fields_read(&set, message);
    return set;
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

/* All zero for a field that is missing. The type of any number is given as WIRE_VARINT. */
static inline struct field fields_get(const struct field_set *set, uint32_t number)
{
    if (!fields_have(set, number))
        return (struct field){0};
    return (struct field){number, set->starts[number] ? WIRE_BYTES : WIRE_VARINT,
                          fields_number(set, number), fields_bytes(set, number)};
}

/* The values of one repeated field, in order. */
struct repeated {
    struct cursor fields, packed;
    uint32_t number;
    bool malformed; /* A packed run ended inside a number. */
};

static inline struct repeated repeated_in(struct bytes message, uint32_t number)
{
    return (struct repeated){.fields = cursor_over(message), .number = number};
}

static inline bool repeated_next_message(struct repeated *values, struct bytes *message)
{
    for (struct field field; cursor_next(&values->fields, &field);) {
        if (field.number == values->number && field.type == WIRE_BYTES) {
            *message = field.bytes;
            return true;
        }
    }
    return false;
}

/* Varints, whether packed or not. */
static inline bool repeated_next_number(struct repeated *values, uint64_t *value)
{
    while (!cursor_varint(&values->packed, value)) {
        values->malformed |= values->packed.at != values->packed.end;
        struct field field;
        do {
            if (!cursor_next(&values->fields, &field))
                return false;
        } while (field.number != values->number);
        values->packed = cursor_over(field.bytes);
        if (field.type != WIRE_BYTES) {
            *value = field.value;
            break;
        }
    }
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared. */
#define FOR_EACH_REPEATED(type, next, name, message, field_number)                           \
    for (struct repeated name##_all = repeated_in(message, field_number); name##_all.number; \
         name##_all.number = 0)                                                              \
        for (type name; next(&name##_all, &name);)
/* NOLINTEND(bugprone-macro-parentheses) */

#define FOR_EACH_MESSAGE(name, message, number) \
    FOR_EACH_REPEATED(struct bytes, repeated_next_message, name, message, number)
#define FOR_EACH_NUMBER(name, message, number) \
    FOR_EACH_REPEATED(uint64_t, repeated_next_number, name, message, number)
