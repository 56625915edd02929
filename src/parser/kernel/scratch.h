/* Names and arguments for handlers, without hashing the same text for every event. */
#pragma once

#include "model/slices.h"

/* A quicker intern_c() for static text, which it recognizes by its address. */
string_id static_text(struct import *import, const char *text);

/* One list that all handlers share. It is empty between uses. */
struct arg_list *scratch_args(struct import *import);

/* Adds to that list. The key must be static. */
void scratch_put(struct import *import, const char *key, enum arg_type type, int64_t value);

/* Moves the list's arguments to the slice, which may be NULL. */
static inline void scratch_add_to(struct import *import, struct slice *slice)
{
    slice_add_args(import, slice, scratch_args(import));
}
