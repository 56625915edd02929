/* Every distinct text of a conversion, stored once. Ids count from 1 in order of first use.
 * Those that are not UTF-8 are mended, as programs that read SQLite may refuse a whole table for
 * one. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "base/vec.h"
#include "storage/cell.h"

/* It never moves, and only its id changes, so helpers may read the rest. Workers make them too. */
struct text {
    uint64_t hash; /* The text_hash() of its bytes. */
    string_id id;  /* NULL_STRING until it is interned. */
    uint32_t size;
    char bytes[]; /* NUL-terminated. */
};

static inline uint64_t text_hash(struct bytes text)
{
    return hash_bytes(text, 0);
}

/* NULL is absent. */
static inline struct bytes text_bytes(const struct text *text)
{
    return text ? (struct bytes){text->bytes, text->size} : NO_BYTES;
}

/* One that is not interned, in pool memory. */
const struct text *text_new(struct bytes bytes);

bool text_is_utf8(struct bytes text);

/* Appends the text with U+FFFD for each byte that is not UTF-8, and returns how many those were. */
int64_t text_mend(struct bytes text, struct buffer *mended);

struct string_slot {
    uint32_t hash;
    string_id id; /* NULL_STRING if the slot is free. */
};

/* The index is not a struct map: at half the size, it misses the cache less. */
struct strings {
    VEC(const struct text *) texts; /* Text number id - 1. */
    struct string_slot *slots;
    size_t slot_count; /* Zero or a power of two. */
    string_id last_interned;
    int64_t replaced_bytes; /* Here, and in the texts of arguments once they are written. */
};

/* An absent text (data == NULL) is NULL_STRING. */
NOINLINE string_id strings_intern(struct strings *strings, struct bytes text);

/* For a text of the program's own that only a TEXT column holds. Interning never finds it, so it
 * takes no room in the table _string unless an interned text follows it. */
string_id strings_add_inline(struct strings *strings, const char *text);

/* Sets the id of a text that lasts to the end of the conversion, and so needs no copy. */
NOINLINE void strings_adopt(struct strings *strings, struct text *text);

/* NULL for NULL_STRING. Any thread may ask for an id that it was given, while more are added. */
static inline const struct text *strings_at(const struct strings *strings, int64_t id)
{
    return id ? __atomic_load_n(&strings->texts.items, __ATOMIC_ACQUIRE)[id - 1] : NULL;
}

/* NUL-terminated, and valid to the end of the conversion. NULL_STRING is absent. */
static inline struct bytes strings_text(const struct strings *strings, int64_t id)
{
    return text_bytes(strings_at(strings, id));
}
