/* The fields of `_arg`, and what the view in storage/core.sql makes of them. */
#pragma once

#include "sql/tables/stored.h"

enum { ARG_SET, ARG_POSITION, ARG_TYPED_KEY, ARG_WHOLE, ARG_REAL, ARG_FIELDS };
enum { ARG_TYPE_BITS = 3, ARG_POSITION_BITS = 24 };

enum stored_arg_type {
    STORED_INT,
    STORED_UINT,
    STORED_POINTER,
    STORED_BOOL,
    STORED_STRING,
    STORED_JSON,
    STORED_REAL,
    STORED_NOTHING,
    STORED_ARG_TYPES
};

extern const char *const arg_type_names[STORED_ARG_TYPES];

/* Each block of sets has keys and texts of its own, with ids from this one on. */
static inline uint64_t arg_first_text_id(int64_t set)
{
    enum { SETS_PER_BLOCK_BITS = 14, NUMBER_BITS = 32 };
    return (uint64_t)(set >> SETS_PER_BLOCK_BITS) << NUMBER_BITS;
}

struct digits {
    char text[24];
};

/* The display_value of one of the first four types. */
struct bytes arg_display_whole(enum stored_arg_type type, int64_t whole, struct digits *digits);

/* Hands over the fields of every row in order, a block at a time. False if the pages hold anything
 * unusual, or `take` gave false. The store must be being read. */
bool arg_fields_scan(struct store *store, btree_taker *take, void *context);
