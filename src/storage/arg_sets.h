/* Stores argument lists as rows of `args`. Equal lists that come the same way get the same
 * arg_set_id, unless very many others came between them.
 *
 * The merge numbers sets through db->arg_sets. A follower that works beside it has a branch, and
 * they then own the blocks of ids in turn, so that no id depends on which of them is ahead. The ids
 * of a large trace therefore have gaps. */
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

/* For the merge's thread. All of the branch's ids are above those that there are so far. */
struct arg_sets *arg_sets_branch(struct database *db);

/* For arg_sets_refer(). */
NOINLINE int64_t arg_sets_add(struct arg_sets *sets, uint64_t hash, arg_speller *spell,
                              const void *first, const void *second);

/* The arg_set_id of arguments that need not be looked at yet. `hash` stands for their content, and
 * must not depend on how work was divided. The source must last to the end of the conversion. */
static inline int64_t arg_sets_refer(struct arg_sets *sets, uint64_t hash, struct arg_source source)
{
    const uint64_t *known = map_find(&sets->ids, hash);
    return known ? (int64_t)*known
                 : arg_sets_add(sets, hash, source.spell, source.first, source.second);
}

/* The same for a list that is at hand, and not empty. Only its texts must last. */
uint64_t spelled_args_hash(const struct spelled_arg *args, size_t count);
int64_t arg_sets_keep(struct arg_sets *sets, uint64_t hash, const struct spelled_arg *args,
                      size_t count);

/* Starts to load what a look-up of the hash will read. */
static inline void arg_sets_foresee(const struct arg_sets *sets, uint64_t hash)
{
    map_foresee(&sets->ids, hash);
}

/* Optional, after the last set: writes them all, so that their texts have been seen. */
void arg_sets_write_all(struct database *db);

/* The arg_set_id of args whose texts are string ids, or NULL_CELL if there are none. */
NOINLINE int64_t arg_sets_store(struct arg_sets *sets, const struct arg *args, size_t count);

/* The same for the merge. */
static inline int64_t arg_set_store(struct database *db, const struct arg *args, size_t count)
{
    return arg_sets_store(&db->arg_sets, args, count);
}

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
static inline bool arg_sets_remember(const struct arg_sets *sets, uint32_t memo)
{
    return memo > sets->first_remembered;
}

static inline bool arg_set_memo_is_valid(const struct database *db, uint32_t memo)
{
    return arg_sets_remember(&db->arg_sets, memo);
}

static inline uint32_t arg_set_to_memo(int64_t id)
{
    return id == NULL_CELL ? 0 : (uint32_t)id + 1;
}

static inline int64_t arg_set_from_memo(uint32_t memo)
{
    return (int64_t)memo - 1;
}
