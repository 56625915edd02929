/* Texts and argument lists as shard values. A worker packs them; the merge turns each into a
 * string id or an arg_set_id once, and remembers the answer in the value itself. */
#pragma once

#include "sorter/shard.h"
#include "storage/arg_sets.h"

struct packed_text {
    string_id memo;
    uint32_t size;
    char text[]; /* NUL-terminated. */
};

struct packed_args {
    uint32_t memo;
    uint32_t self; /* Its own ref, from which its texts can be found without the shard. */
    size_t count;
    struct arg items[];
};

/* The worker's side. An absent text and an empty list are ref 0. */
uint32_t pack_text(struct shard *shard, struct bytes text);
struct arg_list pack_args_new(struct shard *shard);
uint32_t pack_args(struct shard *shard, struct arg_list *args); /* Empties the list. */

/* The same in two steps. Other work between them hides the look-up's cache miss. */
uint64_t pack_args_foresee(const struct shard *shard, const struct arg_list *args);
uint32_t pack_args_foreseen(struct shard *shard, struct arg_list *args, uint64_t hash);

/* The merge's side. */
static inline struct bytes packed_text_bytes(const struct shard_view *shard, uint32_t ref)
{
    const struct packed_text *packed = shard_value(shard, ref);
    return ref ? (struct bytes){packed->text, packed->size} : NO_BYTES;
}

static inline string_id packed_text_id(struct database *db, const struct shard_view *shard,
                                       uint32_t ref)
{
    struct packed_text *packed = shard_value(shard, ref);
    if (UNLIKELY(!packed->memo && ref))
        packed->memo = intern(db, packed_text_bytes(shard, ref));
    return packed->memo;
}

/* It stays valid to the end of the conversion. NULL for ref 0, which the calls below accept. */
static inline struct packed_args *packed_args_at(const struct shard_view *shard, uint32_t ref)
{
    return ref ? shard_value(shard, ref) : NULL;
}

/* Appends them to a list from args_new(), to be joined with others or changed. */
void packed_args_load(struct database *db, const struct packed_args *packed, struct arg_list *into);

int64_t packed_args_store(struct database *db, struct packed_args *packed);

/* The arg_set_id, or NULL_CELL. */
static inline int64_t packed_args_id(struct database *db, struct packed_args *packed)
{
    if (!packed)
        return NULL_CELL;
    return LIKELY(arg_set_memo_is_valid(db, packed->memo)) ? arg_set_from_memo(packed->memo)
                                                           : packed_args_store(db, packed);
}
