/* Decompresses bytes, a piece at a time, in any number of members or frames.
 * It uses the heap and not the pool, so it can run on any thread. */
#pragma once

#include "tokenizer/codecs.h"

enum inflate_status { INFLATE_MORE, INFLATE_DONE, INFLATE_DAMAGED };

struct inflater;
struct inflater *inflater_new(enum codec codec, struct bytes compressed);

/* For input that comes in parts. Each lasts until the next is asked for, and an empty one ends it.
 */
struct inflater *inflater_new_fed(enum codec codec, struct bytes (*next_part)(void *source),
                                  void *source);

void inflater_free(struct inflater *inflater);

/* Fills `out` unless the data ends first. What precedes damage is delivered too. */
enum inflate_status inflater_read(struct inflater *inflater, char *out, size_t capacity,
                                  size_t *size);

enum inflate_fault {
    INFLATE_NO_FAULT,
    INFLATE_BAD_MEMBER_START, /* All that was delivered has passed its sum. */
    INFLATE_CUT_OFF,
    INFLATE_CORRUPT, /* What was delivered may be wrong too, as a sum comes only after its member.
                      */
};

/* What INFLATE_DAMAGED was due to. */
enum inflate_fault inflater_fault(const struct inflater *inflater);

/* How many compressed bytes have been used. */
size_t inflater_position(const struct inflater *inflater);
