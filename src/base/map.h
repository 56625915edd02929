/* A hash map from 64-bit keys to 64-bit values, in pool memory. A zeroed struct is an empty map.
 * A key of several parts is their key_mix(); a text's key is its string id or its hash_bytes(). */
#pragma once

#include "base/macros.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_entry {
    uint64_t key;
    uint64_t value;
};

/* Key 0 marks a free entry, so its own value lives in one more entry past the last. */
struct map {
    struct map_entry *entries;
    size_t capacity; /* Zero or a power of two. */
    size_t count;
    bool has_zero;
};

static inline uint64_t key_mix(uint64_t key, uint64_t part)
{
    key = (key ^ (key >> 31) ^ 0x2545f4914f6cdd1dU) * 0x9e3779b97f4a7c15U;
    key = (key ^ (key >> 29)) * 0xbf58476d1ce4e5b9U;
    return (key ^ (key >> 32)) + part;
}

static inline size_t map_home(const struct map *map, uint64_t key)
{
    return (size_t)(((key ^ (key >> 32)) * 0x9e3779b97f4a7c15U) >> 32) & (map->capacity - 1);
}

/* The key's value, or NULL. The pointer lasts until the map next changes. */
static inline uint64_t *map_find(const struct map *map, uint64_t key)
{
    if (key == 0 || map->count == 0)
        return key == 0 && map->has_zero ? &map->entries[map->capacity].value : NULL;
    for (size_t at = map_home(map, key);; at = (at + 1) & (map->capacity - 1)) {
        if (map->entries[at].key == key)
            return &map->entries[at].value;
        if (map->entries[at].key == 0)
            return NULL;
    }
}

/* Starts to load what a look-up of the key will read. */
static inline void map_foresee(const struct map *map, uint64_t key)
{
    if (map->count)
        PREFETCH(&map->entries[map_home(map, key)]);
}

/* Adds a key that is not there, with value 0. */
NOINLINE uint64_t *map_add(struct map *map, uint64_t key);

/* The key's value, added as 0 if it was missing. */
static inline uint64_t *map_slot(struct map *map, uint64_t key)
{
    uint64_t *value = map_find(map, key);
    return value ? value : map_add(map, key);
}

/* For maps whose values are pointers: the key's object, or NULL. */
static inline void *map_find_object(const struct map *map, uint64_t key)
{
    const uint64_t *value = map_find(map, key);
    return value ? (void *)(uintptr_t)*value : NULL;
}

/* The key's object, made zeroed on first use. It stays where it is until the pool ends. */
NOINLINE void *map_object(struct map *map, uint64_t key, size_t size);

NOINLINE bool map_remove(struct map *map, uint64_t key);
NOINLINE void map_clear(struct map *map);
void map_free(struct map *map);

/* The entry after `entry` (the first, given NULL). The order depends only on the keys put in. */
struct map_entry *map_next(const struct map *map, struct map_entry *entry);

#define MAP_FOR_EACH(entry, map) \
    for (struct map_entry * (entry) = map_next(map, NULL); entry; (entry) = map_next(map, entry))
