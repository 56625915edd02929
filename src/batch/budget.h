/* How a batch shares the machine. It has one slot for each job; a slot is a core and an equal
 * share of the memory, and a large trace takes several. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct budget {
    unsigned slots;
    size_t slot_memory;
};

/* Either may be 0, to go by the machine. There are fewer slots if each would get too little. */
struct budget budget_plan(unsigned jobs, size_t memory);

/* The slots with which a trace ends no later than the rest of the work. `share` is its part of all
 * that is unfinished. */
unsigned budget_slots_wanted(struct budget budget, int64_t size, double share);
