/* Varints without a branch on their size, for runs in which the size cannot be predicted. */
#pragma once

#include "wire/cursor.h"

enum { VARINT_WORD = 8 };

/* Reads VARINT_WORD bytes at *at. False, without moving, if the varint is longer than that. */
static ALWAYS_INLINE bool varint_from_word(const uint8_t **at, uint64_t *value)
{
    uint64_t word;
    memcpy(&word, *at, sizeof word);
    uint64_t last_bytes = ~word & 0x8080808080808080U;
    if (UNLIKELY(!last_bytes))
        return false;
    *at += __builtin_ctzll(last_bytes) / 8 + 1;
    word &= last_bytes ^ (last_bytes - 1);
    word = (word & 0x007f007f007f007fU) | (word & 0x7f007f007f007f00U) >> 1;
    word = (word & 0x00003fff00003fffU) | (word & 0x3fff00003fff0000U) >> 2;
    *value = (word & 0x000000000fffffffU) | (word & 0x0fffffff00000000U) >> 4;
    return true;
}

/* Does what cursor_varint() does. */
static ALWAYS_INLINE bool cursor_any_varint(struct cursor *cursor, uint64_t *value)
{
    return LIKELY(cursor->end - cursor->at >= VARINT_WORD &&
                  varint_from_word(&cursor->at, value)) ||
           cursor_varint(cursor, value);
}
