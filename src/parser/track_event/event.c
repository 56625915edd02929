#include "parser/track_event/event.h"

#include "generated/wire/track_event.h"
#include "model/counters.h"
#include "model/flows.h"
#include "model/states.h"
#include "model/threads.h"
#include "parser/track_event/fields.h"

#include <math.h>

static bool has_legacy(const struct event *event, uint32_t field)
{
    return event->details && event->details->legacy.present & FIELD_BIT(field);
}

static bool has_steps(const struct event *event)
{
    return event->details && event->details->step_count;
}

uint32_t event_track(const struct event *event, enum track_use use)
{
    struct import *import = event->import;
    struct declared_track *declared = event->track;
    if (!declared)
        return event->utid == NO_ID ? NO_ID : thread_track(import, event->utid);
    if (UNLIKELY(!declared->is_open) &&
        !declared_track_open(import, declared, event->shape->name,
                             declared->uuid && event->shape->flags & SHAPE_SEQUENCE_IS_WHOLE))
        return NO_ID;
    if (LIKELY(!declared->set))
        return declared->track;
    uint32_t track = NO_ID;
    if (use == USE_BEGIN || use == USE_INSTANT)
        track = declared_track_begin(import, declared);
    if (use == USE_END || use == USE_INSTANT)
        track = declared_track_end(import, declared);
    return track;
}

static bool place_on_declared_track(struct event *event)
{
    struct import *import = event->import;
    struct declared_track *declared = event->track;
    if (UNLIKELY(!declared->is_resolved) && !declared_track_resolve(import, declared))
        return false;
    event->utid = declared->utid;
    event->upid = declared->upid;
    const struct sequence_thread *writer = event->shape->thread;
    if (declared->utid == NO_ID && writer) {
        uint32_t utid = thread_get_in_process(import, (uint32_t)writer->tid, writer->pid);
        if (declared->upid == NO_ID || thread_process(import, utid) == declared->upid)
            event->writer_utid = utid;
    }
    return true;
}

/* An event with no uuid is on the thread that it or its sequence names, or on the default track. */
static bool place_by_ids(struct event *event)
{
    const struct sequence_thread *writer = event->shape->thread;
    bool names_pid = has_legacy(event, TrackEvent_LegacyEvent_pid_override);
    bool names_tid = has_legacy(event, TrackEvent_LegacyEvent_tid_override);
    if (!names_pid && !(writer && (names_tid || event->shape->flags & SHAPE_NAMES_NO_TRACK))) {
        event->track = declared_track_get(event->import, 0);
        return true;
    }
    uint32_t pid = writer ? writer->pid : 0;
    int64_t tid = writer ? writer->tid : 0;
    bool is_sandboxed = (uint64_t)tid > UINT32_MAX;
    if (names_pid) {
        pid = event->details->legacy.pid;
        tid = -1; /* For events of a process that name no thread. */
    }
    if (names_tid)
        tid = is_sandboxed ? sandboxed_tid(event->details->legacy.tid, pid)
                           : event->details->legacy.tid;
    if (!pid || !tid)
        return false;
    event->track = NULL;
    event->utid = thread_get_in_process(event->import, tid, pid);
    event->upid = thread_process(event->import, event->utid);
    return true;
}

/* Returns the numbers after those that it read. */
static const union event_number *add_legacy_usage(struct event *event,
                                                  const union event_number *number)
{
    static const struct track_kind time_kind = {
        "thread_time", TRACK_OF_COUNTERS, {{"utid"}}, .name = "thread_time"};
    static const struct track_kind instructions_kind = {
        "thread_instructions", TRACK_OF_COUNTERS, {{"utid"}}, .name = "thread_instruction_count"};
    struct import *import = event->import;
    if (event->shape->flags & SHAPE_HAS_THREAD_TIME)
        event->thread_ts = number++->whole;
    if (event->shape->flags & SHAPE_HAS_INSTRUCTIONS)
        event->instructions = number++->whole;
    if (event->utid != NO_ID && event->thread_ts != NULL_CELL)
        counter_add(import, event->ts, track_get(import, &time_kind, DIMENSIONS(event->utid)),
                    (double)event->thread_ts);
    if (event->utid != NO_ID && event->instructions != NULL_CELL)
        counter_add(import, event->ts,
                    track_get(import, &instructions_kind, DIMENSIONS(event->utid)),
                    (double)event->instructions);
    return number;
}

static int64_t whole_part(double value)
{
    return fabs(value) < (double)INT64_MAX ? (int64_t)value : NULL_CELL;
}

static void add_extra_sample(struct event *event, struct declared_track *counter, double value)
{
    if (UNLIKELY(!counter->is_open) &&
        !declared_track_open(event->import, counter, NULL_STRING,
                             event->shape->flags & SHAPE_SEQUENCE_IS_WHOLE))
        return;
    counter_add(event->import, event->ts, counter->track, value);
    if (counter->measure == MEASURES_THREAD_TIME)
        event->thread_ts = whole_part(value);
    else if (counter->measure == MEASURES_INSTRUCTIONS)
        event->instructions = whole_part(value);
}

static void add_extra_counters(struct event *event, uint32_t short_sample,
                               const union event_number *number)
{
    const struct event_shape *shape = event->shape;
    for (size_t i = 0; i < shape->counter_count; i++) {
        struct declared_track *counter = shape->counters[i];
        bool is_short = i + 1 == shape->counter_count && short_sample != NO_SHORT_SAMPLE;
        add_extra_sample(event, counter,
                         is_short ? short_sample * counter->multiplier : number++->real);
    }
}

void event_add_flows(const struct event *event, const struct slice *slice)
{
    if (!slice)
        return;
    if (event->details)
        legacy_event_add_flow(event, slice);
    const union event_number *flow = event->flows;
    for (uint32_t i = 0; i < event->shape->flow_count; i++, flow++)
        flow_pass(event->import, slice, (uint64_t)flow->whole);
    for (uint32_t i = 0; i < event->shape->ending_flow_count; i++, flow++)
        flow_end_if_active(event->import, slice, (uint64_t)flow->whole);
}

void event_add_args(const struct event *event, struct slice *slice)
{
    if (slice && (has_steps(event) || event->writer_utid != NO_ID))
        slice_add_args(event->import, slice, event_gather_args(event, slice));
    else
        slice_add_packed(event->import, slice, packed_args_at(event->store, event->shape->args));
}

static bool needs_slice_id(const struct event *event)
{
    for (size_t i = 0; i < event->details->step_count; i++)
        if (event->details->steps[i].kind == DEFERRED_GPU_FLOWS)
            return true;
    return has_legacy(event, TrackEvent_LegacyEvent_bind_id);
}

/* The steps of an end depend on whether it finds its slice. A new one is taken for granted. */
static NOINLINE void note_gathered_args(const struct event *event, enum slice_edge edge)
{
    const struct slice granted = {.id = NULL_CELL, .ts = event->ts};
    const struct slice *slice =
        edge == SLICE_END || needs_slice_id(event) ? slice_just_noted(event->import) : &granted;
    if (!slice)
        return;
    struct arg_list *args = event_gather_args(event, slice);
    const size_t count = args->count;
    legacy_event_add_flow(event, slice);
    slice_note_args(event->import, args);
    if (event->shape->flags & SHAPE_HAS_ARRAYS)
        slice_note_mending(event->import, count, continue_arrays);
}

void event_add_slice(const struct event *event, enum slice_edge edge, uint32_t track,
                     bool is_on_thread)
{
    struct import *import = event->import;
    const struct event_shape *shape = event->shape;
    const bool gathers = has_steps(event) || has_legacy(event, TrackEvent_LegacyEvent_bind_id);
    struct packed_args *args = gathers ? NULL : packed_args_at(event->store, shape->args);
    slice_note_with(import,
                    (struct slice_event){edge, event->ts, track, shape->category, shape->name},
                    args, is_on_thread ? event->thread_ts : NULL_CELL);
    if (is_on_thread && UNLIKELY(event->instructions != NULL_CELL))
        slice_note_instructions(import, event->instructions);
    if (UNLIKELY(gathers))
        note_gathered_args(event, edge);
    else if (UNLIKELY(shape->flags & SHAPE_HAS_ARRAYS) && args)
        slice_note_mending(import, args->count, continue_arrays);
    if (event->writer_utid != NO_ID && !gathers)
        slice_note_arg_if_new(import, event_writer_key(import), ARG_UINT, event->writer_utid);
    for (uint32_t i = 0; i < shape->flow_count + shape->ending_flow_count; i++)
        slice_note_flow(import, (uint64_t)event->flows[i].whole, i >= shape->flow_count);
}

/* For a begin, end or instant. */
static enum slice_edge edge_of(const struct event_shape *shape)
{
    static const uint8_t edges[] = {[TrackEvent_TYPE_SLICE_BEGIN] = SLICE_BEGIN,
                                    [TrackEvent_TYPE_SLICE_END] = SLICE_END,
                                    [TrackEvent_TYPE_INSTANT] = SLICE_INSTANT};
    return edges[shape->type];
}

static bool apply_slice(const struct event *event, enum track_use use)
{
    uint32_t track = event_track(event, use);
    if (UNLIKELY(track == NO_ID))
        return false;
    event_add_slice(event, edge_of(event->shape), track, event->utid != NO_ID);
    return true;
}

static bool apply_counter(const struct event *event, double value)
{
    struct import *import = event->import;
    uint32_t track = event_track(event, USE_UNSHARED);
    if (track == NO_ID)
        return false;
    int64_t id = counter_add(import, event->ts, track, value);
    if (event->details || event->writer_utid != NO_ID)
        counter_set_args(import, id, args_commit(import->db, event_gather_args(event, NULL)));
    else if (event->shape->args)
        counter_set_args(
            import, id,
            packed_args_id(import->db, packed_args_at(event->store, event->shape->args)));
    return true;
}

static bool apply_state(const struct event *event)
{
    const struct event_shape *shape = event->shape;
    uint32_t track = event->track ? event_track(event, USE_UNSHARED) : NO_ID;
    if (track == NO_ID || event->track->identity.content != TRACK_OF_STATES)
        return false;
    state_update(event->import, event->ts, track, shape->category, shape->name,
                 shape->name ? event_gather_args(event, NULL) : NULL);
    return true;
}

static bool apply(struct event *event, const struct event_body *body)
{
    const struct event_shape *shape = event->shape;
    const union event_number *number = body->numbers + shape->flow_count + shape->ending_flow_count;
    bool has_phase = has_legacy(event, TrackEvent_LegacyEvent_phase);
    if (UNLIKELY(!shape->type && !has_phase))
        return false;
    if (UNLIKELY(event->details))
        stats_add(event->import->stats, STAT_interned_data_tokenizer_errors,
                  event->details->unknown_iids);
    if (!(shape->track ? place_on_declared_track(event) : place_by_ids(event)) ||
        (has_phase && !legacy_event_place(event)))
        return false;
    if (shape->flags & (SHAPE_HAS_THREAD_TIME | SHAPE_HAS_INSTRUCTIONS))
        number = add_legacy_usage(event, number);
    bool is_counter = shape->type == TrackEvent_TYPE_COUNTER;
    add_extra_counters(event, body->short_sample, number + is_counter);
    if (is_counter)
        return apply_counter(event, number->real);
    if (UNLIKELY(shape->type == TrackEvent_TYPE_STATE))
        return apply_state(event);
    if (UNLIKELY(has_phase || shape->type > TrackEvent_TYPE_INSTANT))
        return legacy_event_apply(event);
    static const enum track_use uses[] = {[TrackEvent_TYPE_SLICE_BEGIN] = USE_BEGIN,
                                          [TrackEvent_TYPE_SLICE_END] = USE_END,
                                          [TrackEvent_TYPE_INSTANT] = USE_INSTANT};
    return apply_slice(event, uses[shape->type]);
}

static bool is_ordinary(const struct event_shape *shape)
{
    return !shape->details && shape->track && shape->type >= TrackEvent_TYPE_SLICE_BEGIN &&
           shape->type <= TrackEvent_TYPE_INSTANT &&
           !(shape->flags & (SHAPE_HAS_THREAD_TIME | SHAPE_HAS_INSTRUCTIONS));
}

static NOINLINE FLATTEN void prepare(struct import *import, struct event_shape *shape,
                                     const struct event_store_view *store)
{
    shape->category = packed_text_id(import->db, store, shape->category);
    shape->name = packed_text_id(import->db, store, shape->name);
    shape->track = shape->track_uuid ? declared_track_get(import, shape->track_uuid) : NULL;
    shape->flags |= SHAPE_IS_PREPARED | (is_ordinary(shape) ? SHAPE_IS_ORDINARY : 0);
}

static ALWAYS_INLINE struct event event_of(struct import *import, const struct event_record *record,
                                           const struct event_store_view *store,
                                           const struct event_shape *shape)
{
    return (struct event){
        .import = import,
        .store = store,
        .shape = shape,
        .ts = record->ts,
        .thread_ts = NULL_CELL,
        .instructions = NULL_CELL,
        .flows = ((const struct event_body *)event_store_body(store, record->ref))->numbers,
        .track = shape->track,
        .utid = NO_ID,
        .upid = NO_ID,
        .writer_utid = NO_ID,
    };
}

static NOINLINE void apply_any(struct import *import, const struct event_record *record,
                               const struct event_store_view *store,
                               const struct event_shape *shape)
{
    struct event event = event_of(import, record, store, shape);
    event.details = shape->details ? event_store_value(store, shape->details) : NULL;
    if (UNLIKELY(!apply(&event, event_store_body(store, record->ref))))
        import_count(import, STAT_track_event_parser_errors);
}

/* Most events are ordinary, and on a thread's track that is in use. They skip most of apply(). */
FLATTEN void event_apply(void *import, const struct event_record *record,
                         const struct event_store_view *store)
{
    const struct event_body *body = event_store_body(store, record->ref);
    struct event_shape *shape = event_store_value(store, body->shape);
    if (!(shape->flags & SHAPE_IS_PREPARED))
        prepare(import, shape, store);
    const struct declared_track *track = shape->track;
    if (UNLIKELY(!(shape->flags & SHAPE_IS_ORDINARY) || !track->is_open || track->set ||
                 track->utid == NO_ID)) {
        apply_any(import, record, store, shape);
        return;
    }
    struct event event = event_of(import, record, store, shape);
    event.utid = track->utid;
    event.upid = track->upid;
    add_extra_counters(&event, body->short_sample,
                       body->numbers + shape->flow_count + shape->ending_flow_count);
    event_add_slice(&event, edge_of(shape), track->track, true);
}

FLATTEN void event_foresee(void *import, const struct event_record *record,
                           const struct event_store_view *store)
{
    (void)import;
    const struct event_body *body = event_store_body(store, record->ref);
    const char *shape = event_store_value(store, body->shape);
    PREFETCH_BEYOND(shape, 0);
    PREFETCH_BEYOND(shape, sizeof(struct event_shape));
}
