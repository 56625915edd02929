/* Turns the optional fields of messages into texts, cells and arguments. */
#pragma once

#include "model/model.h"
#include "wire/fields.h"

#include <protobuf-c/protobuf-c.h>

static inline struct bytes text_or_empty(struct bytes text)
{
    return text.data ? text : BYTES("");
}

/* A `bytes` field of a protobuf-c message. It is absent only if it was not given. */
#define FIELD_TEXT(message, field) \
    ((message)->has_##field ? text_or_empty(BYTES_OF_BINARY((message)->field)) : NO_BYTES)
#define FIELD_STRING(db, message, field) intern(db, FIELD_TEXT(message, field))

/* For tables: the place of an optional 64-bit number in a protobuf-c message. */
struct member {
    uint16_t has, value;
};

#define MEMBER(type, name)                               \
    {                                                    \
        offsetof(type, has_##name), offsetof(type, name) \
    }

static inline bool member_is_given(const void *message, struct member member)
{
    return *(const protobuf_c_boolean *)((const char *)message + member.has);
}

/* 0 if it is not given. */
static inline int64_t member_value(const void *message, struct member member)
{
    return *(const int64_t *)((const char *)message + member.value);
}

/* NULL if the field is missing. */
static inline int64_t field_cell(struct field field)
{
    return field.number ? (int64_t)field.value : NULL_CELL;
}

/* A uint32 field as a cell, which is NULL if the field is missing. */
static inline int64_t fields_uint32_cell(const struct field_set *fields, uint32_t number)
{
    return fields_have(fields, number) ? (int64_t)(uint32_t)fields_number(fields, number)
                                       : NULL_CELL;
}

/* The name of a value of a built-in enum, in lower case and without the prefix that all its values
 * have. A value that the enum lacks gives `otherwise`, which may be NULL. */
string_id enum_word(struct database *db, uint32_t type, struct bytes prefix, uint64_t value,
                    const char *otherwise);

/* The name of an enum value, from an array of them. */
#define NAME_OR(names, value, otherwise) \
    ((uint64_t)(value) < COUNT_OF(names) ? (names)[value] : (otherwise))

/* Names a field that becomes an argument if it is given. A table of them ends with a zeroed one. */
struct field_arg {
    uint32_t number;
    enum arg_type type;
    const char *key;
};

static inline void args_add_fields(struct arg_list *args, const struct field_set *message,
                                   const struct field_arg *table)
{
    for (; table->key; table++) {
        const struct field field = fields_get(message, table->number);
        if (field.number && table->type == ARG_STRING)
            args_add_string(args, table->key, field.bytes);
        else if (field.number)
            args_add(args, table->key, table->type, (int64_t)field.value);
    }
}
