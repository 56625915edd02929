/* For formats that are one JSON object of large members. */
#pragma once

#include "model/import.h"
#include "parser/json_outline.h"

/* The value of the file's first member that has one of the keys, which end with NULL, and all that
 * follows it. Absent if there is none, or if "traceEvents" comes first. */
struct bytes json_file_find(struct bytes content, const char *const *keys);

static inline struct bytes json_file_member(struct bytes content, const char *key)
{
    return json_file_find(content, (const char *const[]){key, NULL});
}

/* json_take_members() for the whole file, and for an object inside it. They count damage. */
void json_file_members(struct import *import, struct bytes content, const char *const *keys,
                       struct bytes *values);
void json_object_members(struct import *import, struct bytes object, const char *const *keys,
                         struct bytes *values);
