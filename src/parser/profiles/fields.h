/* Reading the small, plentiful messages of profiles in place. */
#pragma once

#include "storage/database.h"
#include "wire/cursor.h"

enum { FLAT_FIELDS_MAX = 20 };

/* The last value of each low-numbered field. One that is missing is all zeros. */
struct flat_message {
    struct field of[FLAT_FIELDS_MAX];
};

/* False if it is malformed, which leaves the fields before the fault. */
static inline bool flat_read(struct flat_message *flat, struct bytes message)
{
    memset(flat, 0, sizeof *flat);
    struct cursor fields = cursor_over(message);
    for (struct field field; cursor_next(&fields, &field);)
        if (field.number < FLAT_FIELDS_MAX)
            flat->of[field.number] = field;
    return !fields.malformed;
}

static inline bool flat_has(const struct flat_message *flat, uint32_t number)
{
    return flat->of[number].number != 0;
}

/* A uint32 field as a cell, which is NULL if the field is missing. */
static inline int64_t flat_uint32_cell(const struct flat_message *flat, uint32_t number)
{
    return flat_has(flat, number) ? (int64_t)(uint32_t)flat->of[number].value : NULL_CELL;
}

/* The name of a value of a built-in enum, in lower case and without the prefix that all its values
 * have. A value that the enum lacks gives `otherwise`, which may be NULL. */
string_id enum_word(struct database *db, uint32_t type, struct bytes prefix, uint64_t value,
                    const char *otherwise);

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
