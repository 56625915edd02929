#include "model/packed.h"

enum { TEXT_SEED = 0x74657874, ARGS_SEED = 0x61726773, TEXT_HASHES_MAX = 1 << 15 };

uint32_t pack_hashed_text(struct event_store *store, struct bytes text, uint64_t hash)
{
    if (!text.data)
        return 0;
    uint32_t ref = event_store_find_value(store, hash + TEXT_SEED);
    if (!ref) {
        struct text *packed =
            event_store_add_value(store, hash + TEXT_SEED, sizeof *packed + text.size + 1, &ref);
        packed->hash = hash;
        packed->size = (uint32_t)text.size;
        memcpy(packed->bytes, text.data, text.size);
    }
    return ref;
}

uint32_t pack_text(struct event_store *store, struct bytes text)
{
    return pack_hashed_text(store, text, text_hash(text));
}

static void note_text_hash(struct event_store *store, uint32_t ref, uint64_t hash)
{
    if (UNLIKELY(store->text_hashes.count == TEXT_HASHES_MAX))
        map_clear(&store->text_hashes);
    *map_slot(&store->text_hashes, ref) = hash;
}

static NOINLINE uint64_t read_text_hash(struct event_store *store, uint32_t ref)
{
    uint64_t hash = 0;
    if (ref)
        spool_read(&store->parts[EVENT_STORE_VALUES],
                   ref * EVENT_STORE_REF_UNIT + offsetof(struct text, hash), &hash, sizeof hash);
    note_text_hash(store, ref, hash);
    return hash;
}

/* Reading a value back is slow, so the hashes of recent texts are at hand. */
static ALWAYS_INLINE uint64_t hash_of_text(struct event_store *store, uint32_t ref)
{
    const uint64_t *hash = map_find(&store->text_hashes, ref);
    return LIKELY(hash) ? *hash : read_text_hash(store, ref);
}

static uint32_t add_text(void *store, struct bytes text)
{
    if (!text.data)
        return 0;
    const uint64_t hash = text_hash(text);
    uint32_t ref = pack_hashed_text(store, text, hash);
    note_text_hash(store, ref, hash);
    return ref;
}

struct arg_list pack_args_new(struct event_store *store)
{
    return (struct arg_list){.add_text = add_text, .owner = store};
}

uint64_t pack_args_hash(struct event_store *store, const struct arg_list *args)
{
    uint64_t hash = args->count + ARGS_SEED;
    VEC_FOR_EACH (arg, args) {
        uint64_t key = hash_of_text(store, arg->key);
        uint64_t flat_key = arg->flat_key == arg->key ? key : hash_of_text(store, arg->flat_key);
        uint64_t value =
            arg_holds_text(arg) ? hash_of_text(store, (uint32_t)arg->value) : (uint64_t)arg->value;
        hash = args_hash_add(hash, key * 2 + flat_key, arg->type, value);
    }
    return hash;
}

uint32_t pack_new_args(struct event_store *store, const struct arg_list *args, uint64_t hash)
{
    uint32_t ref = 0;
    size_t size = args->count * sizeof *args->items;
    struct packed_args *packed = event_store_add_unlisted_value(store, sizeof *packed + size, &ref);
    *packed = (struct packed_args){.self = ref, .hash = hash, .count = (uint32_t)args->count};
    memcpy(packed->items, args->items, size);
    return ref;
}

uint64_t pack_args_foresee(struct event_store *store, const struct arg_list *args)
{
    uint64_t hash = pack_args_hash(store, args);
    map_foresee(&store->known_values, hash);
    return hash;
}

uint32_t pack_args(struct event_store *store, struct arg_list *args)
{
    return args->count ? pack_args_foreseen(store, args, pack_args_foresee(store, args)) : 0;
}

uint32_t pack_args_foreseen(struct event_store *store, struct arg_list *args, uint64_t hash)
{
    if (!args->count)
        return 0;
    uint32_t ref = event_store_find_value(store, hash);
    if (!ref)
        event_store_list_value(store, &store->known_values, hash,
                               ref = pack_new_args(store, args, hash));
    args->count = 0;
    return ref;
}

static struct event_store_view store_of(const struct packed_args *packed)
{
    return (struct event_store_view){.values =
                                         (char *)packed - packed->self * EVENT_STORE_REF_UNIT};
}

void packed_args_load(struct database *db, const struct packed_args *packed, struct arg_list *into)
{
    if (!packed)
        return;
    const struct event_store_view store = store_of(packed);
    for (const struct arg *arg = packed->items; arg < packed->items + packed->count; arg++) {
        string_id key = packed_text_id(db, &store, arg->key);
        string_id flat_key = packed_text_id(db, &store, arg->flat_key);
        args_put(into, key, flat_key, arg->type,
                 arg_holds_text(arg) ? packed_text_id(db, &store, (uint32_t)arg->value)
                                     : arg->value);
    }
}

static const struct text *text_at(const struct event_store_view *store, uint32_t ref)
{
    return ref ? event_store_value(store, ref) : NULL;
}

void packed_args_spell(const struct packed_args *packed, struct spelled_args *into)
{
    if (!packed)
        return;
    const struct event_store_view store = store_of(packed);
    for (const struct arg *arg = packed->items; arg < packed->items + packed->count; arg++) {
        const struct text *key = text_at(&store, arg->key);
        const struct text *flat_key = text_at(&store, arg->flat_key);
        if (arg_holds_text(arg))
            spelled_args_put_text(into, key, flat_key, arg->type,
                                  text_at(&store, (uint32_t)arg->value));
        else
            spelled_args_put(into, key, flat_key, arg->type, arg->value);
    }
}

static void spell(const struct arg_source *source, struct spelled_args *into)
{
    packed_args_spell(source->first, into);
    packed_args_spell(source->second, into);
}

int64_t packed_args_join(struct arg_sets *sets, const struct packed_args *first,
                         const struct packed_args *second)
{
    return arg_sets_refer(sets, packed_args_joint_hash(first, second),
                          (struct arg_source){spell, first, {second}});
}
