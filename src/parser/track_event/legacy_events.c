/* Events that give a phase of Chrome's JSON format in place of a type. */
#include "generated/wire/track_event.h"
#include "model/flows.h"
#include "model/legacy_async.h"
#include "model/threads.h"
#include "model/track_kinds.h"
#include "parser/track_event/event.h"
#include "parser/track_event/fields.h"
#include "parser/v8_samples.h"

static const struct legacy_event *legacy_of(const struct event *event)
{
    static const struct legacy_event none;
    return event->details ? &event->details->legacy : &none;
}

static bool has(const struct event *event, uint32_t field)
{
    return legacy_of(event)->present & FIELD_BIT(field);
}

static bool is_one_of(char phase, const char *phases)
{
    return phase && strchr(phases, phase);
}

static uint8_t instant_scope(const struct event *event)
{
    return is_one_of(legacy_of(event)->phase, "iI") ? legacy_of(event)->instant_scope : UINT8_MAX;
}

bool legacy_event_place(struct event *event)
{
    if (is_one_of(legacy_of(event)->phase, "benSTpF"))
        event->writer_utid = event->utid;
    uint8_t scope = instant_scope(event);
    if (scope == TrackEvent_LegacyEvent_SCOPE_UNSPECIFIED ||
        scope == TrackEvent_LegacyEvent_SCOPE_THREAD)
        return event->utid != NO_ID;
    if (scope == TrackEvent_LegacyEvent_SCOPE_PROCESS && event->upid == NO_ID)
        return false;
    if (scope == TrackEvent_LegacyEvent_SCOPE_PROCESS ||
        scope == TrackEvent_LegacyEvent_SCOPE_GLOBAL) {
        event->writer_utid = event->utid;
        event->utid = NO_ID;
    }
    return true;
}

void legacy_event_add_flow(const struct event *event, const struct slice *slice)
{
    const struct legacy_event *legacy = legacy_of(event);
    if (!has(event, TrackEvent_LegacyEvent_bind_id))
        return;
    if (legacy->flow_direction == TrackEvent_LegacyEvent_FLOW_OUT)
        flow_begin(event->import, slice, legacy->bind_id);
    else if (legacy->flow_direction == TrackEvent_LegacyEvent_FLOW_INOUT)
        flow_step(event->import, slice, legacy->bind_id);
    else if (legacy->flow_direction == TrackEvent_LegacyEvent_FLOW_IN)
        flow_end(event->import, slice, legacy->bind_id, false);
    else
        import_count(event->import, STAT_flow_without_direction);
}

/* Nestable events with one id are kept apart by their category, and the others by their name. */
static string_id async_scope(const struct event *event)
{
    struct database *db = event->import->db;
    const struct legacy_event *legacy = legacy_of(event);
    if (!legacy->id_scope)
        return is_one_of(legacy->phase, "ben") ? event->shape->category : event->shape->name;
    return intern_printf(db, "%.*s:%.*s", BYTES_FORMAT(text_of(db, event->shape->category)),
                         BYTES_FORMAT(packed_text_bytes(event->store, legacy->id_scope)));
}

static uint32_t async_track(const struct event *event, enum track_use use, enum async_phase phase)
{
    /* The track that the event names gets its row too, although the slice goes elsewhere. */
    if (event->track)
        event_track(event, use);
    bool is_local = !has(event, TrackEvent_LegacyEvent_unscoped_id) &&
                    !has(event, TrackEvent_LegacyEvent_global_id);
    if (is_local && (!has(event, TrackEvent_LegacyEvent_local_id) || event->upid == NO_ID))
        return NO_ID;
    const struct legacy_async_event async = {
        .phase = phase,
        .name = event->shape->name,
        .scope = async_scope(event),
        .upid = event->upid == NO_ID ? event->import->idle_upid : event->upid,
        .id = (int64_t)legacy_of(event)->id,
        .id_is_process_scoped = is_local,
    };
    return legacy_async_track(event->import, &async);
}

/* As in Perfetto, it is the step 'T' that frees the id's track, and not the end 'F'. */
static bool apply_async(const struct event *event, char phase)
{
    enum track_use use = is_one_of(phase, "bS")   ? USE_BEGIN
                         : is_one_of(phase, "eF") ? USE_END
                                                  : USE_INSTANT;
    enum async_phase on_track = use == USE_BEGIN         ? ASYNC_BEGIN
                                : is_one_of(phase, "eT") ? ASYNC_END
                                                         : ASYNC_INSTANT;
    uint32_t track = async_track(event, use, on_track);
    if (track == NO_ID)
        return false;
    if (use == USE_BEGIN)
        event_add_slice(event, SLICE_BEGIN, track, false);
    else if (use == USE_END)
        event_add_slice(event, SLICE_END, track, false);
    else if (phase == 'n')
        event_add_slice(event, SLICE_INSTANT, track, false);
    else
        event_add_args(event, slice_instant(event->import, event->ts, track, event->shape->category,
                                            event->shape->name));
    return true;
}

static bool apply_instant(const struct event *event)
{
    uint32_t track = event_track(event, USE_INSTANT);
    if (instant_scope(event) == TrackEvent_LegacyEvent_SCOPE_GLOBAL)
        track = chrome_instant_track(event->import, NO_ID);
    else if (instant_scope(event) == TrackEvent_LegacyEvent_SCOPE_PROCESS)
        track = chrome_instant_track(event->import, event->upid);
    if (track != NO_ID)
        event_add_slice(event, SLICE_INSTANT, track, event->utid != NO_ID);
    return track != NO_ID;
}

static bool apply_begin_or_end(const struct event *event, enum track_use use)
{
    uint32_t track = event->utid == NO_ID ? NO_ID : event_track(event, use);
    if (track != NO_ID)
        event_add_slice(event, use == USE_BEGIN ? SLICE_BEGIN : SLICE_END, track, true);
    return track != NO_ID;
}

static bool apply_complete(const struct event *event)
{
    struct import *import = event->import;
    const struct legacy_event *legacy = legacy_of(event);
    uint32_t track =
        event->utid == NO_ID || legacy->dur < 0 ? NO_ID : event_track(event, USE_UNSHARED);
    if (track == NO_ID)
        return false;
    struct slice *slice = slice_complete(import, event->ts, legacy->dur, track,
                                         event->shape->category, event->shape->name);
    event_add_args(event, slice);
    slice_set_thread_start(import, slice, event->thread_ts, event->instructions);
    slice_set_thread_usage(
        import, slice, event->thread_ts == NULL_CELL ? NULL_CELL : legacy->thread_dur,
        event->instructions == NULL_CELL ? NULL_CELL : legacy->instruction_delta);
    event_add_flows(event, slice);
    return true;
}

static bool apply_flow(const struct event *event)
{
    struct import *import = event->import;
    const struct legacy_event *legacy = legacy_of(event);
    if (!has(event, TrackEvent_LegacyEvent_unscoped_id)) {
        import_count(import, STAT_flow_invalid_id);
        return false;
    }
    uint64_t id = flow_legacy_id(import, legacy->id, event->shape->category, event->shape->name);
    uint32_t track = event_track(event, USE_UNSHARED);
    if (track == NO_ID)
        return false;
    if (legacy->phase == 's')
        flow_begin(import, slice_top(import, track), id);
    else if (legacy->phase == 't')
        flow_step(import, slice_top(import, track), id);
    else if (legacy->binds_to_enclosing)
        flow_end(import, slice_top(import, track), id, false);
    else
        flow_end_at_next_slice(import, track, id);
    return true;
}

/* Its deferred steps are still run: it may hold a log message. */
static bool skip(const struct event *event)
{
    ++*stats_at(event->import->stats, STAT_tracemill_legacy_events_skipped,
                (uint8_t)legacy_of(event)->phase);
    if (event->utid != NO_ID)
        event_gather_args(event, NULL)->count = 0;
    return event->utid != NO_ID;
}

static bool apply_v8_samples(const struct event *event)
{
    const struct sequence_thread *thread = event->shape->thread;
    const struct v8_session_id session = {legacy_of(event)->id, thread ? thread->pid : 0,
                                          thread ? (uint32_t)thread->tid : 0, CLOCK_KEY_MONOTONIC};
    struct arg_list *args = event_gather_args(event, NULL);
    if (!v8_samples_add(event->import, &session, args))
        import_count(event->import, STAT_legacy_v8_cpu_profile_invalid_sample);
    args->count = 0;
    return event->utid != NO_ID;
}

static bool apply_metadata(const struct event *event)
{
    struct import *import = event->import;
    struct bytes what = text_of(import->db, event->shape->name);
    bool names_thread = bytes_equal(what, BYTES("thread_name"));
    if (!names_thread && !bytes_equal(what, BYTES("process_name"))) {
        if (what.data)
            skip(event);
        return what.data;
    }
    struct bytes annotation = packed_text_bytes(event->store, event->details->first_annotation);
    if (!annotation.data || (names_thread ? event->utid : event->upid) == NO_ID)
        return false;
    struct bytes name = proto_find(annotation, DebugAnnotation_string_value).bytes;
    if (name.size && names_thread)
        thread_set_name(import, event->utid, intern(import->db, name), THREAD_NAME_DESCRIPTOR_TYPE);
    else if (name.size)
        process_set_name(import, event->upid, intern(import->db, name), PROCESS_NAME_DESCRIPTOR);
    return true;
}

bool legacy_event_apply(const struct event *event)
{
    char phase = legacy_of(event)->phase;
    if (phase == 'X')
        return apply_complete(event);
    if (phase == 'B' || phase == 'E')
        return apply_begin_or_end(event, phase == 'B' ? USE_BEGIN : USE_END);
    if (is_one_of(phase, "iIR"))
        return apply_instant(event);
    if (is_one_of(phase, "benSTpF"))
        return apply_async(event, phase);
    if (is_one_of(phase, "stf"))
        return apply_flow(event);
    if (phase == 'P')
        return apply_v8_samples(event);
    return phase == 'M' ? apply_metadata(event) : skip(event);
}
