/* A treap of the addresses at which the value changes. Copies share nodes until they write. */
#include "parser/perf/address_map.h"

#include "base/map.h"
#include "base/pool.h"

struct address_edge {
    uint64_t address;
    const void *value; /* From here to the next edge. */
    struct address_edge *lower, *higher;
    const void *owner;
};

static uint64_t priority_of(const struct address_edge *edge)
{
    return key_mix(edge->address, 0);
}

static struct address_edge *add_edge(struct address_map *map, struct address_edge content)
{
    struct address_edge *edge = pool_alloc(sizeof *edge);
    if (!map->owner)
        map->owner = edge;
    *edge = content;
    edge->owner = map->owner;
    return edge;
}

static struct address_edge *writable(struct address_map *map, struct address_edge *edge)
{
    return edge->owner == map->owner ? edge : add_edge(map, *edge);
}

struct halves {
    struct address_edge *lower, *higher;
};

/* The higher half begins at the address. */
static struct halves split(struct address_map *map, struct address_edge *tree, uint64_t address)
{
    struct halves halves = {0};
    struct address_edge **lower = &halves.lower, **higher = &halves.higher;
    while (tree) {
        struct address_edge *edge = writable(map, tree);
        if (edge->address < address) {
            *lower = edge;
            lower = &edge->higher;
            tree = *lower;
        } else {
            *higher = edge;
            higher = &edge->lower;
            tree = *higher;
        }
    }
    *lower = *higher = NULL;
    return halves;
}

static struct address_edge *join(struct address_map *map, struct address_edge *lower,
                                 struct address_edge *higher)
{
    struct address_edge *root = NULL, **place = &root;
    while (lower && higher) {
        if (priority_of(lower) > priority_of(higher)) {
            *place = writable(map, lower);
            place = &(*place)->higher;
            lower = *place;
        } else {
            *place = writable(map, higher);
            place = &(*place)->lower;
            higher = *place;
        }
    }
    *place = lower ? lower : higher;
    return root;
}

void address_map_put(struct address_map *map, uint64_t start, uint64_t size, const void *value)
{
    const uint64_t end = address_range_end(start, size);
    if (start == end)
        return;
    const struct address_edge first = {start, value}, last = {end, address_map_find(map, end)};
    const struct halves at_start = split(map, map->root, start);
    struct address_edge *beyond =
        end == UINT64_MAX ? NULL : split(map, at_start.higher, end + 1).higher;
    map->root = join(map, join(map, at_start.lower, add_edge(map, first)),
                     join(map, add_edge(map, last), beyond));
}

const void *address_map_find(const struct address_map *map, uint64_t address)
{
    const void *value = NULL;
    for (const struct address_edge *edge = map->root; edge;) {
        const bool is_reached = edge->address <= address;
        value = is_reached ? edge->value : value;
        edge = is_reached ? edge->higher : edge->lower;
    }
    return value;
}

struct address_map address_map_copy(struct address_map *map)
{
    map->owner = NULL;
    return *map;
}
