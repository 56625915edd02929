#include "storage/arg_sets.h"

enum { REMEMBERED_SETS_MAX = 1 << 17 }; /* Their map then stays in the processor's cache. */

static uint32_t add_text(void *db, struct bytes text)
{
    return intern(db, text);
}

struct arg_list args_new(struct database *db)
{
    return (struct arg_list){.add_text = add_text, .owner = db};
}

static COLD void start_block(struct database *db)
{
    struct arg_sets *sets = &db->arg_sets;
    if (sets->block)
        arg_block_submit(sets->block);
    sets->block = sets->spare_blocks.count ? sets->spare_blocks.items[--sets->spare_blocks.count]
                                           : pool_alloc(sizeof *sets->block);
    sets->block->db = db;
    sets->block->first_id = sets->count;
}

static int64_t add_set(struct database *db, uint64_t hash, struct arg_source source)
{
    struct arg_sets *sets = &db->arg_sets;
    if (UNLIKELY(sets->ids.count == REMEMBERED_SETS_MAX)) {
        map_clear(&sets->ids);
        sets->first_remembered = sets->count;
    }
    if (UNLIKELY(sets->count % ARG_BLOCK_SETS == 0))
        start_block(db);
    VEC_PUSH(&sets->block->sources, source);
    PREFETCH_BEYOND(VEC_LAST(&sets->block->sources), 256);
    *map_add(&sets->ids, hash) = (uint64_t)sets->count;
    return sets->count++;
}

int64_t arg_set_refer(struct database *db, uint64_t hash, struct arg_source source)
{
    const uint64_t *known = map_find(&db->arg_sets.ids, hash);
    return known ? (int64_t)*known : add_set(db, hash, source);
}

uint64_t args_hash(const struct arg *args, size_t count)
{
    uint64_t hash = count;
    for (const struct arg *arg = args; arg < args + count; arg++)
        hash = args_hash_add(hash, (uint64_t)arg->key << 32 | arg->flat_key, arg->type,
                             (uint64_t)arg->value);
    return hash;
}

int64_t arg_set_store(struct database *db, const struct arg *args, size_t count)
{
    return count ? arg_set_store_hashed(db, args_hash(args, count), args, count) : NULL_CELL;
}

int64_t arg_set_store_hashed(struct database *db, uint64_t hash, const struct arg *args,
                             size_t count)
{
    const uint64_t *known = map_find(&db->arg_sets.ids, hash);
    if (known)
        return (int64_t)*known;
    int64_t id = add_set(db, hash, (struct arg_source){.kept_count = count});
    struct spelled_args *kept = &db->arg_sets.block->kept;
    for (const struct arg *arg = args; arg < args + count; arg++) {
        const struct text *key = strings_at(&db->strings, arg->key);
        const struct text *flat_key = strings_at(&db->strings, arg->flat_key);
        if (arg_holds_text(arg))
            spelled_args_put_text(kept, key, flat_key, arg->type,
                                  strings_at(&db->strings, arg->value));
        else
            spelled_args_put(kept, key, flat_key, arg->type, arg->value);
    }
    return id;
}
