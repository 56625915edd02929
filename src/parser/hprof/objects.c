/* Ids are addresses, and a runtime dumps its heap nearly in their order. So sorting the objects is
 * cheap, and most references lead to a nearby part of the list, which a hash table would scatter.
 */
#include "base/stable_sort.h"
#include "parser/hprof/hprof.h"

static bool has_lower_id(const void *a, const void *b, const void *context)
{
    (void)context;
    return ((const struct hprof_object *)a)->id < ((const struct hprof_object *)b)->id;
}

static void drop_repeats(struct hprof *dump)
{
    struct hprof_object *objects = dump->objects.items;
    size_t kept = 0;
    for (size_t i = 0; i < dump->objects.count; i++) {
        if (i + 1 < dump->objects.count && objects[i + 1].id == objects[i].id)
            import_count(dump->import, STAT_tracemill_hprof_objects_repeated);
        else if (kept++ != i) /* A store would make a page of a scratch file dirty again. */
            objects[kept - 1] = objects[i];
    }
    dump->objects.count = heap_graph_index(kept);
}

/* There are at most as many ranges as objects. */
static void divide_ids(struct hprof *dump)
{
    const struct hprof_object *objects = dump->objects.items;
    const uint32_t count = (uint32_t)dump->objects.count;
    const uint64_t span = objects[count - 1].id - objects[0].id;
    while (span >> dump->range_shift >= count)
        dump->range_shift++;
    VEC_RESERVE(&dump->range_starts, (span >> dump->range_shift) + 2);
    for (uint32_t i = 0; i < count; i++)
        while (dump->range_starts.count <= (objects[i].id - objects[0].id) >> dump->range_shift)
            VEC_PUSH(&dump->range_starts, i);
    VEC_PUSH(&dump->range_starts, count);
}

void hprof_sort_objects(struct hprof *dump)
{
    if (!dump->objects.count)
        return;
    const size_t size = dump->objects.count * sizeof *dump->objects.items;
    void *space = pool_alloc(size);
    stable_sort(dump->objects.items, dump->objects.count, space,
                (struct sort_order){sizeof *dump->objects.items, has_lower_id});
    pool_release(space, size);
    drop_repeats(dump);
    divide_ids(dump);
}

uint32_t hprof_find_object(const struct hprof *dump, uint64_t id)
{
    const struct hprof_object *objects = dump->objects.items;
    if (!dump->objects.count || id < objects[0].id || id > VEC_LAST(&dump->objects)->id)
        return NO_ID;
    const uint32_t *range = &dump->range_starts.items[(id - objects[0].id) >> dump->range_shift];
    uint32_t first = range[0];
    for (uint32_t count = range[1] - first; count > 1; count -= count / 2)
        first += objects[first + count / 2].id <= id ? count / 2 : 0;
    return objects[first].id == id ? first : NO_ID;
}
