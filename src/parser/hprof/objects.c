/* Ids are addresses, and a runtime dumps its heap nearly in their order. So sorting the objects is
 * cheap, and most references lead to a nearby part of the list, which a hash table would scatter.
 *
 * A heap's spaces lie far apart. So the ids are divided twice, first into regions and then, by what
 * each region really holds, into ranges of a few objects. */
#include "base/stable_sort.h"
#include "parser/hprof/hprof.h"

enum { REGIONS_MAX = 4096 };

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

/* `most` is at least 2, unless there is only one object. */
static struct id_ranges divide(struct hprof *dump, uint32_t first, uint32_t end, uint32_t most)
{
    if (first == end)
        return (struct id_ranges){0};
    const struct hprof_object *objects = dump->objects.items;
    struct id_ranges ranges = {objects[first].id, (uint32_t)dump->range_starts.count};
    while ((objects[end - 1].id - ranges.first_id) >> ranges.shift >= most)
        ranges.shift++;
    for (uint32_t i = first; i < end; i++)
        for (; ranges.count <= (objects[i].id - ranges.first_id) >> ranges.shift; ranges.count++)
            VEC_PUSH(&dump->range_starts, i);
    VEC_PUSH(&dump->range_starts, end);
    return ranges;
}

static void divide_ids(struct hprof *dump)
{
    const uint32_t count = (uint32_t)dump->objects.count;
    dump->all_ids = divide(dump, 0, count, MIN(count, REGIONS_MAX));
    for (uint32_t i = 0; i < dump->all_ids.count; i++) {
        const uint32_t first = dump->range_starts.items[i], end = dump->range_starts.items[i + 1];
        VEC_PUSH(&dump->regions, divide(dump, first, end, end - first));
    }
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

static uint64_t range_of(const struct id_ranges *ranges, uint64_t id)
{
    return (id - ranges->first_id) >> ranges->shift;
}

uint32_t hprof_find_object(const struct hprof *dump, uint64_t id)
{
    if (range_of(&dump->all_ids, id) >= dump->all_ids.count)
        return NO_ID;
    const struct id_ranges *region = &dump->regions.items[range_of(&dump->all_ids, id)];
    if (range_of(region, id) >= region->count)
        return NO_ID;
    const struct hprof_object *objects = dump->objects.items;
    const uint32_t *range = dump->range_starts.items + region->first_range + range_of(region, id);
    uint32_t first = range[0];
    for (uint32_t count = range[1] - first; count > 1; count -= count / 2)
        first += objects[first + count / 2].id <= id ? count / 2 : 0;
    return objects[first].id == id ? first : NO_ID;
}
