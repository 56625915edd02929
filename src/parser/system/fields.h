/* Optional fields, of protobuf-c messages and of those read with the cursor. */
#pragma once

#include "parser/model/model.h"
#include "wire/cursor.h"

/* A `bytes` field of a protobuf-c message: absent if it was not given, and otherwise even if empty.
 */
#define FIELD_TEXT(message, field) \
    optional_text((message)->has_##field, BYTES_OF_BINARY((message)->field))
#define FIELD_STRING(db, message, field) intern(db, FIELD_TEXT(message, field))

static inline struct bytes optional_text(bool given, struct bytes text)
{
    return !given ? NO_BYTES : text.data ? text : BYTES("");
}

/* The last field of each low number in a message. One that is missing has number 0. */
enum { FLAT_FIELD_COUNT = 24 };

struct flat_message {
    struct field at[FLAT_FIELD_COUNT];
};

static inline struct flat_message flat_message_of(struct bytes message)
{
    struct flat_message flat = {0};
    PROTO_FOR_EACH (field, message)
        if (field.number < FLAT_FIELD_COUNT)
            flat.at[field.number] = field;
    return flat;
}

/* Names a field that becomes an argument if it is given. A table of them ends with a zeroed one. */
struct field_arg {
    uint32_t number;
    enum arg_type type;
    const char *key;
};

static inline void args_add_fields(struct arg_list *args, const struct flat_message *message,
                                   const struct field_arg *table)
{
    for (; table->key; table++) {
        const struct field *field = &message->at[table->number];
        if (field->number && table->type == ARG_STRING)
            args_add_string(args, table->key, field->bytes);
        else if (field->number)
            args_add(args, table->key, table->type, (int64_t)field->value);
    }
}
