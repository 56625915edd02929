/* Numbers as SQLite stores them: a type code, and 0 to 8 big-endian bytes. */
#pragma once

#include "base/macros.h"
#include "storage/cell.h"
#include "storage/schema.h"

#include <math.h>
#include <string.h>

enum { TYPE_NULL = 0, TYPE_REAL = 7, TYPE_FIRST_TEXT = 13 };

/* A REAL column turns stored integers back into doubles, and below this they are shorter. */
#define WHOLE_REAL_LIMIT 0x1p47

/* The forms of an integer, by its count of leading zeros, and then NULL. */
enum { FORM_ONE_BYTE = 57, FORM_NULL = 65, FORMS };

extern const struct number_forms {
    uint64_t types[FORMS], sizes[FORMS];
} number_forms;

struct number {
    uint64_t type, size;
    uint64_t bits; /* The low `size` bytes count. */
};

static inline int64_t null_cell_of(enum column_type type)
{
    return type >= COLUMN_TEXT ? NULL_STRING : NULL_CELL;
}

static ALWAYS_INLINE size_t leading_zeros(int64_t value)
{
    int count = 64;
    if (value)
        count = __builtin_clzll((uint64_t)value);
    return (unsigned)count;
}

static ALWAYS_INLINE struct number number_in_form(size_t form, int64_t value)
{
    return (struct number){number_forms.types[form], number_forms.sizes[form], (uint64_t)value};
}

/* As short as it can be. */
static ALWAYS_INLINE struct number number_of_integer(int64_t value)
{
    return number_in_form(
        value < 0 ? MIN(leading_zeros(~value), FORM_ONE_BYTE) : leading_zeros(value), value);
}

/* The same without a branch, as NULLs come at random. The rare negative number takes 8 bytes. */
static ALWAYS_INLINE struct number number_of_cell(int64_t cell, int64_t null)
{
    size_t form = leading_zeros(cell);
    __asm__("" : "+r"(form)); /* Both keep the compiler from making a branch of it. */
    form = cell == null ? FORM_NULL : form;
    __asm__("" : "+r"(form));
    return number_in_form(form, cell);
}

static ALWAYS_INLINE struct number number_of_real(int64_t cell)
{
    double value;
    memcpy(&value, &cell, sizeof value);
    if (fabs(value) < WHOLE_REAL_LIMIT && value == (double)(int64_t)value)
        return number_of_integer((int64_t)value);
    return isnan(value) ? (struct number){TYPE_NULL, 0, 0}
                        : (struct number){TYPE_REAL, sizeof value, (uint64_t)cell};
}

/* SQLite's varint, for values under 2^56. It has no type. */
static ALWAYS_INLINE struct number varint_of(uint64_t value)
{
    uint64_t spread = (value & 0xfffffff) | (value & 0xfffffff0000000) << 4;
    spread = (spread & 0x3fff00003fff) | (spread & 0xfffc0000fffc000) << 2;
    spread = (spread & 0x7f007f007f007f) | (spread & 0x3f803f803f803f80) << 1;
    return (struct number){.size = (uint64_t)(70 - __builtin_clzll(value | 1)) / 7,
                           .bits = spread | 0x8080808080808000};
}

/* Stores it so that it ends at `end`, and returns its start. It touches the 8 bytes before `end`.
 */
static ALWAYS_INLINE uint8_t *put_before(uint8_t *end, struct number number)
{
    uint64_t bytes = __builtin_bswap64(number.bits);
    memcpy(end - sizeof bytes, &bytes, sizeof bytes);
    return end - number.size;
}
