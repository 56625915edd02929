/* Android's frame timeline: when each frame should have been shown, and when it was. SurfaceFlinger
 * reports display frames, and the surface frames of apps that went into them, which flows link. */
#include "model/flows.h"
#include "model/threads.h"
#include "model/track_sets.h"
#include "parser/graphics/graphics.h"
#include "parser/graphics/jank.h"

#include <inttypes.h>

/* Some devices report a frame that was never shown at the end of time. */
#define LATEST_REAL_TS (INT64_MAX - INT64_C(10000000000))

/* The four kinds of frame keep the same things under different field numbers. 0 is none. */
struct frame_layout {
    bool is_actual, is_surface;
    uint8_t cookie, token, pid, display_frame_token, layer_name;
    uint8_t present_type, present_type_experimental, jank_type, jank_type_experimental;
    uint8_t on_time_finish, gpu_composition, prediction_type, jank_severity_type;
    uint8_t present_delay_millis, jank_severity_score, jank_debug_metadata;
};

#define AT(message, member) .member = FrameTimelineEvent_##message##_##member
#define FRAME(message) AT(message, cookie), AT(message, token), AT(message, pid)
#define SURFACE(message) \
    .is_surface = true, AT(message, display_frame_token), AT(message, layer_name)
#define ACTUAL(message)                                                                          \
    .is_actual = true, AT(message, present_type), AT(message, present_type_experimental),        \
    AT(message, jank_type), AT(message, jank_type_experimental), AT(message, on_time_finish),    \
    AT(message, gpu_composition), AT(message, prediction_type), AT(message, jank_severity_type), \
    AT(message, present_delay_millis), AT(message, jank_severity_score),                         \
    AT(message, jank_debug_metadata)

static const struct frame_layout layouts[] = {
    [FrameTimelineEvent_expected_display_frame_start] = {FRAME(ExpectedDisplayFrameStart)},
    [FrameTimelineEvent_actual_display_frame_start] = {FRAME(ActualDisplayFrameStart),
                                                       ACTUAL(ActualDisplayFrameStart)},
    [FrameTimelineEvent_expected_surface_frame_start] = {FRAME(ExpectedSurfaceFrameStart),
                                                         SURFACE(ExpectedSurfaceFrameStart)},
    [FrameTimelineEvent_actual_surface_frame_start] = {FRAME(ActualSurfaceFrameStart),
                                                       SURFACE(ActualSurfaceFrameStart),
                                                       ACTUAL(ActualSurfaceFrameStart)},
};

struct frame {
    const struct frame_layout *layout;
    struct field_set fields;
};

#define FIELD(frame, member) (fields_get(&(frame)->fields, (frame)->layout->member))

typedef VEC(int64_t) slice_list;

struct frame_timeline {
    struct map open_frames;     /* Their struct track_set, by cookie. */
    struct map expected_tokens; /* By process and token. */
    struct map surface_slices;  /* A slice_list, by the token of a display frame yet to come. */
    struct arg_list args;
};

IMPORT_STATE(frame_timeline, struct frame_timeline)

static const struct track_kind expected_kind = {
    "android_expected_frame_timeline", TRACK_OF_SLICES, {{"upid"}}, "Expected Timeline"};
static const struct track_kind actual_kind = {
    "android_actual_frame_timeline", TRACK_OF_SLICES, {{"upid"}}, "Actual Timeline"};

static const char *const present_types[] = {"Unspecified Present", "On-time Present",
                                            "Late Present",        "Early Present",
                                            "Dropped Frame",       "Unknown Present"};
static const char *const prediction_types[] = {"Unspecified Prediction", "Valid Prediction",
                                               "Expired Prediction", "Unknown Prediction"};
static const char *const severities[] = {"Unknown", "None", "Partial", "Full"};
static const char *const fence_states[] = {"Unknown", "Latched Signaled", "Latched Unsignaled",
                                           "Delayed Latch Fence Unsignaled"};

static void add_word(struct arg_list *args, const char *key, const char *word)
{
    args_add_string(args, key, bytes_of(word));
}

/* The first name is for a missing value. One that is given must have one of the others. */
static const char *checked_name(struct import *import, struct field field, const char *const *names,
                                size_t count)
{
    if (field.value > 0 && field.value < count)
        return names[field.value];
    if (field.number)
        import_count(import, STAT_frame_timeline_event_parser_errors);
    return names[0];
}

struct verdict_keys {
    const char *present, *jank, *tag;
};

static void add_verdict(struct import *import, const struct frame *frame, struct field present,
                        uint32_t jank, const struct verdict_keys *keys)
{
    struct arg_list *args = &frame_timeline(import)->args;
    bool dropped = present.value == FrameTimelineEvent_PRESENT_DROPPED;
    add_word(args, keys->present,
             checked_name(import, present, present_types, COUNT_OF(present_types)));
    args_add(args, keys->jank, ARG_STRING, jank_reasons(import->db, jank));
    add_word(args, keys->tag,
             frame->layout->is_surface ? jank_tag_of_surface(jank, dropped)
                                       : jank_tag_of_display(jank));
}

static void add_outcome(struct import *import, const struct frame *frame, struct arg_list *args)
{
    static const struct verdict_keys usual = {"Present type", "Jank type", "Jank tag"};
    static const struct verdict_keys experimental = {
        "Present type (experimental)", "Jank type (experimental)", "Jank tag (experimental)"};
    uint32_t jank = (uint32_t)FIELD(frame, jank_type).value;
    add_verdict(import, frame, FIELD(frame, present_type), jank, &usual);
    add_verdict(import, frame, FIELD(frame, present_type_experimental),
                (uint32_t)FIELD(frame, jank_type_experimental).value, &experimental);
    /* Older devices give no severity, but a frame without jank has none. */
    uint64_t severity = FIELD(frame, jank_severity_type).value;
    if (!FIELD(frame, jank_severity_type).number && jank == FrameTimelineEvent_JANK_NONE)
        severity = FrameTimelineEvent_SEVERITY_NONE;
    add_word(args, "Jank severity type", NAME_OR(severities, severity, severities[0]));
    add_word(args, "Prediction type",
             checked_name(import, FIELD(frame, prediction_type), prediction_types,
                          COUNT_OF(prediction_types)));
    args_add(args, "On time finish", ARG_INT, FIELD(frame, on_time_finish).value != 0);
    args_add(args, "GPU composition", ARG_INT, FIELD(frame, gpu_composition).value != 0);
    args_add_real(args, "Present Delay (ms)", field_float(FIELD(frame, present_delay_millis)));
    args_add_real(args, "Jank Severity Score", field_float(FIELD(frame, jank_severity_score)));
    args_add_real(args, "Jank Metadata (debugging only)",
                  field_float(FIELD(frame, jank_debug_metadata)));
}

static void add_display_outcome(const struct field_set *fields, struct arg_list *args)
{
    struct field latched =
        fields_get(fields, FrameTimelineEvent_ActualDisplayFrameStart_latched_unsignaled_count);
    struct field addressable = fields_get(
        fields, FrameTimelineEvent_ActualDisplayFrameStart_addressable_unsignaled_latch_count);
    if (latched.number)
        args_add(args, "Latched unsignaled count", ARG_INT, (int64_t)latched.value);
    if (addressable.number)
        args_add(args, "Addressable unsignaled latch count", ARG_INT, (int64_t)addressable.value);
}

static void add_surface_outcome(const struct field_set *fields, struct arg_list *args)
{
    struct field animation =
        fields_get(fields, FrameTimelineEvent_ActualSurfaceFrameStart_animation_time_millis);
    struct field jitter =
        fields_get(fields, FrameTimelineEvent_ActualSurfaceFrameStart_vsync_resynced_jitter_millis);
    struct field is_buffer =
        fields_get(fields, FrameTimelineEvent_ActualSurfaceFrameStart_is_buffer);
    struct field fence =
        fields_get(fields, FrameTimelineEvent_ActualSurfaceFrameStart_latched_fence_state);
    if (animation.number)
        args_add_real(args, "Animation Time (ms)", field_float(animation));
    args_add_real(args, "Vsync Resynced Jitter (ms)", field_float(jitter));
    add_word(args, "Is Buffer?", is_buffer.value ? "Yes" : is_buffer.number ? "No" : "Unspecified");
    if (fence.number)
        add_word(args, "Latched fence state", NAME_OR(fence_states, fence.value, fence_states[0]));
}

static struct arg_list *frame_args(struct import *import, const struct frame *frame)
{
    struct arg_list *args = &frame_timeline(import)->args;
    if (!args->add_text)
        *args = args_new(import->db);
    int64_t token = (int64_t)FIELD(frame, token).value;
    if (frame->layout->is_surface) {
        args_add(args, "Surface frame token", ARG_INT, token);
        args_add_string(args, "Layer name", FIELD(frame, layer_name).bytes);
        token = (int64_t)FIELD(frame, display_frame_token).value;
    }
    args_add(args, "Display frame token", ARG_INT, token);
    if (frame->layout->is_actual) {
        add_outcome(import, frame, args);
        (frame->layout->is_surface ? add_surface_outcome : add_display_outcome)(&frame->fields,
                                                                                args);
    }
    return args;
}

/* An app starts on a frame before SurfaceFlinger does, so surface frames come first. */
static void link_frames(struct import *import, const struct frame *frame, int64_t slice)
{
    struct map *waiting = &frame_timeline(import)->surface_slices;
    if (frame->layout->is_surface) {
        slice_list *surfaces =
            map_object(waiting, FIELD(frame, display_frame_token).value, sizeof *surfaces);
        VEC_PUSH(surfaces, slice);
        return;
    }
    slice_list *surfaces = map_find_object(waiting, FIELD(frame, token).value);
    if (!surfaces)
        return;
    VEC_FOR_EACH (surface, surfaces)
        flow_connect(import, *surface, slice);
    VEC_FREE(surfaces);
    pool_release(surfaces, sizeof *surfaces);
    map_remove(waiting, FIELD(frame, token).value);
}

/* All the layers that a process draws for one token have the same expectation. */
static bool repeats_expectation(struct import *import, const struct frame *frame, uint32_t upid)
{
    if (frame->layout->is_actual || !frame->layout->is_surface)
        return false;
    uint64_t key = key_mix(upid, FIELD(frame, token).value);
    return (*map_slot(&frame_timeline(import)->expected_tokens, key))++ > 0;
}

static bool begin_frame(struct import *import, int64_t ts, const struct frame_layout *layout,
                        struct bytes message)
{
    struct frame frame = {layout};
    if (!fields_read(&frame.fields, message) || !FIELD(&frame, cookie).number ||
        !FIELD(&frame, token).number || !FIELD(&frame, pid).number ||
        (layout->is_surface && !FIELD(&frame, display_frame_token).number))
        return false;
    uint32_t upid = process_get(import, (uint32_t)FIELD(&frame, pid).value);
    struct track_set *tracks =
        track_set_get(import, layout->is_actual ? &actual_kind : &expected_kind, DIMENSIONS(upid));
    uint64_t cookie = FIELD(&frame, cookie).value;
    *map_slot(&frame_timeline(import)->open_frames, cookie) = (uintptr_t)tracks;
    if (repeats_expectation(import, &frame, upid))
        return true;
    string_id name = intern_printf(import->db, "%" PRId64, (int64_t)FIELD(&frame, token).value);
    struct slice *slice = slice_begin(import, ts, track_set_begin(import, tracks, (int64_t)cookie),
                                      NULL_STRING, name);
    slice_add_args(import, slice, frame_args(import, &frame));
    if (layout->is_actual)
        link_frames(import, &frame, slice_id(slice));
    return true;
}

static bool end_frame(struct import *import, int64_t ts, struct bytes message)
{
    struct field cookie = proto_find(message, FrameTimelineEvent_FrameEnd_cookie);
    if (!cookie.number)
        return false;
    struct map *open_frames = &frame_timeline(import)->open_frames;
    struct track_set *tracks = map_find_object(open_frames, cookie.value);
    if (tracks)
        slice_end(import, ts, track_set_end(import, tracks, (int64_t)cookie.value), NULL_STRING,
                  NULL_STRING);
    else
        import_count(import, STAT_frame_timeline_unpaired_end_event);
    map_remove(open_frames, cookie.value);
    return true;
}

static bool apply_event(struct import *import, const struct packet *packet)
{
    PROTO_FOR_EACH (event, packet->payload) {
        if (event.number == FrameTimelineEvent_frame_end)
            return end_frame(import, packet->ts, event.bytes);
        if (event.number < COUNT_OF(layouts))
            return begin_frame(import, packet->ts, &layouts[event.number], event.bytes);
    }
    return false;
}

void frame_timeline_apply(struct import *import, const struct packet *packet)
{
    if (packet->ts >= LATEST_REAL_TS || !apply_event(import, packet))
        import_count(import, STAT_frame_timeline_event_parser_errors);
}
