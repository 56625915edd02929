/* Gives the merge empty row blocks, and has full ones written as pages: by a worker if one has room
 * for more, and otherwise by the coordinator itself. */
#pragma once

#include "pipeline/crew.h"
#include "storage/btree.h"

struct page_pool {
    struct block_exchange exchange;
    struct work *work;
    struct crew *crew;
    struct database *db;
    struct btree_writer *writer;
    VEC(size_t) free_slots;
    size_t slots_used; /* Those beyond have never been touched, and so take no memory. */
    double own_cpu_seconds, workers_cpu_seconds;
};

/* Maps the work's slots. The crew may still be empty, and `db` not yet initialized. */
void page_pool_init(struct page_pool *pool, struct work *work, struct crew *crew,
                    struct database *db, const struct schema *schema);
