#include "model/slice_stacks.h"

#include "generated/tables/events.h"

struct slice_stack {
    VEC(struct slice) slices; /* Those from `depth` on are spare, and keep their lists' memory. */
    uint32_t depth;
    uint32_t closed; /* How many of them have a duration. */
    slice_callback *on_next;
    int64_t unnestable_begins, unnestable_last_ts;
};

static void store_args(struct slice_stacks *all, struct slice *slice)
{
    if (slice_has_args(slice))
        slice_args_store(&all->args, slice);
}

/* Every call that returns a slice starts here, which is what ends the life of the last one. */
static ALWAYS_INLINE struct slice_stack *stack_of(struct slice_stacks *all, uint32_t track)
{
    if (all->just_closed_has_args) {
        slice_args_store(&all->args, all->just_closed);
        all->just_closed_has_args = false;
    }
    all->just_closed = NULL;
    return VEC_AT(&all->stacks, track);
}

static struct slice *hold_closed(struct slice_stacks *all, struct slice *slice)
{
    all->just_closed_has_args = slice_has_args(slice);
    return all->just_closed = slice;
}

static bool is_open(const struct slice *slice)
{
    return slice->dur == UNFINISHED;
}

static int64_t end_of(const struct slice *slice)
{
    return time_add(slice->ts, slice->dur);
}

static struct slice *top_of(const struct slice_stack *stack)
{
    return &stack->slices.items[stack->depth - 1];
}

static void set_end(struct slice_stacks *all, struct slice_stack *stack, struct slice *slice,
                    int64_t ts)
{
    stack->closed -= !is_open(slice);
    slice->dur = time_since(ts, slice->ts);
    stack->closed += !is_open(slice);
    ROW_SET_AT(all->db, slice, slice, dur, slice->dur);
    all->covered->last = MAX(all->covered->last, ts);
}

static void pop(struct slice_stack *stack)
{
    stack->closed -= !is_open(top_of(stack));
    stack->depth--;
}

/* A slice that is about to be added. To an end event, the stack looks as it does to a begin. */
struct arrival {
    int64_t ts;
    int64_t dur; /* Or UNFINISHED. */
};

enum placement {
    COMES_AFTER,
    COMES_INSIDE,
    STRADDLES_END,
};

/* Intervals exclude their end, except that an instant holds other instants of its time. */
static enum placement placement_in(const struct slice *closed, struct arrival next)
{
    const int64_t end = end_of(closed);
    if (next.ts >= end)
        return next.ts == end && !closed->dur && !next.dur ? COMES_INSIDE : COMES_AFTER;
    return next.dur != UNFINISHED && time_add(next.ts, next.dur) > end ? STRADDLES_END
                                                                       : COMES_INSIDE;
}

/* Looks at the closed slices that have no open one inside them, and takes a level off the stack for
 * each that is over. That need not be its own, if an end event closed it before its child's end. */
static bool retire_closed(struct slice_stack *stack, struct arrival next)
{
    const struct slice *slices = stack->slices.items;
    enum placement placement = COMES_AFTER;
    uint32_t over = 0;
    for (uint32_t levels = stack->depth;
         levels && !is_open(&slices[levels - 1]) && placement != STRADDLES_END; levels--) {
        placement = placement_in(&slices[levels - 1], next);
        over += placement == COMES_AFTER;
    }
    stack->depth -= over;
    stack->closed -= over;
    return placement != STRADDLES_END;
}

/* The innermost slice that ended before `ts` with an open one still inside it, or NULL. */
static struct slice *outlived_ancestor(const struct slice_stack *stack, int64_t ts)
{
    if (stack->closed == stack->depth)
        return NULL;
    struct slice *slice = top_of(stack);
    uint32_t closed_below = stack->closed;
    for (; !is_open(slice); slice--)
        closed_below--;
    while (closed_below) {
        slice--;
        if (!is_open(slice) && end_of(slice) < ts)
            return slice;
        closed_below -= !is_open(slice);
    }
    return NULL;
}

/* Nothing outlives its ancestor: all inside it end when it did, and leave the stack with it. */
static COLD void end_with(struct slice_stacks *all, struct slice_stack *stack,
                          const struct slice *ancestor)
{
    import_count(all->import, STAT_misplaced_end_event);
    for (; top_of(stack) != ancestor; pop(stack)) {
        set_end(all, stack, top_of(stack), end_of(ancestor));
        store_args(all, top_of(stack));
    }
    pop(stack);
}

static NOINLINE bool clear_the_way(struct slice_stacks *all, struct slice_stack *stack,
                                   struct arrival next)
{
    while (retire_closed(stack, next)) {
        const struct slice *ancestor = outlived_ancestor(stack, next.ts);
        if (!ancestor)
            return true;
        end_with(all, stack, ancestor);
    }
    return false;
}

/* Leaves on the stack what holds the next slice. False if that straddles the end of another. */
static bool advance(struct slice_stacks *all, struct slice_stack *stack, struct arrival next)
{
    if (LIKELY(!stack->closed))
        return true;
    /* The usual one is an instant, which is over by the next event. */
    const struct slice *top = top_of(stack);
    if (stack->closed > 1 || top->dur != 0 || top->ts >= next.ts)
        return clear_the_way(all, stack, next);
    pop(stack);
    return true;
}

static struct slice *push(struct slice_stacks *all, struct slice_stack *stack, struct arrival next,
                          uint32_t track, string_id category, string_id name)
{
    if (UNLIKELY(stack->depth == SLICE_DEPTH_MAX)) {
        import_count(all->import, STAT_slice_max_depth_exceeded);
        return NULL;
    }
    struct slice *slice = VEC_AT(&stack->slices, stack->depth);
    const int64_t id = slice_row_count(all->db), depth = stack->depth++;
    slice->id = id;
    slice->ts = next.ts;
    slice->dur = next.dur;
    slice->category = category;
    slice->name = name;
    slice->thread_ts = slice->thread_instruction_count = NULL_CELL;
    slice->packed = slice->more_packed = NULL;
    slice->args.count = 0;
    slice->has_mendable_args = false;
    const int64_t parent_gap = id - slice[-(depth > 0)].id;
    slice->row = slice_row_put(all->db, (struct slice_row){
                                            .ts = next.ts,
                                            .dur = next.dur,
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
    time_span_cover(all->covered, next.ts);

    if (UNLIKELY(stack->on_next)) {
        slice_callback *callback = stack->on_next;
        stack->on_next = NULL;
        callback(all->import, track, slice);
    }
    return slice;
}

struct slice *stacks_begin(struct slice_stacks *all, int64_t ts, uint32_t track, string_id category,
                           string_id name)
{
    struct slice_stack *stack = stack_of(all, track);
    const struct arrival next = {ts, UNFINISHED};
    advance(all, stack, next);
    return push(all, stack, next, track, category, name);
}

struct slice *stacks_begin_unnestable(struct slice_stacks *all, int64_t ts, uint32_t track,
                                      string_id name)
{
    struct slice_stack *stack = stack_of(all, track);
    stack->unnestable_begins++;
    stack->unnestable_last_ts = ts;
    return stack->depth
               ? NULL
               : push(all, stack, (struct arrival){ts, UNFINISHED}, track, NULL_STRING, name);
}

static bool has_instant_on_top(const struct slice_stack *stack, int64_t ts)
{
    return top_of(stack)->dur == 0 && top_of(stack)->ts == ts;
}

struct slice *stacks_try_complete(struct slice_stacks *all, int64_t ts, int64_t dur, uint32_t track,
                                  string_id category, string_id name, bool *straddles)
{
    struct slice_stack *stack = stack_of(all, track);
    const struct arrival next = {ts, dur};
    *straddles = false;
    if (dur < 0) {
        import_count(all->import, STAT_slice_negative_duration);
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
        *straddles = !advance(all, stack, next);
    struct slice *slice = *straddles ? NULL : push(all, stack, next, track, category, name);
    if (slice) {
        stack->closed++;
        hold_closed(all, slice);
        all->covered->last = MAX(all->covered->last, end_of(slice));
    }
    return slice;
}

static struct slice *innermost_open(const struct slice_stack *stack, string_id category,
                                    string_id name)
{
    for (uint32_t depth = stack->depth; depth-- > 0;) {
        struct slice *slice = &stack->slices.items[depth];
        if (is_open(slice) && (!category || category == slice->category) &&
            (!name || !slice->name || name == slice->name))
            return slice;
    }
    return NULL;
}

/* The list to which more arguments can be appended. */
static struct spelled_args *unpacked_args(struct slice *slice)
{
    if (slice->packed) {
        packed_args_spell(slice->packed, &slice->args);
        packed_args_spell(slice->more_packed, &slice->args);
        slice->packed = slice->more_packed = NULL;
    }
    return &slice->args;
}

static NOINLINE void add_unnestable_args(struct slice_stacks *all, const struct slice_stack *stack,
                                         struct slice *slice)
{
    const string_id count = all->begin_count_key, last = all->last_begin_key;
    stacks_add_arg(all, slice, &(struct arg){count, count, ARG_INT, stack->unnestable_begins});
    stacks_add_arg(all, slice, &(struct arg){last, last, ARG_INT, stack->unnestable_last_ts});
}

struct slice *stacks_end(struct slice_stacks *all, int64_t ts, uint32_t track, string_id category,
                         string_id name)
{
    struct slice_stack *stack = stack_of(all, track);
    advance(all, stack, (struct arrival){ts, UNFINISHED});
    struct slice *slice = innermost_open(stack, category, name);
    if (!slice)
        return NULL;
    set_end(all, stack, slice, ts);
    if (stack->unnestable_begins)
        add_unnestable_args(all, stack, slice);
    if (slice == top_of(stack))
        pop(stack);
    return hold_closed(all, slice);
}

struct slice *stacks_find_open(struct slice_stacks *all, uint32_t track, string_id category,
                               string_id name)
{
    return innermost_open(stack_of(all, track), category, name);
}

struct slice *stacks_top(struct slice_stacks *all, uint32_t track)
{
    const struct slice_stack *stack = stack_of(all, track);
    return stack->depth ? top_of(stack) : NULL;
}

void stacks_await(struct slice_stacks *all, uint32_t track, slice_callback *callback)
{
    VEC_AT(&all->stacks, track)->on_next = callback;
}

void stacks_add_arg(struct slice_stacks *all, struct slice *slice, const struct arg *arg)
{
    spelled_args_add(unpacked_args(slice), &all->db->strings, arg);
    all->just_closed_has_args |= slice == all->just_closed;
}

void stacks_add_packed(struct slice_stacks *all, struct slice *slice, struct packed_args *packed)
{
    all->just_closed_has_args |= slice == all->just_closed;
    if (!slice_has_args(slice))
        slice->packed = packed;
    else if (slice->packed && !slice->more_packed)
        slice->more_packed = packed;
    else
        packed_args_spell(packed, unpacked_args(slice));
}

void stacks_mend_args(struct slice *slice, size_t added, slice_args_mender *mend)
{
    if (slice->has_mendable_args) {
        struct spelled_args *args = unpacked_args(slice);
        mend(args, args->count - added);
    }
    slice->has_mendable_args = true;
}

void stacks_finish(struct slice_stacks *all)
{
    VEC_FOR_EACH (stack, &all->stacks)
        VEC_FOR_EACH (slice, &stack->slices)
            store_args(all, slice);
    slice_args_flush(&all->args);
}
