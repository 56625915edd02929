/* Stores argument lists as rows of `args`. Equal lists that come the same way get the same
 * arg_set_id, unless very many others came between them. */
#pragma once

#include "storage/arg_list.h"
#include "storage/database.h"

/* An empty list whose texts are the database's string ids. Keep and reuse it on hot paths. */
struct arg_list args_new(struct database *db);

/* Adds one argument to the hash of a list. It is mixed on its own, so that the multiplications of
 * neighbours overlap. */
static inline uint64_t args_hash_add(uint64_t hash, uint64_t keys, enum arg_type type,
                                     uint64_t value)
{
    uint64_t key = key_mix(keys + ((uint64_t)type << 61), 0);
    return (hash << 5 | hash >> 59) * 0x9e3779b97f4a7c15U + key_mix(key ^ value, 0);
}

/* The arg_set_id of arguments that the merge need not look at. `hash` stands for their content, and
 * must not depend on how work was divided. The source must last to the end of the conversion. */
NOINLINE int64_t arg_set_refer(struct database *db, uint64_t hash, struct arg_source source);

/* Starts to load what a look-up of the hash will read. */
static inline void arg_set_foresee(const struct database *db, uint64_t hash)
{
    map_foresee(&db->arg_sets.ids, hash);
}

/* The arg_set_id of args whose texts are string ids, or NULL_CELL if there are none. */
NOINLINE int64_t arg_set_store(struct database *db, const struct arg *args, size_t count);

/* The same in two steps, for a list that is not empty. */
uint64_t args_hash(const struct arg *args, size_t count);
int64_t arg_set_store_hashed(struct database *db, uint64_t hash, const struct arg *args,
                             size_t count);

/* Stores the list and empties it for reuse. */
static inline int64_t args_commit(struct database *db, struct arg_list *args)
{
    int64_t id = arg_set_store(db, args->items, args->count);
    args->count = 0;
    return id;
}

/* A caller may remember an arg_set_id as a memo (0: none yet) to skip the next call.
 * To bound memory the database forgets old sets now and then, and a memo is only used until then.
 * That keeps ids independent of who remembered what, and so of the number of workers. */
static inline bool arg_set_memo_is_valid(const struct database *db, uint32_t memo)
{
    return memo > db->arg_sets.first_remembered;
}

static inline uint32_t arg_set_to_memo(int64_t id)
{
    return id == NULL_CELL ? 0 : (uint32_t)id + 1;
}

static inline int64_t arg_set_from_memo(uint32_t memo)
{
    return (int64_t)memo - 1;
}
