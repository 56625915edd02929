/* The fields of `_arg`, and what the view in storage/core.sql makes of them. */
#pragma once

#include "base/stored_numbers.h"
#include "sql/tables/stored.h"

enum { ARG_SET, ARG_POSITION, ARG_TYPED_KEY, ARG_WHOLE, ARG_REAL_VALUE, ARG_FIELDS };

extern const char *const arg_type_names[ARG_TYPE_COUNT];

/* Each block of sets has keys and texts of its own, with ids from this one on. */
static inline uint64_t arg_first_text_id(int64_t set)
{
    return (uint64_t)(set >> ARG_BLOCK_SHIFT) << ARG_NUMBER_BITS;
}

struct digits {
    char text[24];
};

/* The display_value of one of the first four types. */
struct bytes arg_display_whole(enum arg_type type, int64_t whole, struct digits *digits);

/* Hands over the fields of every row in order, a block at a time. False if the pages hold anything
 * unusual, or `take` gave false. The store must be being read. */
bool arg_fields_scan(struct store *store, btree_taker *take, void *context);
