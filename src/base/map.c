#include "base/map.h"

#include "base/pool.h"

#include <string.h>

enum { FIRST_CAPACITY = 4 };

static size_t storage_size(size_t capacity)
{
    return (capacity + 1) * sizeof(struct map_entry);
}

static struct map_entry *free_entry(const struct map *map, uint64_t key)
{
    size_t at = map_home(map, key);
    while (map->entries[at].key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static COLD void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->entries = pool_alloc_scattered(storage_size(map->capacity));
    if (!old.entries)
        return;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *free_entry(map, old.entries[i].key) = old.entries[i];
    map->entries[map->capacity] = old.entries[old.capacity];
    map_free(&old);
}

uint64_t *map_add(struct map *map, uint64_t key)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    map->count++;
    map->has_zero |= key == 0;
    struct map_entry *entry = key ? free_entry(map, key) : &map->entries[map->capacity];
    *entry = (struct map_entry){key, 0};
    return &entry->value;
}

void *map_object(struct map *map, uint64_t key, size_t size)
{
    uint64_t *value = map_slot(map, key);
    if (!*value)
        *value = (uintptr_t)pool_alloc(size);
    return (void *)(uintptr_t)*value;
}

bool map_remove(struct map *map, uint64_t key)
{
    uint64_t *value = map_find(map, key);
    if (!value)
        return false;
    map->count--;
    if (key == 0) {
        map->has_zero = false;
        return true;
    }
    /* Close the hole with later entries that probed past it, so that no tombstones pile up. */
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)((char *)value - (char *)map->entries) / sizeof(struct map_entry);
    for (size_t at = (hole + 1) & mask; map->entries[at].key; at = (at + 1) & mask) {
        if (((at - map_home(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].key = 0;
    return true;
}

void map_clear(struct map *map)
{
    /* A map that was large once must not make every later clearing slow. */
    if (map->count * 16 < map->capacity)
        map_free(map);
    else if (map->entries)
        memset(map->entries, 0, storage_size(map->capacity));
    map->count = 0;
    map->has_zero = false;
}

void map_free(struct map *map)
{
    pool_release(map->entries, storage_size(map->capacity));
    *map = (struct map){0};
}

struct map_entry *map_next(const struct map *map, struct map_entry *entry)
{
    size_t at = entry ? (size_t)(entry - map->entries) + 1 : 0;
    while (at < map->capacity && !map->entries[at].key)
        at++;
    return at < map->capacity || (at == map->capacity && map->has_zero) ? &map->entries[at] : NULL;
}
