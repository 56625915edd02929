#include "model/slices.h"

#include "generated/tables/events.h"
#include "model/bounds.h"
#include "model/slice_args.h"
#include "model/translations.h"

struct stack {
    VEC(struct slice) slices; /* Those from `depth` on are spare, and keep their lists' memory. */
    uint32_t depth;
    uint32_t closed; /* How many of them have a duration. */
    slice_callback *on_next;
    int64_t unnestable_begins, unnestable_last_ts;
};

struct slices {
    VEC(struct stack) stacks;  /* By track. */
    struct slice *just_closed; /* It can still get arguments. */
    bool just_closed_has_args;
    struct slice_args args;
    string_id begin_count_key, last_begin_key;
};

DATABASE_STATE(slices_of, struct slices)

static void store_args(struct import *import, struct slice *slice)
{
    if (slice_has_args(slice))
        slice_args_store(&slices_of(import)->args, import->db, slice);
}

/* Every call that returns a slice starts here, which is what ends the life of the last one. */
static ALWAYS_INLINE struct stack *stack_of(struct import *import, uint32_t track)
{
    struct slices *slices = slices_of(import);
    if (slices->just_closed_has_args) {
        slice_args_store(&slices->args, import->db, slices->just_closed);
        slices->just_closed_has_args = false;
    }
    slices->just_closed = NULL;
    return VEC_AT(&slices->stacks, track);
}

static struct slice *note_closed(struct import *import, struct slice *slice)
{
    struct slices *slices = slices_of(import);
    slices->just_closed_has_args = slice_has_args(slice);
    return slices->just_closed = slice;
}

static void note_args_added(struct import *import, const struct slice *slice)
{
    struct slices *slices = slices_of(import);
    slices->just_closed_has_args |= slice == slices->just_closed;
}

static void set_end(struct import *import, struct stack *stack, struct slice *slice, int64_t ts)
{
    stack->closed -= slice->dur != UNFINISHED;
    slice->dur = time_since(ts, slice->ts);
    stack->closed += slice->dur != UNFINISHED;
    ROW_SET_AT(import->db, slice, slice, dur, slice->dur);
    bounds_cover(import, MAX(ts, slice->ts));
}

static void pop(struct stack *stack)
{
    stack->closed -= stack->slices.items[--stack->depth].dur != UNFINISHED;
}

/* Slices cannot outlive their parent: this ends them with it, and pops them all. */
static COLD void cut_off_descendants(struct import *import, struct stack *stack,
                                     uint32_t parent_depth, int64_t end)
{
    import_count(import, STAT_misplaced_end_event);
    while (stack->depth > parent_depth + 1) {
        struct slice *descendant = &stack->slices.items[stack->depth - 1];
        set_end(import, stack, descendant, end);
        store_args(import, descendant);
        pop(stack);
    }
    pop(stack);
}

/* Pops the slices that are over by `ts`. False if [ts, ts + dur) straddles the end of another. */
static NOINLINE bool advance_over_closed(struct import *import, struct stack *stack, int64_t ts,
                                         int64_t dur)
{
    bool has_open_descendant = false;
    uint32_t closed_left = stack->closed;
    for (uint32_t depth = stack->depth; closed_left && depth-- > 0;) {
        const struct slice *slice = &stack->slices.items[depth];
        if (slice->dur == UNFINISHED) {
            has_open_descendant = true;
            continue;
        }
        closed_left--;
        int64_t end = time_add(slice->ts, slice->dur);
        if (has_open_descendant) {
            if (end < ts) {
                cut_off_descendants(import, stack, depth, end);
                has_open_descendant = false;
            }
        } else if (end < ts || (end == ts && (slice->dur != 0 || dur != 0))) {
            pop(stack); /* Only instants nest in an instant. */
        } else if (dur != UNFINISHED && ts < end && time_add(ts, dur) > end) {
            return false;
        }
    }
    return true;
}

static bool advance(struct import *import, struct stack *stack, int64_t ts, int64_t dur)
{
    if (LIKELY(!stack->closed))
        return true;
    /* The usual one is an instant, which is over by the next event. */
    const struct slice *top = &stack->slices.items[stack->depth - 1];
    if (stack->closed > 1 || top->dur != 0 || top->ts >= ts)
        return advance_over_closed(import, stack, ts, dur);
    pop(stack);
    return true;
}

static struct slice *push(struct import *import, struct stack *stack, int64_t ts, int64_t dur,
                          uint32_t track, string_id category, string_id name)
{
    if (UNLIKELY(stack->depth == SLICE_DEPTH_MAX)) {
        import_count(import, STAT_slice_max_depth_exceeded);
        return NULL;
    }
    struct slice *slice = VEC_AT(&stack->slices, stack->depth);
    const int64_t id = slice_row_count(import->db), depth = stack->depth++;
    name = translate(import, TRANSLATE_SLICE, name);
    slice->id = id;
    slice->ts = ts;
    slice->dur = dur;
    slice->category = category;
    slice->name = name;
    slice->thread_ts = slice->thread_instruction_count = NULL_CELL;
    slice->packed = slice->more_packed = NULL;
    slice->args.count = 0;
    const int64_t parent_gap = id - slice[-(depth > 0)].id;
    slice->row = slice_row_put(import->db, (struct slice_row){
                                               .ts = ts,
                                               .dur = dur,
                                               .track_id = track,
                                               .name_id = name,
                                               .depth = depth,
                                               .parent_gap = parent_gap ? parent_gap : NULL_CELL,
                                               .category_id = category,
                                               .arg_set_id = NULL_CELL,
                                               .thread_ts = NULL_CELL,
                                               .thread_dur = NULL_CELL,
                                               .thread_instruction_count = NULL_CELL,
                                               .thread_instruction_delta = NULL_CELL,
                                           });
    bounds_cover(import, ts);

    if (UNLIKELY(stack->on_next)) {
        slice_callback *callback = stack->on_next;
        stack->on_next = NULL;
        callback(import, track, slice);
    }
    return slice;
}

struct slice *slice_begin(struct import *import, int64_t ts, uint32_t track, string_id category,
                          string_id name)
{
    struct stack *stack = stack_of(import, track);
    advance(import, stack, ts, UNFINISHED);
    return push(import, stack, ts, UNFINISHED, track, category, name);
}

struct slice *slice_begin_unnestable(struct import *import, int64_t ts, uint32_t track,
                                     string_id name)
{
    struct stack *stack = stack_of(import, track);
    stack->unnestable_begins++;
    stack->unnestable_last_ts = ts;
    return stack->depth ? NULL : push(import, stack, ts, UNFINISHED, track, NULL_STRING, name);
}

static bool has_instant_on_top(const struct stack *stack, int64_t ts)
{
    const struct slice *top = &stack->slices.items[stack->depth - 1];
    return top->dur == 0 && top->ts == ts;
}

struct slice *slice_try_complete(struct import *import, int64_t ts, int64_t dur, uint32_t track,
                                 string_id category, string_id name, bool *straddles)
{
    struct stack *stack = stack_of(import, track);
    *straddles = false;
    if (dur < 0) {
        import_count(import, STAT_slice_negative_duration);
        return NULL;
    }
    if (stack->unnestable_begins) {
        stack->unnestable_begins++;
        stack->unnestable_last_ts = ts;
        if (stack->depth)
            return NULL;
    }
    if (UNLIKELY(stack->depth == SLICE_DEPTH_MAX) && dur == 0 && has_instant_on_top(stack, ts))
        pop(stack); /* Instants of one time nest, but only so far. The rest become siblings. */
    else
        *straddles = !advance(import, stack, ts, dur);
    struct slice *slice = *straddles ? NULL : push(import, stack, ts, dur, track, category, name);
    if (slice) {
        stack->closed++;
        note_closed(import, slice);
        bounds_cover(import, MAX(ts, time_add(ts, dur)));
    }
    return slice;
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

static struct slice *innermost_open(const struct stack *stack, string_id category, string_id name)
{
    for (uint32_t depth = stack->depth; depth-- > 0;) {
        struct slice *slice = &stack->slices.items[depth];
        if (slice->dur == UNFINISHED && (!category || category == slice->category) &&
            (!name || !slice->name || name == slice->name))
            return slice;
    }
    return NULL;
}

/* The list to which more arguments can be appended. */
static struct arg_list *unpacked_args(struct database *db, struct slice *slice)
{
    if (!slice->packed)
        return &slice->args;
    packed_args_load(db, slice->packed, &slice->args);
    packed_args_load(db, slice->more_packed, &slice->args);
    slice->packed = slice->more_packed = NULL;
    return &slice->args;
}

static NOINLINE void add_unnestable_args(struct import *import, const struct stack *stack,
                                         struct slice *slice)
{
    struct slices *slices = slices_of(import);
    if (!slices->begin_count_key) {
        slices->begin_count_key = intern_c(import->db, "legacy_unnestable_begin_count");
        slices->last_begin_key = intern_c(import->db, "legacy_unnestable_last_begin_ts");
    }
    struct arg_list *args = unpacked_args(import->db, slice);
    args_put(args, slices->begin_count_key, slices->begin_count_key, ARG_INT,
             stack->unnestable_begins);
    args_put(args, slices->last_begin_key, slices->last_begin_key, ARG_INT,
             stack->unnestable_last_ts);
}

struct slice *slice_end(struct import *import, int64_t ts, uint32_t track, string_id category,
                        string_id name)
{
    struct stack *stack = stack_of(import, track);
    advance(import, stack, ts, UNFINISHED);
    struct slice *slice =
        innermost_open(stack, category, name ? translate(import, TRANSLATE_SLICE, name) : name);
    if (!slice)
        return NULL;
    set_end(import, stack, slice, ts);
    if (stack->unnestable_begins)
        add_unnestable_args(import, stack, slice);
    if (slice == &stack->slices.items[stack->depth - 1])
        pop(stack);
    return note_closed(import, slice);
}

struct slice *slice_find_open(struct import *import, uint32_t track, string_id category,
                              string_id name)
{
    return innermost_open(stack_of(import, track), category, name);
}

struct slice *slice_top(struct import *import, uint32_t track)
{
    const struct stack *stack = stack_of(import, track);
    return stack->depth ? &stack->slices.items[stack->depth - 1] : NULL;
}

void slice_add_args(struct import *import, struct slice *slice, struct arg_list *args)
{
    if (slice && args->count) {
        args_move(unpacked_args(import->db, slice), args);
        note_args_added(import, slice);
    }
    args->count = 0;
}

void slice_add_packed(struct import *import, struct slice *slice, struct packed_args *packed)
{
    if (!slice || !packed)
        return;
    note_args_added(import, slice);
    if (!slice_has_args(slice))
        slice->packed = packed;
    else if (slice->packed && !slice->more_packed)
        slice->more_packed = packed;
    else
        packed_args_load(import->db, packed, unpacked_args(import->db, slice));
}

void slice_set_name(struct import *import, struct slice *slice, string_id name)
{
    if (!slice)
        return;
    slice->name = name;
    ROW_SET_AT(import->db, slice, slice, name_id, name);
}

void slice_set_thread_start(struct import *import, struct slice *slice, int64_t thread_ts,
                            int64_t instructions)
{
    if (slice && thread_ts != NULL_CELL) {
        slice->thread_ts = thread_ts;
        ROW_SET_AT(import->db, slice, slice, thread_ts, thread_ts);
    }
    if (slice && instructions != NULL_CELL) {
        slice->thread_instruction_count = instructions;
        ROW_SET_AT(import->db, slice, slice, thread_instruction_count, instructions);
    }
}

void slice_set_thread_usage(struct import *import, struct slice *slice, int64_t thread_dur,
                            int64_t instructions)
{
    if (slice && thread_dur != NULL_CELL)
        ROW_SET_AT(import->db, slice, slice, thread_dur, thread_dur);
    if (slice && instructions != NULL_CELL)
        ROW_SET_AT(import->db, slice, slice, thread_instruction_delta, instructions);
}

void slice_await(struct import *import, uint32_t track, slice_callback *callback)
{
    VEC_AT(&slices_of(import)->stacks, track)->on_next = callback;
}

void slices_finish(struct import *import)
{
    VEC_FOR_EACH (stack, &slices_of(import)->stacks)
        VEC_FOR_EACH (slice, &stack->slices)
            store_args(import, slice);
    slice_args_flush(&slices_of(import)->args, import->db);
}
