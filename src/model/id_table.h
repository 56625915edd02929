/* Row ids by a number that is usually small, such as a tid. Small numbers index an array, which is
 * what nearly every event costs. A zeroed struct is empty. */
#pragma once

#include "model/model.h"

enum { ID_TABLE_ARRAY_MAX = 1 << 17 };

struct id_table {
    VEC(uint32_t) small; /* The id + 1, so that zero is NO_ID. */
    struct map large;
};

/* NO_ID if there is none. */
static inline uint32_t id_table_find(const struct id_table *table, int64_t number)
{
    if (LIKELY((uint64_t)number < table->small.count))
        return table->small.items[number] - 1;
    const uint64_t *id = map_find(&table->large, (uint64_t)number);
    return id ? (uint32_t)*id : NO_ID;
}

/* NO_ID removes the number. */
static inline void id_table_put(struct id_table *table, int64_t number, uint32_t id)
{
    if ((uint64_t)number < ID_TABLE_ARRAY_MAX)
        *VEC_AT(&table->small, number) = id + 1;
    else if (id == NO_ID)
        map_remove(&table->large, (uint64_t)number);
    else
        *map_slot(&table->large, (uint64_t)number) = id;
}
