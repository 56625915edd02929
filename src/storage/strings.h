/* Every distinct text of a conversion, stored once. Ids count from 1 in order of first use. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "storage/cell.h"

struct strings {
    VEC(struct bytes) texts; /* Text number id - 1. */
    struct map ids;          /* By hash. */
};

/* An absent text (data == NULL) is NULL_STRING. */
string_id strings_intern(struct strings *strings, struct bytes text);

/* NUL-terminated, and valid to the end of the conversion. NULL_STRING is absent. */
static inline struct bytes strings_text(const struct strings *strings, int64_t id)
{
    return id ? strings->texts.items[id - 1] : NO_BYTES;
}
