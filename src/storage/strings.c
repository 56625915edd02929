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

string_id strings_intern(struct strings *strings, struct bytes text)
{
    if (!text.data)
        return NULL_STRING;
    if (UNLIKELY(strings->texts.count * 2 >= strings->slot_count))
        grow_index(strings);
    uint32_t hash = string_hash(text);
    for (size_t at = hash;; at++) {
        struct string_slot *slot = &strings->slots[at & (strings->slot_count - 1)];
        if (!slot->id) {
            if (strings->texts.count == UINT32_MAX)
                fatal("the trace has more than %u distinct strings", UINT32_MAX);
            VEC_PUSH(&strings->texts, pool_copy(text));
            *slot = (struct string_slot){hash, (string_id)strings->texts.count};
            return slot->id;
        }
        if (slot->hash == hash && bytes_equal(strings_text(strings, slot->id), text))
            return slot->id;
    }
}
