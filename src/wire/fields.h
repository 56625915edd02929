/* Reads a message's fields by number, for callers that don't want them in order. */
#pragma once

#include "wire/cursor.h"

/* Sets fields[N] to the last field N, for N below `count`. A missing one is all zero, so its
 * `number` tells whether it was there. False if the message is malformed. */
static inline bool proto_gather(struct bytes message, struct field *fields, size_t count)
{
    memset(fields, 0, count * sizeof *fields);
    struct cursor cursor = cursor_over(message);
    for (struct field field; cursor_next(&cursor, &field);)
        if (field.number < count)
            fields[field.number] = field;
    return !cursor.malformed;
}

#define PROTO_GATHER(message, array) proto_gather(message, array, COUNT_OF(array))

/* The values of a repeated varint field, packed or not. */
struct varints {
    struct cursor fields, run;
    uint32_t number;
};

static inline struct varints varints_of(struct bytes message, uint32_t number)
{
    return (struct varints){.fields = cursor_over(message), .number = number};
}

static inline bool varints_next(struct varints *varints, uint64_t *value)
{
    for (struct field field; !cursor_varint(&varints->run, value);) {
        if (!cursor_next(&varints->fields, &field))
            return false;
        if (field.number != varints->number)
            continue;
        varints->run = cursor_over(field.bytes);
        if (field.type == WIRE_VARINT) {
            *value = field.value;
            break;
        }
    }
    return true;
}
