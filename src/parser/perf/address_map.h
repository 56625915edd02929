/* What lies at each address: a mapping, or a symbol. A later range hides what it overlaps. All
 * calls take logarithmic time, and a copy takes none. A zeroed struct is empty. */
#pragma once

#include <stdint.h>

struct address_map {
    struct address_edge *root;
    const void *owner; /* The mark on the nodes that no copy shares, or NULL if there are none. */
};

/* The range ends before `start + size`, or with the last address. */
void address_map_put(struct address_map *map, uint64_t start, uint64_t size, const void *value);

/* NULL if there is nothing. */
const void *address_map_find(const struct address_map *map, uint64_t address);

/* Later changes to either do not show in the other. */
struct address_map address_map_copy(struct address_map *map);

static inline uint64_t address_range_end(uint64_t start, uint64_t size)
{
    return size > UINT64_MAX - start ? UINT64_MAX : start + size;
}
