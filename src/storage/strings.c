#include "storage/strings.h"

#include "base/error.h"
#include "base/helpers.h"
#include "base/invariant.h"

enum { FIRST_SLOT_COUNT = 256 };

static bool is_ascii(struct bytes text)
{
    uint64_t bits = 0;
    for (uint64_t word; text.size >= sizeof word; text = bytes_after(text, sizeof word)) {
        memcpy(&word, text.data, sizeof word);
        bits |= word;
    }
    for (size_t i = 0; i < text.size; i++)
        bits |= (uint8_t)text.data[i];
    return !(bits & 0x8080808080808080U);
}

/* A stored text ends at a NUL, so what follows one does not matter. */
static size_t valid_size(struct bytes text)
{
    size_t at = 0;
    for (size_t size; at < text.size && (size = utf8_character_size(bytes_after(text, at)));
         at += size)
        if (!text.data[at])
            return text.size;
    return at;
}

bool text_is_utf8(struct bytes text)
{
    return LIKELY(is_ascii(text)) || valid_size(text) == text.size;
}

int64_t text_mend(struct bytes text, struct buffer *mended)
{
    for (int64_t count = 0;; count++) {
        size_t size = valid_size(text);
        buffer_append(mended, bytes_head(text, size));
        if (size == text.size)
            return count;
        buffer_append(mended, BYTES("\xef\xbf\xbd"));
        text = bytes_after(text, size + 1);
    }
}

static void grow_index(struct strings *strings)
{
    INVARIANT(!helpers_are_in_job()); /* Only the merge interns. */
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

/* The old array stays, as another thread may be reading it. */
static COLD void grow_texts(struct strings *strings)
{
    strings->texts.capacity = MAX(strings->texts.capacity * 2, FIRST_SLOT_COUNT);
    const struct text **items = pool_alloc(strings->texts.capacity * sizeof(struct text *));
    if (strings->texts.count)
        memcpy(items, strings->texts.items, strings->texts.count * sizeof(struct text *));
    __atomic_store_n(&strings->texts.items, items, __ATOMIC_RELEASE);
}

/* The text's slot, which is free if it is new. */
static struct string_slot *slot_of(struct strings *strings, struct bytes text, uint64_t hash)
{
    HOT_INVARIANT(!helpers_are_in_job());
    if (UNLIKELY(strings->texts.count * 2 >= strings->slot_count))
        grow_index(strings);
    for (size_t at = (uint32_t)hash;; at++) {
        struct string_slot *slot = &strings->slots[at & (strings->slot_count - 1)];
        if (!slot->id ||
            (slot->hash == (uint32_t)hash && bytes_equal(strings_text(strings, slot->id), text)))
            return slot;
    }
}

static string_id give_id(struct strings *strings, struct text *text)
{
    if (strings->texts.count == UINT32_MAX)
        fatal("the trace has more than %u distinct strings", UINT32_MAX);
    if (UNLIKELY(strings->texts.count == strings->texts.capacity))
        grow_texts(strings);
    strings->texts.items[strings->texts.count++] = text;
    return text->id = (string_id)strings->texts.count;
}

static void add(struct strings *strings, struct string_slot *slot, struct text *text)
{
    strings->last_interned = give_id(strings, text);
    *slot = (struct string_slot){(uint32_t)text->hash, text->id};
}

static struct text *new_text(struct bytes bytes, uint64_t hash)
{
    struct text *text = pool_alloc(sizeof *text + bytes.size + 1);
    text->hash = hash;
    text->size = (uint32_t)bytes.size;
    memcpy(text->bytes, bytes.data, bytes.size);
    return text;
}

const struct text *text_new(struct bytes bytes)
{
    return new_text(bytes, text_hash(bytes));
}

string_id strings_add_inline(struct strings *strings, const char *text)
{
    return text ? give_id(strings, new_text(bytes_of(text), 0)) : NULL_STRING;
}

/* Only the mended text is kept, so this is done each time that the other one comes. */
static COLD string_id intern_mended(struct strings *strings, struct bytes text)
{
    struct buffer mended = {0};
    int64_t count = text_mend(text, &mended);
    size_t known = strings->texts.count;
    string_id id = strings_intern(strings, buffer_bytes(&mended));
    strings->replaced_bytes += id > known ? count : 0;
    VEC_FREE(&mended);
    return id;
}

string_id strings_intern(struct strings *strings, struct bytes text)
{
    if (!text.data)
        return NULL_STRING;
    text = bytes_head(text, UINT32_MAX);
    uint64_t hash = text_hash(text);
    struct string_slot *slot = slot_of(strings, text, hash);
    if (!slot->id) {
        if (UNLIKELY(!text_is_utf8(text)))
            return intern_mended(strings, text);
        add(strings, slot, new_text(text, hash));
    }
    return slot->id;
}

void strings_adopt(struct strings *strings, struct text *text)
{
    struct string_slot *slot = slot_of(strings, text_bytes(text), text->hash);
    if (slot->id)
        text->id = slot->id;
    else if (UNLIKELY(!text_is_utf8(text_bytes(text))))
        text->id = intern_mended(strings, text_bytes(text));
    else
        add(strings, slot, text);
}
