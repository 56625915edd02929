#include "model/slices.h"

#include "base/follower.h"
#include "base/invariant.h"
#include "generated/tables/events.h"
#include "model/flows.h"
#include "model/imports.h"
#include "model/slice_stacks.h"
#include "model/translations.h"

enum { FLOWS_AHEAD = 20 };

/* What follows the kinds of enum slice_edge. Most are about the slice of the latest edge. */
enum {
    NOTE_IMPORT = SLICE_EDGES, /* Whose the following are. */
    NOTE_INSTRUCTIONS,
    NOTE_ARG,
    NOTE_ARG_IF_NEW,
    NOTE_MEND,
    NOTE_FLOW_PASS,
    NOTE_FLOW_END,
};

struct note {
    union {
        struct {
            int64_t ts;
            struct packed_args *args;
            int64_t thread_ts;
        } edge;
        struct {
            struct import *import;
            struct time_span *covered;
        } owner;
        int64_t instructions;
        struct arg arg;
        struct {
            slice_args_mender *call;
            size_t added;
        } mend;
        struct {
            uint64_t id;
            const struct flows *all;
        } flow;
    };
    uint32_t track;
    string_id category, name;
    uint32_t kind;
};

struct slices {
    struct import *noting; /* The merge's: what stacks.import is once the notes are taken. */
    bool has_unnestable_keys;
    struct follower follower;
    struct slice_stacks stacks;
    struct slice *latest; /* That of the latest edge, or NULL. */
    enum slice_edge latest_edge;
};

/* What an import's slices cover. The follower writes it, so it has a cache line of its own. */
struct coverage {
    struct time_span *span;
};

DATABASE_STATE(slices_of, struct slices)
IMPORT_STATE(coverage_of, struct coverage)

/* The follower's side. */

static void take_thread_time(struct slices *slices, struct slice *slice, enum slice_edge edge,
                             int64_t thread_ts)
{
    struct database *db = slices->stacks.db;
    if (edge != SLICE_END)
        ROW_SET_AT(db, slice, slice, thread_ts, slice->thread_ts = thread_ts);
    if (edge == SLICE_INSTANT)
        ROW_SET_AT(db, slice, slice, thread_dur, 0);
    /* A thread clock that stood still was too coarse to say anything. */
    if (edge == SLICE_END && slice->thread_ts != NULL_CELL && slice->thread_ts != thread_ts)
        ROW_SET_AT(db, slice, slice, thread_dur, time_since(thread_ts, slice->thread_ts));
}

static void take_instructions(struct slices *slices, struct slice *slice, int64_t count)
{
    struct database *db = slices->stacks.db;
    if (slices->latest_edge != SLICE_END)
        ROW_SET_AT(db, slice, slice, thread_instruction_count,
                   slice->thread_instruction_count = count);
    if (slices->latest_edge != SLICE_BEGIN && slice->thread_instruction_count != NULL_CELL)
        ROW_SET_AT(db, slice, slice, thread_instruction_delta,
                   time_since(count, slice->thread_instruction_count));
}

static ALWAYS_INLINE void take_edge(struct slices *slices, const struct note *note,
                                    enum slice_edge edge, struct slice *slice)
{
    slices->latest = slice;
    slices->latest_edge = edge;
    if (slice && note->edge.args)
        stacks_add_packed(&slices->stacks, slice, note->edge.args);
    if (slice && note->edge.thread_ts != NULL_CELL)
        take_thread_time(slices, slice, edge, note->edge.thread_ts);
}

static void take_owner(struct slice_stacks *all, const struct note *note)
{
    all->import = note->owner.import;
    all->covered = note->owner.covered;
}

static void take_detail(struct slices *slices, const struct note *note, struct slice *slice)
{
    struct slice_stacks *all = &slices->stacks;
    if (note->kind == NOTE_FLOW_PASS)
        flow_pass(all->import, slice, note->flow.id);
    else if (note->kind == NOTE_FLOW_END)
        flow_end_if_active(all->import, slice, note->flow.id);
    else if (note->kind == NOTE_INSTRUCTIONS)
        take_instructions(slices, slice, note->instructions);
    else if (note->kind == NOTE_MEND)
        stacks_mend_args(slice, note->mend.added, note->mend.call);
    else if (note->kind == NOTE_ARG || !slice_has_key(all->db, slice, note->arg.key))
        stacks_add_arg(all, slice, &note->arg);
}

static ALWAYS_INLINE void take_note(struct slices *slices, const struct note *note)
{
    struct slice_stacks *all = &slices->stacks;
    const int64_t ts = note->edge.ts;
    bool straddles = false; /* Which an instant never does. */
    if (note->kind == SLICE_BEGIN)
        take_edge(slices, note, SLICE_BEGIN,
                  stacks_begin(all, ts, note->track, note->category, note->name));
    else if (note->kind == SLICE_END)
        take_edge(slices, note, SLICE_END,
                  stacks_end(all, ts, note->track, note->category, note->name));
    else if (note->kind == SLICE_INSTANT)
        take_edge(
            slices, note, SLICE_INSTANT,
            stacks_try_complete(all, ts, 0, note->track, note->category, note->name, &straddles));
    else if (note->kind == SLICE_BEGIN_UNNESTABLE)
        take_edge(slices, note, SLICE_BEGIN,
                  stacks_begin_unnestable(all, ts, note->track, note->name));
    else if (note->kind == NOTE_IMPORT)
        take_owner(all, note);
    else if (slices->latest)
        take_detail(slices, note, slices->latest);
}

static FLATTEN void take_notes(void *slices, const void *batch, size_t count)
{
    const struct note *notes = batch;
    for (size_t at = 0; at < count; at++) {
        PREFETCH_BEYOND(&notes[at], KIB);
        if (at + FLOWS_AHEAD < count && notes[at + FLOWS_AHEAD].kind >= NOTE_FLOW_PASS)
            flows_foresee(notes[at + FLOWS_AHEAD].flow.all, notes[at + FLOWS_AHEAD].flow.id);
        take_note(slices, &notes[at]);
    }
}

struct arg_sets *slices_arg_sets(struct import *import)
{
    return slices_of(import)->stacks.args.sets;
}

/* The merge's side. */

static void detach(void *context)
{
    struct slice_stacks *all = &((struct slices *)context)->stacks;
    all->args.sets = arg_sets_branch(all->db);
}

static struct note *add_note(struct slices *slices, uint32_t kind)
{
    struct note *note = follower_note(&slices->follower, sizeof *note);
    note->kind = kind;
    return note;
}

static NOINLINE void turn_to(struct slices *slices, struct import *import)
{
    static const struct follower_spec spec = {sizeof(struct note), take_notes, detach};
    struct database *db = import->db;
    if (!slices->noting) {
        follower_init(&slices->follower, &spec, slices, db->jobs.helpers);
        slices->stacks.db = db;
        slices->stacks.args.sets = &db->arg_sets;
    }
    struct coverage *coverage = coverage_of(import);
    if (!coverage->span) {
        coverage->span = pool_alloc_buffer(CACHE_LINE_BYTES);
        *coverage->span = EMPTY_TIME_SPAN;
    }
    struct note *note = add_note(slices, NOTE_IMPORT);
    note->owner.import = slices->noting = import;
    note->owner.covered = coverage->span;
}

static ALWAYS_INLINE struct slices *slices_for(struct import *import)
{
    struct slices *slices = slices_of(import);
    if (UNLIKELY(slices->noting != import))
        turn_to(slices, import);
    return slices;
}

static struct slice_stacks *stacks_now(struct import *import)
{
    struct slices *slices = slices_for(import);
    follower_catch_up(&slices->follower);
    return &slices->stacks;
}

void slices_catch_up(struct import *import)
{
    stacks_now(import);
}

static string_id translated(struct import *import, enum slice_edge edge, string_id name)
{
    return edge == SLICE_END && !name ? name : translate(import, TRANSLATE_SLICE, name);
}

static COLD void intern_unnestable_keys(struct import *import)
{
    struct slice_stacks *all = stacks_now(import);
    all->begin_count_key = intern_c(import->db, "legacy_unnestable_begin_count");
    all->last_begin_key = intern_c(import->db, "legacy_unnestable_last_begin_ts");
    slices_of(import)->has_unnestable_keys = true;
}

void slice_note_with(struct import *import, struct slice_event event, struct packed_args *args,
                     int64_t thread_ts)
{
    struct slices *slices = slices_for(import);
    if (event.edge == SLICE_BEGIN_UNNESTABLE && UNLIKELY(!slices->has_unnestable_keys))
        intern_unnestable_keys(import);
    const string_id name = translated(import, event.edge, event.name);
    struct note *note = add_note(slices, event.edge);
    note->edge.ts = event.ts;
    note->edge.thread_ts = thread_ts;
    note->edge.args = args;
    note->track = event.track;
    note->category = event.category;
    note->name = name;
}

void slice_note_arg(struct import *import, string_id key, enum arg_type type, int64_t value)
{
    add_note(slices_of(import), NOTE_ARG)->arg = (struct arg){key, key, type, value};
}

void slice_note_arg_if_new(struct import *import, string_id key, enum arg_type type, int64_t value)
{
    add_note(slices_of(import), NOTE_ARG_IF_NEW)->arg = (struct arg){key, key, type, value};
}

void slice_note_args(struct import *import, struct arg_list *args)
{
    VEC_FOR_EACH (arg, args)
        add_note(slices_of(import), NOTE_ARG)->arg = *arg;
    args->count = 0;
}

void slice_note_mending(struct import *import, size_t added, slice_args_mender *mend)
{
    struct note *note = add_note(slices_of(import), NOTE_MEND);
    note->mend.call = mend;
    note->mend.added = added;
}

void slice_note_instructions(struct import *import, int64_t count)
{
    add_note(slices_of(import), NOTE_INSTRUCTIONS)->instructions = count;
}

void slice_note_flow(struct import *import, uint64_t id, bool ends)
{
    struct note *note = add_note(slices_of(import), ends ? NOTE_FLOW_END : NOTE_FLOW_PASS);
    note->flow.id = id;
    note->flow.all = flows_of_import(import);
}

struct slice *slice_just_noted(struct import *import)
{
    slices_catch_up(import);
    return slices_of(import)->latest;
}

struct slice *slice_begin(struct import *import, int64_t ts, uint32_t track, string_id category,
                          string_id name)
{
    return stacks_begin(stacks_now(import), ts, track, category,
                        translated(import, SLICE_BEGIN, name));
}

struct slice *slice_try_complete(struct import *import, int64_t ts, int64_t dur, uint32_t track,
                                 string_id category, string_id name, bool *straddles)
{
    return stacks_try_complete(stacks_now(import), ts, dur, track, category,
                               translated(import, SLICE_BEGIN, name), straddles);
}

struct slice *slice_complete(struct import *import, int64_t ts, int64_t dur, uint32_t track,
                             string_id category, string_id name)
{
    bool straddles = false;
    struct slice *slice = slice_try_complete(import, ts, dur, track, category, name, &straddles);
    if (straddles)
        import_count(import, STAT_slice_drop_overlapping_complete_event);
    return slice;
}

struct slice *slice_end(struct import *import, int64_t ts, uint32_t track, string_id category,
                        string_id name)
{
    return stacks_end(stacks_now(import), ts, track, category, translated(import, SLICE_END, name));
}

struct slice *slice_find_open(struct import *import, uint32_t track, string_id category,
                              string_id name)
{
    return stacks_find_open(stacks_now(import), track, category, name);
}

struct slice *slice_top(struct import *import, uint32_t track)
{
    return stacks_top(stacks_now(import), track);
}

/* For the calls that are given a slice, which no note may have followed. */
static struct slice_stacks *stacks_at_hand(struct import *import)
{
    struct slices *slices = slices_of(import);
    HOT_INVARIANT(follower_is_caught_up(&slices->follower));
    return &slices->stacks;
}

void slice_add_args(struct import *import, struct slice *slice, struct arg_list *args)
{
    for (size_t i = 0; slice && i < args->count; i++)
        stacks_add_arg(stacks_at_hand(import), slice, &args->items[i]);
    args->count = 0;
}

void slice_add_packed(struct import *import, struct slice *slice, struct packed_args *packed)
{
    if (slice && packed)
        stacks_add_packed(stacks_at_hand(import), slice, packed);
}

bool slice_has_key(const struct database *db, const struct slice *slice, string_id key)
{
    VEC_FOR_EACH (arg, &slice->args)
        if (arg->key == strings_at(&db->strings, key))
            return true;
    return false;
}

void slice_set_name(struct import *import, struct slice *slice, string_id name)
{
    if (slice)
        ROW_SET_AT(stacks_at_hand(import)->db, slice, slice, name_id, slice->name = name);
}

void slice_set_thread_start(struct import *import, struct slice *slice, int64_t thread_ts,
                            int64_t instructions)
{
    if (slice && thread_ts != NULL_CELL)
        ROW_SET_AT(stacks_at_hand(import)->db, slice, slice, thread_ts,
                   slice->thread_ts = thread_ts);
    if (slice && instructions != NULL_CELL)
        ROW_SET_AT(stacks_at_hand(import)->db, slice, slice, thread_instruction_count,
                   slice->thread_instruction_count = instructions);
}

void slice_set_thread_usage(struct import *import, struct slice *slice, int64_t thread_dur,
                            int64_t instructions)
{
    if (slice && thread_dur != NULL_CELL)
        ROW_SET_AT(stacks_at_hand(import)->db, slice, slice, thread_dur, thread_dur);
    if (slice && instructions != NULL_CELL)
        ROW_SET_AT(stacks_at_hand(import)->db, slice, slice, thread_instruction_delta,
                   instructions);
}

void slice_await(struct import *import, uint32_t track, slice_callback *callback)
{
    stacks_await(stacks_now(import), track, callback);
}

void slices_finish(struct import *import)
{
    stacks_finish(stacks_now(import));
    VEC_FOR_EACH (each, &import->imports->all)
        if (coverage_of(*each)->span)
            time_span_join(&(*each)->covered, *coverage_of(*each)->span);
}
