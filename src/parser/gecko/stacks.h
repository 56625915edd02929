/* The strings and stacks that samples and markers refer to by index. Each thread has its own, or in
 * later processed profiles they are shared. */
#pragma once

#include "model/import.h"

struct gecko_strings {
    struct bytes *items; /* As JSON. */
    size_t count, capacity;
};

struct gecko_stacks {
    int64_t *items; /* Callsites, or NULL_CELL for a stack that is not whole. */
    size_t count, capacity;
};

struct gecko_stack_tables {
    struct bytes stacks, frames, functions;
};

struct gecko_strings gecko_read_strings(struct bytes array);

struct gecko_stacks gecko_read_stacks(struct import *import,
                                      const struct gecko_stack_tables *tables,
                                      const struct gecko_strings *strings);
