/* Every distinct text of a conversion, stored once. Ids count from 1 in order of first use. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "base/vec.h"
#include "storage/cell.h"

struct string_slot {
    uint32_t hash;
    string_id id; /* NULL_STRING if the slot is free. */
};

/* The index is not a struct map: at half the size, it misses the cache less. */
struct strings {
    VEC(struct bytes) texts; /* Text number id - 1. */
    struct string_slot *slots;
    size_t slot_count; /* Zero or a power of two. */
};

/* An absent text (data == NULL) is NULL_STRING. */
string_id strings_intern(struct strings *strings, struct bytes text);

/* NUL-terminated, and valid to the end of the conversion. NULL_STRING is absent. */
static inline struct bytes strings_text(const struct strings *strings, int64_t id)
{
    return id ? strings->texts.items[id - 1] : NO_BYTES;
}

static inline uint32_t string_hash(struct bytes text)
{
    return (uint32_t)hash_bytes(text, 0);
}

/* Starts to load what interning a text with that hash will read. */
static inline void strings_foresee(const struct strings *strings, uint32_t hash)
{
    if (strings->slot_count)
        __builtin_prefetch(&strings->slots[hash & (strings->slot_count - 1)]);
}
