#include "parser/kernel/binder.h"

#include "model/flows.h"
#include "model/threads.h"
#include "model/tracks.h"
#include "parser/kernel/binder_protocol.h"
#include "parser/kernel/scratch.h"

enum { ONE_WAY = 0x01 };

#define CATEGORY "binder"
#define CALL_SLICE "binder transaction"
#define REPLY_SLICE "binder reply"
#define LOCK_SLICE "binder lock held"

struct binder_thread {
    struct binder_protocol protocol;
    bool wants_lock, holds_lock;
};

/* Sent and not yet received. */
struct in_flight {
    struct binder_transaction transaction;
    uint32_t track;
    int64_t slice;
};

struct binder_state {
    VEC(struct binder_thread) threads; /* By utid. */
    VEC(struct in_flight) in_flight;   /* In no order. */
    struct map positions;              /* In in_flight, by the transaction's id. */
    struct map flag_texts;
};

IMPORT_STATE(binder_state, struct binder_state)

static struct binder_thread *binder_thread(struct import *import, uint32_t utid)
{
    struct binder_state *const state = binder_state(import);
    return VEC_AT(&state->threads, utid);
}

static bool advance(struct import *import, uint32_t utid, enum binder_input input)
{
    return binder_protocol_step(&binder_thread(import, utid)->protocol, input);
}

static void remember(struct binder_state *state, const struct in_flight *sent)
{
    const uint32_t id = (uint32_t)sent->transaction.id;
    const uint64_t *position = map_find(&state->positions, id);
    if (position) {
        state->in_flight.items[*position] = *sent;
        return;
    }
    *map_add(&state->positions, id) = state->in_flight.count;
    VEC_PUSH(&state->in_flight, *sent);
}

static bool take(struct binder_state *state, uint32_t id, struct in_flight *sent)
{
    const uint64_t *found = map_find(&state->positions, id);
    if (!found)
        return false;
    const uint64_t position = *found;
    struct in_flight *const hole = &state->in_flight.items[position];
    *sent = *hole;
    *hole = state->in_flight.items[--state->in_flight.count];
    *map_slot(&state->positions, (uint32_t)hole->transaction.id) = position;
    map_remove(&state->positions, id);
    return true;
}

static string_id describe_flags(struct import *import, uint32_t flags)
{
    uint64_t *const text = map_slot(&binder_state(import)->flag_texts, flags);
    if (UNLIKELY(!*text))
        *text = intern_printf(import->db, "0x%02x %s%s%s%s%s", flags, flags ? "" : "No Flags Set",
                              flags & ONE_WAY ? "this is a one-way call: async, no return; " : "",
                              flags & 0x04 ? "contents are the components root object; " : "",
                              flags & 0x08 ? "contents are a 32-bit status code; " : "",
                              flags & 0x10 ? "allow replies with file descriptors; " : "");
    return (string_id)*text;
}

static void add_transaction_args(struct import *import, struct slice *slice,
                                 const struct binder_transaction *transaction)
{
    scratch_put(import, "transaction id", ARG_INT, transaction->id);
    scratch_put(import, "destination node", ARG_INT, transaction->node);
    scratch_put(import, "destination process", ARG_INT, transaction->to_pid);
    scratch_put(import, "reply transaction?", ARG_BOOL, transaction->is_reply);
    scratch_put(import, "flags", ARG_STRING, describe_flags(import, transaction->flags));
    scratch_put(import, "code", ARG_STRING, transaction->code);
    scratch_put(import, "calling tid", ARG_UINT, transaction->from_tid);
    scratch_add_to(import, slice);
}

static void put_destination(struct import *import, uint32_t utid, uint32_t tid, enum arg_type type)
{
    scratch_put(import, "destination thread", type, tid);
    const int64_t name = thread_row_at(import->db, utid)->name;
    if (name != NULL_STRING)
        scratch_put(import, "destination name", ARG_STRING, name);
}

static struct slice *find_open(struct import *import, uint32_t track, const char *name)
{
    return slice_find_open(import, track, static_text(import, CATEGORY), static_text(import, name));
}

static struct slice *begin(struct import *import, int64_t ts, uint32_t track, const char *name)
{
    return slice_begin(import, ts, track, static_text(import, CATEGORY), static_text(import, name));
}

static struct slice *mark(struct import *import, int64_t ts, uint32_t track, const char *name)
{
    return slice_instant(import, ts, track, static_text(import, CATEGORY),
                         static_text(import, name));
}

static struct slice *end_innermost(struct import *import, int64_t ts, uint32_t track)
{
    return slice_end(import, ts, track, NULL_STRING, NULL_STRING);
}

void binder_send(struct import *import, int64_t ts, uint32_t utid,
                 const struct binder_transaction *transaction)
{
    const uint32_t track = thread_track(import, utid);
    struct slice *slice;
    if (transaction->is_reply) {
        const uint32_t caller = thread_get(import, transaction->to_tid);
        put_destination(import, caller, transaction->to_tid, ARG_INT);
        scratch_add_to(import, find_open(import, track, REPLY_SLICE));
        slice = end_innermost(import, ts, track);
        advance(import, utid, BINDER_REPLY_SENT);
    } else if (transaction->flags & ONE_WAY) {
        slice = mark(import, ts, track, "binder transaction async");
        advance(import, utid, BINDER_ONE_WAY_SENT);
    } else {
        slice = begin(import, ts, track, CALL_SLICE);
        advance(import, utid, BINDER_CALL_SENT);
    }
    add_transaction_args(import, slice, transaction);
    remember(binder_state(import), &(struct in_flight){*transaction, track, slice_id(slice)});
}

void binder_receive(struct import *import, int64_t ts, uint32_t utid, uint32_t tid, int32_t id)
{
    struct in_flight sent;
    if (!take(binder_state(import), (uint32_t)id, &sent))
        return;
    const uint32_t track = thread_track(import, utid);
    const bool one_way = sent.transaction.flags & ONE_WAY;
    if (sent.transaction.is_reply) {
        if (!one_way)
            advance(import, utid, BINDER_REPLY_RECEIVED);
        end_innermost(import, ts, track);
        return;
    }
    struct slice *slice;
    if (one_way) {
        slice = mark(import, ts, track, "binder async rcv");
        add_transaction_args(import, slice, &sent.transaction);
    } else {
        advance(import, utid, BINDER_CALL_RECEIVED);
        put_destination(import, utid, tid, ARG_UINT);
        scratch_add_to(import, find_open(import, sent.track, CALL_SLICE));
        slice = begin(import, ts, track, REPLY_SLICE);
    }
    flow_connect(import, sent.slice, slice_id(slice));
}

void binder_allocate(struct import *import, uint32_t utid, uint64_t data_size,
                     uint64_t offsets_size)
{
    struct slice *const call = find_open(import, thread_track(import, utid), CALL_SLICE);
    scratch_put(import, "data size", ARG_UINT, (int64_t)data_size);
    scratch_put(import, "offsets size", ARG_UINT, (int64_t)offsets_size);
    scratch_add_to(import, call);
}

void binder_command(struct import *import, uint32_t utid, uint32_t command)
{
    advance(import, utid, binder_input_of_command(command));
}

void binder_return(struct import *import, int64_t ts, uint32_t utid, uint32_t command)
{
    if (advance(import, utid, binder_input_of_return(command)))
        end_innermost(import, ts, thread_track(import, utid));
}

void binder_lock_wanted(struct import *import, int64_t ts, uint32_t utid)
{
    binder_thread(import, utid)->wants_lock = true;
    begin(import, ts, thread_track(import, utid), "binder lock waiting");
}

void binder_lock_taken(struct import *import, int64_t ts, uint32_t utid)
{
    struct binder_thread *const thread = binder_thread(import, utid);
    if (!thread->wants_lock)
        return;
    thread->wants_lock = false;
    thread->holds_lock = true;
    const uint32_t track = thread_track(import, utid);
    end_innermost(import, ts, track);
    begin(import, ts, track, LOCK_SLICE);
}

void binder_lock_released(struct import *import, int64_t ts, uint32_t utid)
{
    struct binder_thread *const thread = binder_thread(import, utid);
    if (!thread->holds_lock)
        return;
    thread->holds_lock = false;
    slice_end(import, ts, thread_track(import, utid), static_text(import, CATEGORY),
              static_text(import, LOCK_SLICE));
}
