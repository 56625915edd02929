/* Graphics frame events: what happens to each buffer on its way to the screen. Every event is a
 * slice on its buffer's track, and the phases between events are slices on tracks of their own:
 *
 *     Dequeue --APP--> Queue --GPU--> Acquire      Latch --SF--> Present --Display--> next Present
 */
#include "base/hash.h"
#include "model/slices.h"
#include "model/tracks.h"
#include "parser/graphics/graphics.h"

#include <inttypes.h>

enum phase { PHASE_NONE, PHASE_APP, PHASE_GPU, PHASE_SF };

/* A buffer as one layer uses it. A time is 0 until its event has come. */
struct layer_buffer {
    int64_t dequeue_ts, queue_ts, acquire_ts, latch_ts;
    enum phase phase;
    uint32_t phase_track;
};

struct buffer_events {
    struct map buffers;        /* By layer and buffer id. */
    struct map display_tracks; /* By layer. */
    struct arg_list args;
};

IMPORT_STATE(buffer_events, struct buffer_events)

struct buffer_event {
    int64_t ts, dur;
    uint32_t buffer_id, frame;
    struct field type;
    struct bytes layer;
    string_id layer_label;
    struct layer_buffer *buffer;
};

static uint32_t named_track(struct import *import, string_id name)
{
    static const struct track_kind kind = {
        "graphics_frame_event", TRACK_OF_SLICES, {{"name", DIMENSION_TEXT}}};
    return track_get_named(import, &kind, DIMENSIONS(name), name);
}

static uint32_t buffer_track(struct import *import, const struct buffer_event *event,
                             const char *prefix)
{
    return named_track(import, intern_printf(import->db, "%s%" PRIu32 " %.*s", prefix,
                                             event->buffer_id, BYTES_FORMAT(event->layer)));
}

static struct arg_list *frame_args(struct import *import, const struct buffer_event *event)
{
    struct arg_list *args = &buffer_events(import)->args;
    args_add(args, "frame_number", ARG_INT, event->frame);
    args_add(args, "layer_name", ARG_STRING, event->layer_label);
    return args;
}

static void note_time(struct import *import, const struct buffer_event *event)
{
    switch (event->type.value) {
    case GraphicsFrameEvent_DEQUEUE:
        event->buffer->dequeue_ts = event->ts;
        break;
    case GraphicsFrameEvent_QUEUE:
        event->buffer->queue_ts = event->ts;
        break;
    case GraphicsFrameEvent_ACQUIRE_FENCE:
        event->buffer->acquire_ts = event->ts;
        break;
    case GraphicsFrameEvent_LATCH:
        event->buffer->latch_ts = event->ts;
        break;
    default:
        import_count(import, STAT_graphics_frame_event_parser_errors);
    }
}

static void add_event_slice(struct import *import, const struct buffer_event *event)
{
    /* In the order of GraphicsFrameEvent.BufferEventType. */
    static const char *const names[] = {"unspecified_event",
                                        "Dequeue",
                                        "Queue",
                                        "Post",
                                        "AcquireFenceSignaled",
                                        "Latch",
                                        "HWCCompositionQueued",
                                        "FallbackComposition",
                                        "PresentFenceSignaled",
                                        "ReleaseFenceSignaled",
                                        "Modify",
                                        "Detach",
                                        "Attach",
                                        "Cancel"};
    const char *name =
        NAME_OR(names, event->type.number ? event->type.value : UINT64_MAX, "unknown_event");
    const struct layer_buffer *buffer = event->buffer;
    struct arg_list *args = frame_args(import, event);
    args_add(args, "queue_to_acquire_time", ARG_INT, MAX(buffer->acquire_ts - buffer->queue_ts, 0));
    args_add(args, "acquire_to_latch_time", ARG_INT, buffer->latch_ts - buffer->acquire_ts);
    args_add(args, "latch_to_present_time", ARG_INT, event->ts - buffer->latch_ts);
    uint32_t track = buffer_track(import, event, "Buffer: ");
    struct slice *slice = slice_complete(import, event->ts, event->dur, track, NULL_STRING,
                                         intern_c(import->db, name));
    slice_add_args(import, slice, args);
}

/* A phase is named after its frame, or after its time while the frame is unknown. */
static bool begin_slice(struct import *import, const struct buffer_event *event, uint32_t track)
{
    string_id name = intern_printf(import->db, "%" PRId64, event->frame ? event->frame : event->ts);
    struct slice *slice = slice_begin(import, event->ts, track, NULL_STRING, name);
    slice_add_args(import, slice, frame_args(import, event));
    return slice != NULL;
}

static void begin_phase(struct import *import, const struct buffer_event *event, enum phase phase)
{
    static const char *const prefixes[] = {
        [PHASE_APP] = "APP_", [PHASE_GPU] = "GPU_", [PHASE_SF] = "SF_"};
    struct layer_buffer *buffer = event->buffer;
    buffer->phase_track = buffer_track(import, event, prefixes[phase]);
    buffer->phase = begin_slice(import, event, buffer->phase_track) ? phase : PHASE_NONE;
}

/* NULL if the buffer is not in that phase. */
static struct slice *end_phase(struct import *import, const struct buffer_event *event,
                               enum phase phase)
{
    if (event->buffer->phase != phase)
        return NULL;
    event->buffer->phase = PHASE_NONE;
    return slice_end(import, event->ts, event->buffer->phase_track, NULL_STRING, NULL_STRING);
}

static void set_frame(struct import *import, struct slice *slice, uint32_t frame)
{
    struct arg_list *args = &buffer_events(import)->args;
    slice_set_name(import, slice, intern_printf(import->db, "%" PRIu32, frame));
    args_add(args, "frame_number", ARG_INT, frame);
    slice_add_args(import, slice, args);
}

/* An app phase whose Queue event is missing stays open, as frame 0. */
static void abandon_app_phase(struct import *import, const struct layer_buffer *buffer)
{
    if (buffer->phase == PHASE_APP)
        set_frame(import, slice_find_open(import, buffer->phase_track, NULL_STRING, NULL_STRING),
                  0);
}

static void present(struct import *import, const struct buffer_event *event)
{
    uint64_t *shown_on = map_slot(&buffer_events(import)->display_tracks, event->layer_label);
    if (*shown_on)
        slice_end(import, event->ts, (uint32_t)*shown_on - 1, NULL_STRING, NULL_STRING);
    uint32_t track =
        named_track(import, intern_printf(import->db, "Display_%.*s", BYTES_FORMAT(event->layer)));
    begin_slice(import, event, track);
    *shown_on = (uint64_t)track + 1;
}

static void advance_phase(struct import *import, const struct buffer_event *event)
{
    const struct layer_buffer *buffer = event->buffer;
    switch (event->type.value) {
    case GraphicsFrameEvent_DEQUEUE:
        abandon_app_phase(import, buffer);
        begin_phase(import, event, PHASE_APP);
        break;
    case GraphicsFrameEvent_QUEUE: {
        struct slice *drawing = end_phase(import, event, PHASE_APP);
        if (drawing)
            set_frame(import, drawing, event->frame);
        /* The GPU may have finished before the buffer was queued. */
        if (!drawing || buffer->acquire_ts <= buffer->dequeue_ts)
            begin_phase(import, event, PHASE_GPU);
        break;
    }
    case GraphicsFrameEvent_ACQUIRE_FENCE:
        end_phase(import, event, PHASE_GPU);
        break;
    case GraphicsFrameEvent_LATCH:
        abandon_app_phase(import, buffer);
        begin_phase(import, event, PHASE_SF);
        break;
    case GraphicsFrameEvent_PRESENT_FENCE:
        end_phase(import, event, PHASE_SF);
        present(import, event);
        break;
    default:
        break;
    }
}

void buffer_event_apply(struct import *import, const struct packet *packet)
{
    struct field message = proto_find(packet->payload, GraphicsFrameEvent_buffer_event);
    struct field_set fields;
    if (!message.number)
        return;
    if (!fields_read(&fields, message.bytes) ||
        !fields_have(&fields, GraphicsFrameEvent_BufferEvent_buffer_id)) {
        import_count(import, STAT_graphics_frame_event_parser_errors);
        return;
    }
    struct buffer_events *state = buffer_events(import);
    if (!state->args.add_text)
        state->args = args_new(import->db);
    struct buffer_event event = {
        .ts = packet->ts,
        .dur = (int64_t)fields_number(&fields, GraphicsFrameEvent_BufferEvent_duration_ns),
        .buffer_id = (uint32_t)fields_number(&fields, GraphicsFrameEvent_BufferEvent_buffer_id),
        .frame = (uint32_t)fields_number(&fields, GraphicsFrameEvent_BufferEvent_frame_number),
        .type = fields_get(&fields, GraphicsFrameEvent_BufferEvent_type),
        .layer = fields_bytes(&fields, GraphicsFrameEvent_BufferEvent_layer_name),
    };
    event.layer_label = intern(import->db, event.layer.data ? event.layer : BYTES("no_layer_name"));
    event.buffer =
        map_object(&state->buffers, hash_bytes(event.layer, event.buffer_id), sizeof *event.buffer);
    note_time(import, &event);
    add_event_slice(import, &event);
    advance_phase(import, &event);
}
