#include "parser/packed.h"

#include "base/hash.h"

enum { TEXT_SEED = 0x74657874, ARGS_SEED = 0x61726773 };

uint32_t pack_text(struct shard *shard, struct bytes text)
{
    if (!text.data)
        return 0;
    uint64_t hash = hash_bytes(text, 0) + TEXT_SEED;
    uint32_t ref = shard_find_value(shard, hash);
    if (!ref) {
        struct packed_text *packed =
            shard_add_value(shard, hash, sizeof *packed + text.size + 1, &ref);
        packed->size = (uint32_t)text.size;
        memcpy(packed->text, text.data, text.size);
    }
    return ref;
}

static uint32_t add_text(void *shard, struct bytes text)
{
    return pack_text(shard, text);
}

struct arg_list pack_args_new(struct shard *shard)
{
    return (struct arg_list){.add_text = add_text, .owner = shard};
}

uint64_t pack_args_foresee(const struct shard *shard, const struct arg_list *args)
{
    uint64_t hash = args_hash(args->items, args->count) + ARGS_SEED;
    map_foresee(&shard->known_values, hash);
    return hash;
}

uint32_t pack_args(struct shard *shard, struct arg_list *args)
{
    return args->count ? pack_args_foreseen(shard, args, pack_args_foresee(shard, args)) : 0;
}

uint32_t pack_args_foreseen(struct shard *shard, struct arg_list *args, uint64_t hash)
{
    size_t count = args->count;
    if (!count)
        return 0;
    args->count = 0;
    uint32_t ref = shard_find_value(shard, hash);
    if (!ref) {
        size_t size = count * sizeof *args->items;
        struct packed_args *packed = shard_add_value(shard, hash, sizeof *packed + size, &ref);
        packed->self = ref;
        packed->count = count;
        memcpy(packed->items, args->items, size);
    }
    return ref;
}

void packed_args_load(struct database *db, const struct packed_args *packed, struct arg_list *into)
{
    if (!packed)
        return;
    const struct shard_view shard = {.values = (char *)packed - packed->self * SHARD_REF_UNIT};
    for (const struct arg *arg = packed->items; arg < packed->items + packed->count; arg++) {
        string_id key = packed_text_id(db, &shard, arg->key);
        string_id flat_key = packed_text_id(db, &shard, arg->flat_key);
        args_put(into, key, flat_key, arg->type,
                 arg_holds_text(arg) ? packed_text_id(db, &shard, (uint32_t)arg->value)
                                     : arg->value);
    }
}

int64_t packed_args_store(struct database *db, struct packed_args *packed)
{
    struct arg_list args = args_new(db);
    VEC_RESERVE(&args, packed->count);
    packed_args_load(db, packed, &args);
    int64_t id = args_commit(db, &args);
    VEC_FREE(&args);
    packed->memo = arg_set_to_memo(id);
    return id;
}
