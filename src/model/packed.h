/* Texts (struct text) and argument lists as values in an event store. A worker packs them; the
 * merge turns each into a string id or an arg_set_id once, and remembers the answer in the value
 * itself. */
#pragma once

#include "sorter/event_store.h"
#include "storage/arg_sets.h"

struct packed_args {
    uint32_t memo, slice_memo; /* Of the merge, and of the slices' follower. */
    uint32_t self; /* Its own ref, from which its texts can be found without the store. */
    uint32_t count;
    uint64_t hash; /* Of its content, and so the same in any store. */
    struct arg items[];
};

/* The worker's side. An absent text and an empty list are ref 0. */
uint32_t pack_text(struct event_store *store, struct bytes text);
uint32_t pack_hashed_text(struct event_store *store, struct bytes text, uint64_t hash);
struct arg_list pack_args_new(struct event_store *store);
uint32_t pack_args(struct event_store *store, struct arg_list *args); /* Empties the list. */

/* For a caller that has its own way to find equal lists. */
uint64_t pack_args_hash(struct event_store *store, const struct arg_list *args);
uint32_t pack_new_args(struct event_store *store, const struct arg_list *args, uint64_t hash);

/* pack_args() in two steps. Other work between them hides the look-up's cache miss. */
uint64_t pack_args_foresee(struct event_store *store, const struct arg_list *args);
uint32_t pack_args_foreseen(struct event_store *store, struct arg_list *args, uint64_t hash);

/* The merge's side. */
static inline struct bytes packed_text_bytes(const struct event_store_view *store, uint32_t ref)
{
    return text_bytes(ref ? event_store_value(store, ref) : NULL);
}

static inline string_id packed_text_id(struct database *db, const struct event_store_view *store,
                                       uint32_t ref)
{
    if (!ref)
        return NULL_STRING;
    struct text *text = event_store_value(store, ref);
    if (UNLIKELY(!text->id))
        strings_adopt(&db->strings, text);
    return text->id;
}

/* It stays valid to the end of the conversion. NULL for ref 0, which the calls below accept. */
static inline struct packed_args *packed_args_at(const struct event_store_view *store, uint32_t ref)
{
    return ref ? event_store_value(store, ref) : NULL;
}

/* Appends them to a list from args_new(), to be joined with others or changed. */
NOINLINE void packed_args_load(struct database *db, const struct packed_args *packed,
                               struct arg_list *into);

/* The same without interning, so on any thread. */
NOINLINE void packed_args_spell(const struct packed_args *packed, struct spelled_args *into);

static inline uint64_t packed_args_joint_hash(const struct packed_args *first,
                                              const struct packed_args *second)
{
    return second ? key_mix(first->hash, second->hash) : first->hash;
}

/* The arg_set_id of one list followed by another, which may be NULL. */
int64_t packed_args_join(struct arg_sets *sets, const struct packed_args *first,
                         const struct packed_args *second);

/* The arg_set_id, or NULL_CELL. */
static inline int64_t packed_args_id(struct database *db, struct packed_args *packed)
{
    if (!packed)
        return NULL_CELL;
    if (!arg_set_memo_is_valid(db, packed->memo))
        packed->memo = arg_set_to_memo(packed_args_join(&db->arg_sets, packed, NULL));
    return arg_set_from_memo(packed->memo);
}
