#include "storage/strings.h"

#include "base/error.h"

enum { FIRST_SLOT_COUNT = 256 };

static void grow_index(struct strings *strings)
{
    size_t count = strings->slot_count ? strings->slot_count * 2 : FIRST_SLOT_COUNT;
    struct string_slot *old = strings->slots, *slots = pool_alloc_scattered(count * sizeof *slots);
    for (size_t i = 0; i < strings->slot_count; i++) {
        if (!old[i].id)
            continue;
        size_t at = old[i].hash & (count - 1);
        while (slots[at].id)
            at = (at + 1) & (count - 1);
        slots[at] = old[i];
    }
    pool_release(old, strings->slot_count * sizeof *old);
    strings->slots = slots;
    strings->slot_count = count;
}

/* The text's slot, which is free if it is new. */
static struct string_slot *slot_of(struct strings *strings, struct bytes text, uint64_t hash)
{
    if (UNLIKELY(strings->texts.count * 2 >= strings->slot_count))
        grow_index(strings);
    for (size_t at = (uint32_t)hash;; at++) {
        struct string_slot *slot = &strings->slots[at & (strings->slot_count - 1)];
        if (!slot->id ||
            (slot->hash == (uint32_t)hash && bytes_equal(strings_text(strings, slot->id), text)))
            return slot;
    }
}

static void add(struct strings *strings, struct string_slot *slot, struct text *text)
{
    if (strings->texts.count == UINT32_MAX)
        fatal("the trace has more than %u distinct strings", UINT32_MAX);
    VEC_PUSH(&strings->texts, text);
    text->id = (string_id)strings->texts.count;
    *slot = (struct string_slot){(uint32_t)text->hash, text->id};
}

string_id strings_intern(struct strings *strings, struct bytes text)
{
    if (!text.data)
        return NULL_STRING;
    text = bytes_head(text, UINT32_MAX);
    uint64_t hash = text_hash(text);
    struct string_slot *slot = slot_of(strings, text, hash);
    if (!slot->id) {
        struct text *copy = pool_alloc(sizeof *copy + text.size + 1);
        copy->hash = hash;
        copy->size = (uint32_t)text.size;
        memcpy(copy->bytes, text.data, text.size);
        add(strings, slot, copy);
    }
    return slot->id;
}

void strings_adopt(struct strings *strings, struct text *text)
{
    struct string_slot *slot = slot_of(strings, text_bytes(text), text->hash);
    if (slot->id)
        text->id = slot->id;
    else
        add(strings, slot, text);
}
