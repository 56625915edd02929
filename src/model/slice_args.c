#include "model/slice_args.h"

#include "generated/tables/events.h"

void slice_args_store(struct slice_args *batch, struct slice *slice)
{
    struct waiting_args *waiting = &batch->waiting[batch->count++];
    waiting->id = slice->id;
    waiting->row = slice->row;
    waiting->packed = slice->packed;
    waiting->more_packed = slice->more_packed;
    slice->packed = slice->more_packed = NULL;
    if (waiting->packed) {
        PREFETCH(waiting->packed);
        PREFETCH(waiting->more_packed);
    } else { /* The slice gets an empty list in exchange. */
        const struct spelled_args spare = waiting->args;
        waiting->args = slice->args;
        slice->args = (struct spelled_args){spare.items, 0, spare.capacity};
    }
    if (batch->count == SLICE_ARGS_BATCH)
        slice_args_flush(batch);
}

static int64_t id_of(struct arg_sets *sets, const struct waiting_args *waiting)
{
    struct packed_args *packed = waiting->packed;
    if (!packed)
        return arg_sets_keep(sets, waiting->hash, waiting->args.items, waiting->args.count);
    if (waiting->more_packed)
        return packed_args_join(sets, packed, waiting->more_packed);
    if (!arg_sets_remember(sets, packed->slice_memo))
        packed->slice_memo = arg_set_to_memo(packed_args_join(sets, packed, NULL));
    return arg_set_from_memo(packed->slice_memo);
}

void slice_args_flush(struct slice_args *batch)
{
    struct waiting_args *const end = batch->waiting + batch->count;
    for (struct waiting_args *at = batch->waiting; at < end; at++) {
        at->hash = at->packed ? packed_args_joint_hash(at->packed, at->more_packed)
                              : spelled_args_hash(at->args.items, at->args.count);
        arg_sets_foresee(batch->sets, at->hash);
    }
    for (const struct waiting_args *at = batch->waiting; at < end; at++)
        ROW_SET_AT(batch->sets->db, slice, at, arg_set_id, id_of(batch->sets, at));
    batch->count = 0;
}
