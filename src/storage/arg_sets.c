#include "storage/arg_sets.h"

#include "generated/tables/core.h"

enum {
    REMEMBERED_SETS_MAX = 1 << 20,
    TYPES_PER_KEY = 8,
    SEARCHED_ARGS_MAX = 16, /* Repeated keys in longer lists are found through a map. */
};

static uint32_t add_text(void *db, struct bytes text)
{
    return intern(db, text);
}

struct arg_list args_new(struct database *db)
{
    return (struct arg_list){.add_text = add_text, .owner = db};
}

static uint64_t both_keys(const struct arg *arg)
{
    return (uint64_t)arg->key << 32 | arg->flat_key;
}

static int64_t key_id(struct database *db, const struct arg *arg)
{
    uint64_t *number = map_slot(&db->arg_sets.keys, both_keys(arg));
    if (!*number) {
        *arg_key_row_add(db) = (struct arg_key_row){.flat_key = arg->flat_key, .key = arg->key};
        *number = (uint64_t)arg_key_row_count(db);
    }
    return (int64_t)*number - 1;
}

static bool is_overridden(const struct map *last_use, const struct arg *args, size_t count,
                          size_t at)
{
    if (last_use->count)
        return *map_find(last_use, args[at].key) != at;
    for (size_t later = at + 1; later < count; later++)
        if (args[later].key == args[at].key)
            return true;
    return false;
}

static void add_rows(struct database *db, int64_t id, const struct arg *args, size_t count)
{
    struct map last_use = {0};
    for (size_t i = 0; count > SEARCHED_ARGS_MAX && i < count; i++)
        *map_slot(&last_use, args[i].key) = i;
    int64_t position = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_overridden(&last_use, args, count, i))
            continue;
        int64_t typed_key = key_id(db, &args[i]) * TYPES_PER_KEY + args[i].type;
        struct arg_row *row = arg_row_add(db);
        row->arg_set_id = id;
        row->position = position++;
        row->typed_key = typed_key;
        if (args[i].type == ARG_REAL)
            memcpy(&row->real, &args[i].value, sizeof row->real);
        else if (args[i].type != ARG_NULL)
            row->whole = args[i].value;
    }
    if (last_use.count)
        map_free(&last_use);
}

uint64_t args_hash(const struct arg *args, size_t count)
{
    /* Each argument is mixed on its own, so that the multiplications overlap. */
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = key_mix(both_keys(&args[i]) + ((uint64_t)args[i].type << 61), 0);
        hash = (hash << 5 | hash >> 59) * 0x9e3779b97f4a7c15U +
               key_mix(key ^ (uint64_t)args[i].value, 0);
    }
    return hash;
}

/* Where the first set is kept whose newest text is that of these arguments. NULL if they have none.
 * A new text nearly always brings a new set, and this spares it a cache miss in the map. */
static struct first_set *first_set_with_text(struct arg_sets *sets, const struct arg *args,
                                             size_t count)
{
    int64_t newest = NULL_STRING;
    for (size_t i = 0; i < count; i++)
        if (arg_holds_text(&args[i]))
            newest = MAX(newest, args[i].value);
    return newest ? VEC_AT(&sets->by_text, newest) : NULL;
}

int64_t arg_set_store(struct database *db, const struct arg *args, size_t count)
{
    if (count == 0)
        return NULL_CELL;
    uint64_t hash = args_hash(args, count);
    struct arg_sets *sets = &db->arg_sets;
    struct first_set *first = first_set_with_text(sets, args, count);
    if (first && !arg_set_memo_is_valid(db, first->memo)) {
        *first = (struct first_set){hash, arg_set_to_memo(sets->count)};
        add_rows(db, sets->count, args, count);
        return sets->count++;
    }
    if (first && first->hash == hash)
        return arg_set_from_memo(first->memo);
    const uint64_t *known = map_find(&sets->ids, hash);
    if (known)
        return (int64_t)*known;
    if (sets->ids.count == REMEMBERED_SETS_MAX) {
        map_clear(&sets->ids);
        sets->first_remembered = sets->count;
        return arg_set_store(db, args, count);
    }
    *map_add(&sets->ids, hash) = (uint64_t)sets->count;
    add_rows(db, sets->count, args, count);
    return sets->count++;
}
