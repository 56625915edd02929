#include "model/slice_args.h"

#include "generated/tables/events.h"

void slice_args_store(struct slice_args *batch, struct database *db, struct slice *slice)
{
    if (slice->args.count > SLICE_ARGS_COPIED_MAX) {
        ROW_SET_AT(db, slice, slice, arg_set_id, args_commit(db, &slice->args));
        return;
    }
    struct waiting_args *waiting = &batch->waiting[batch->count++];
    waiting->id = slice->id;
    waiting->row = slice->row;
    waiting->packed = slice->packed;
    waiting->more_packed = slice->more_packed;
    waiting->count = slice->args.count;
    if (slice->packed)
        PREFETCH(slice->packed);
    else
        memcpy(waiting->copied, slice->args.items, waiting->count * sizeof *waiting->copied);
    slice->packed = slice->more_packed = NULL;
    slice->args.count = 0;
    if (batch->count == SLICE_ARGS_BATCH)
        slice_args_flush(batch, db);
}

static int64_t id_of(struct database *db, const struct waiting_args *waiting)
{
    if (!waiting->packed)
        return arg_set_store_hashed(db, waiting->hash, waiting->copied, waiting->count);
    return waiting->more_packed ? packed_args_join(db, waiting->packed, waiting->more_packed)
                                : packed_args_id(db, waiting->packed);
}

void slice_args_flush(struct slice_args *batch, struct database *db)
{
    struct waiting_args *const end = batch->waiting + batch->count;
    for (struct waiting_args *at = batch->waiting; at < end; at++) {
        at->hash = at->packed ? packed_args_joint_hash(at->packed, at->more_packed)
                              : args_hash(at->copied, at->count);
        arg_set_foresee(db, at->hash);
    }
    for (const struct waiting_args *at = batch->waiting; at < end; at++)
        ROW_SET_AT(db, slice, at, arg_set_id, id_of(db, at));
    batch->count = 0;
}
