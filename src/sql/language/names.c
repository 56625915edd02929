#include "sql/language/names.h"

#include "base/map.h"
#include "sql/token.h"

#include <sqlite3.h>

struct name {
    struct name *next;
    void *value;
    int space;
    size_t size;
    char text[];
};

static struct name **bucket_of(const struct names *names, int space, struct bytes name)
{
    uint64_t hash = (uint64_t)space;
    for (size_t i = 0; i < name.size; i++)
        hash = hash * 131 + (unsigned char)(name.data[i] | 0x20);
    return &names->buckets[key_mix(hash, 0) & (names->capacity - 1)];
}

static struct name **link_to(const struct names *names, int space, struct bytes name)
{
    struct name **link = names->count ? bucket_of(names, space, name) : NULL;
    for (; link && *link; link = &(*link)->next)
        if ((*link)->space == space &&
            names_equal(name, (struct bytes){(*link)->text, (*link)->size}))
            return link;
    return NULL;
}

void *names_find(const struct names *names, int space, struct bytes name)
{
    struct name **link = link_to(names, space, name);
    return link ? (*link)->value : NULL;
}

static void insert(struct names *names, struct name *name)
{
    struct name **bucket = bucket_of(names, name->space, (struct bytes){name->text, name->size});
    name->next = *bucket;
    *bucket = name;
    names->count++;
}

static bool grow(struct names *names)
{
    struct names old = *names;
    size_t capacity = MAX(old.capacity * 4, 64), size = capacity * sizeof *old.buckets;
    struct name **buckets = sqlite3_malloc64(size);
    if (!buckets)
        return false;
    *names = (struct names){memset(buckets, 0, size), 0, capacity};
    for (size_t i = 0; i < old.capacity; i++) {
        for (struct name *name = old.buckets[i], *next = NULL; name; name = next) {
            next = name->next;
            insert(names, name);
        }
    }
    sqlite3_free(old.buckets);
    return true;
}

bool names_add(struct names *names, int space, struct bytes name, void *value)
{
    struct name *entry = names->count < names->capacity || grow(names)
                             ? sqlite3_malloc64(sizeof *entry + name.size)
                             : NULL;
    if (!entry)
        return false;
    *entry = (struct name){NULL, value, space, name.size};
    memcpy(entry->text, name.data, name.size);
    insert(names, entry);
    return true;
}

void names_remove(struct names *names, int space, struct bytes name)
{
    struct name **link = link_to(names, space, name);
    if (!link)
        return;
    struct name *entry = *link;
    *link = entry->next;
    sqlite3_free(entry);
    names->count--;
}

void names_free(struct names *names, void (*release)(void *value))
{
    for (size_t i = 0; i < names->capacity; i++) {
        for (struct name *name = names->buckets[i], *next = NULL; name; name = next) {
            next = name->next;
            if (release)
                release(name->value);
            sqlite3_free(name);
        }
    }
    sqlite3_free(names->buckets);
    *names = (struct names){0};
}
