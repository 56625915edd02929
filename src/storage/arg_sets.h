/* Stores argument lists as rows of `args`, giving equal lists the same arg_set_id. */
#pragma once

#include "storage/arg_list.h"
#include "storage/database.h"

/* An empty list whose texts are the database's string ids. Keep and reuse it on hot paths. */
struct arg_list args_new(struct database *db);

/* Stands for the arguments, in their order. */
uint64_t args_hash(const struct arg *args, size_t count);

/* The arg_set_id of args whose texts are string ids, or NULL_CELL if there are none. */
int64_t arg_set_store(struct database *db, const struct arg *args, size_t count);

/* Stores the list and empties it for reuse. */
static inline int64_t args_commit(struct database *db, struct arg_list *args)
{
    int64_t id = arg_set_store(db, args->items, args->count);
    args->count = 0;
    return id;
}

/* A caller may remember a result of arg_set_store() as a memo (0: none yet) to skip the next call.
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
