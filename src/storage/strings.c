#include "storage/strings.h"

#include "base/error.h"
#include "base/hash.h"

string_id strings_intern(struct strings *strings, struct bytes text)
{
    if (!text.data)
        return NULL_STRING;
    for (uint64_t key = hash_bytes(text, 0);; key++) {
        uint64_t *id = map_slot(&strings->ids, key);
        if (!*id) {
            if (strings->texts.count == UINT32_MAX)
                fatal("the trace has more than %u distinct strings", UINT32_MAX);
            VEC_PUSH(&strings->texts, pool_copy(text));
            *id = strings->texts.count;
            return (string_id)*id;
        }
        if (bytes_equal(strings_text(strings, (int64_t)*id), text))
            return (string_id)*id;
    }
}
