/* Lists of the values that an event has more than one of. */
#pragma once

#include "base/vec.h"
#include "model/model.h"
#include "wire/fields.h"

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

/* Adds an item to a comma-separated list. */
static inline void join_with_comma(struct buffer *list, struct bytes item)
{
    if (list->count)
        buffer_append(list, BYTES(","));
    buffer_append(list, item);
}
