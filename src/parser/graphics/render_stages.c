/* Render stages: the GPU's work, as slices on a set of tracks for each hardware queue.
 *
 * Newer drivers intern the names of queues and stages. Older ones list them in an event's
 * `specifications`, and refer to them by position. */
#include "model/machine.h"
#include "model/slices.h"
#include "model/threads.h"
#include "model/track_sets.h"
#include "parser/graphics/graphics.h"
#include "parser/proto/gpu_flows.h"

#include <inttypes.h>

struct label {
    string_id name, description;
};

struct render_stages {
    VEC(struct label) queues, stages; /* As listed. A queue with no name is unknown. */
    struct map unnamed_queues;        /* Those whose track has a stand-in name. */
};

IMPORT_STATE(render_stages, struct render_stages)

struct stage_event {
    const struct packet *packet;
    struct field_set fields;
    uint32_t gpu, pid;
    uint64_t queue;
};

static struct track_set *queue_tracks(struct import *import, uint32_t gpu, const char *source,
                                      uint64_t queue, string_id name)
{
    static const struct track_kind kind = {"gpu_render_stage",
                                           TRACK_OF_SLICES,
                                           {{"ugpu"},
                                            {"gpu"},
                                            {"render_stage_source", DIMENSION_TEXT},
                                            {"hwqueue_id"},
                                            {"hwqueue_name", DIMENSION_TEXT}}};
    return track_set_get(
        import, &kind,
        DIMENSIONS(gpu_get(import, gpu), gpu, intern_c(import->db, source), (uint32_t)queue, name));
}

static void label_track(struct import *import, uint32_t track, struct label label,
                        bool with_description)
{
    track_row_at(import->db, track)->name = label.name;
    if (!with_description)
        return;
    struct arg_list args = args_new(import->db);
    args_add(&args, "description", ARG_STRING, label.description);
    track_set_args(import, track, &args);
    VEC_FREE(&args);
}

static struct label read_label(struct database *db, struct bytes message, uint32_t name_field,
                               uint32_t description_field)
{
    string_id name = intern(db, proto_find(message, name_field).bytes);
    return (struct label){name, intern(db, proto_find(message, description_field).bytes)};
}

static struct label listed_label(struct database *db, struct bytes message)
{
    return read_label(db, message, GpuRenderStageEvent_Specifications_Description_name,
                      GpuRenderStageEvent_Specifications_Description_description);
}

static struct label interned_label(struct database *db, struct bytes message)
{
    return read_label(db, message, InternedGpuRenderStageSpecification_name,
                      InternedGpuRenderStageSpecification_description);
}

static void list_queue(struct import *import, uint32_t gpu, uint32_t queue, struct label label)
{
    struct render_stages *state = render_stages(import);
    if (label.name == NULL_STRING)
        return;
    *VEC_AT(&state->queues, queue) = label;
    if (!map_remove(&state->unnamed_queues, queue))
        return;
    uint32_t track = track_set_first(import, queue_tracks(import, gpu, "id", queue, NULL_STRING));
    track_needs_details(import, track);
    label_track(import, track, label, true);
}

static void read_specifications(struct import *import, struct stage_event *event)
{
    uint32_t queue = 0;
    PROTO_FOR_EACH (field, fields_bytes(&event->fields, GpuRenderStageEvent_specifications)) {
        if (field.number == GpuRenderStageEvent_Specifications_hw_queue) {
            list_queue(import, event->gpu, queue++, listed_label(import->db, field.bytes));
        } else if (field.number == GpuRenderStageEvent_Specifications_stage) {
            struct label stage = listed_label(import->db, field.bytes);
            if (stage.name != NULL_STRING)
                VEC_PUSH(&render_stages(import)->stages, stage);
        } else if (field.number == GpuRenderStageEvent_Specifications_context_spec) {
            event->pid = (uint32_t)proto_find(field.bytes,
                                              GpuRenderStageEvent_Specifications_ContextSpec_pid)
                             .value;
        }
    }
}

static void read_context(struct import *import, struct stage_event *event)
{
    const struct field iid = fields_get(&event->fields, GpuRenderStageEvent_context);
    if (!iid.number)
        return;
    struct bytes context = interned_or_counted(import, event->packet->state,
                                               InternedData_graphics_contexts, iid.value);
    if (context.data)
        event->pid = (uint32_t)proto_find(context, InternedGraphicsContext_pid).value;
}

/* Sets the event's queue. NO_ID if that is interned, but missing. */
static uint32_t place_on_queue(struct import *import, struct stage_event *event)
{
    struct render_stages *state = render_stages(import);
    const struct field iid = fields_get(&event->fields, GpuRenderStageEvent_hw_queue_iid);
    struct label label = {0};
    event->queue = iid.number
                       ? iid.value
                       : (uint32_t)fields_number(&event->fields, GpuRenderStageEvent_hw_queue_id);
    if (iid.number) {
        struct bytes queue = interned_or_counted(import, event->packet->state,
                                                 InternedData_gpu_specifications, iid.value);
        if (!queue.data)
            return NO_ID;
        label = interned_label(import->db, queue);
        if (text_of(import->db, label.description).size == 0)
            label.description = NULL_STRING;
    } else if (event->queue < state->queues.count) {
        label = state->queues.items[event->queue];
    }
    struct track_set *tracks =
        queue_tracks(import, event->gpu, iid.number ? "iid" : "id", event->queue, label.name);
    if (!iid.number && label.name == NULL_STRING) {
        label.name = intern_printf(import->db, "Unknown GPU Queue %" PRIu64, event->queue);
        map_slot(&state->unnamed_queues, event->queue);
    }
    uint32_t track =
        track_set_place(import, tracks, event->packet->ts,
                        (int64_t)fields_number(&event->fields, GpuRenderStageEvent_duration));
    if (track_needs_details(import, track))
        label_track(import, track, label, label.description != NULL_STRING);
    return track;
}

static struct bytes interned_stage(struct import *import, const struct stage_event *event)
{
    return interned_or_counted(import, event->packet->state, InternedData_gpu_specifications,
                               fields_number(&event->fields, GpuRenderStageEvent_stage_iid));
}

static uint64_t stage_position(const struct stage_event *event)
{
    return (uint64_t)(int32_t)fields_number(&event->fields, GpuRenderStageEvent_stage_id);
}

/* Has no name if it is not listed. */
static struct label listed_stage(struct import *import, const struct stage_event *event)
{
    const struct render_stages *state = render_stages(import);
    uint64_t position = stage_position(event);
    return position < state->stages.count ? state->stages.items[position] : (struct label){0};
}

static string_id stage_name(struct import *import, const struct stage_event *event)
{
    const struct field_set *fields = &event->fields;
    if (fields_have(fields, GpuRenderStageEvent_name_iid))
        return graphics_interned_text(import, event->packet, InternedData_event_names,
                                      fields_number(fields, GpuRenderStageEvent_name_iid));
    if (fields_have(fields, GpuRenderStageEvent_name))
        return intern(import->db, fields_bytes(fields, GpuRenderStageEvent_name));
    if (fields_have(fields, GpuRenderStageEvent_stage_iid))
        return interned_label(import->db, interned_stage(import, event)).name;
    string_id name = listed_stage(import, event).name;
    return name ? name
                : intern_printf(import->db, "render stage(%" PRIu64 ")", stage_position(event));
}

static void add_description(struct import *import, const struct stage_event *event,
                            struct arg_list *args)
{
    if (fields_have(&event->fields, GpuRenderStageEvent_stage_iid)) {
        struct bytes stage = interned_stage(import, event);
        if (!stage.data)
            return;
        args_add(args, "render_stage_category", ARG_INT,
                 (int32_t)proto_find(stage, InternedGpuRenderStageSpecification_category).value);
        args_add(args, "description", ARG_STRING, interned_label(import->db, stage).description);
    } else if (fields_have(&event->fields, GpuRenderStageEvent_stage_id)) {
        string_id description = listed_stage(import, event).description;
        if (description != NULL_STRING)
            args_add(args, "description", ARG_STRING, description);
    }
}

/* The numbers of the bits that are set, such as "0,3,64". */
static string_id subpass_list(struct database *db, const struct stage_event *event)
{
    if (!fields_have(&event->fields, GpuRenderStageEvent_render_subpass_index_mask))
        return NULL_STRING;
    struct buffer list = {0};
    struct repeated words =
        repeated_in(event->packet->payload, GpuRenderStageEvent_render_subpass_index_mask);
    for (uint64_t word, first = 0; repeated_next_number(&words, &word); first += 64)
        for (; word; word &= word - 1)
            buffer_printf(&list, "%s%" PRIu64, list.count ? "," : "",
                          first + __builtin_ctzll(word));
    string_id id = intern(db, buffer_bytes(&list));
    VEC_FREE(&list);
    return id;
}

static void add_extra_data(const struct stage_event *event, struct arg_list *args)
{
    PROTO_FOR_EACH (field, event->packet->payload) {
        if (field.number != GpuRenderStageEvent_extra_data)
            continue;
        uint32_t key =
            args_text(args, proto_find(field.bytes, GpuRenderStageEvent_ExtraData_name).bytes);
        struct bytes value = proto_find(field.bytes, GpuRenderStageEvent_ExtraData_value).bytes;
        if (key != NULL_STRING)
            args_put(args, key, key, ARG_STRING, args_text(args, value));
    }
}

static void add_stage_args(struct import *import, const struct stage_event *event,
                           struct arg_list *args)
{
    static const struct {
        uint32_t field;
        enum vulkan_object type;
        const char *key, *name_key;
    } handles[] = {
        {GpuRenderStageEvent_render_target_handle, VULKAN_FRAMEBUFFER, "render_target",
         "render_target_name"},
        {GpuRenderStageEvent_render_pass_handle, VULKAN_RENDER_PASS, "render_pass",
         "render_pass_name"},
        {GpuRenderStageEvent_command_buffer_handle, VULKAN_COMMAND_BUFFER, "command_buffer",
         "command_buffer_name"},
    };
    const struct field_set *fields = &event->fields;
    add_description(import, event, args);
    if (fields_have(fields, GpuRenderStageEvent_kernel_iid))
        compute_add_kernel_args(import, event->packet,
                                fields_number(fields, GpuRenderStageEvent_kernel_iid), args);
    compute_add_launch_args(import, event->packet, fields_bytes(fields, GpuRenderStageEvent_launch),
                            args);
    uint64_t pass = fields_number(fields, GpuRenderStageEvent_render_pass_instance_id);
    if (pass)
        args_add(args, "correlation_id", ARG_STRING,
                 intern_printf(import->db, "rp:#%" PRIu64, pass));
    add_extra_data(event, args);
    args_add(args, "context_id", ARG_UINT,
             (int64_t)fields_number(fields, GpuRenderStageEvent_context));
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        uint64_t handle = fields_number(fields, handles[i].field);
        args_add(args, handles[i].key, ARG_UINT, (int64_t)handle);
        args_add(args, handles[i].name_key, ARG_STRING,
                 vulkan_object_name(import, handles[i].type, handle));
    }
    args_add(args, "render_subpasses", ARG_STRING, subpass_list(import->db, event));
    args_add(args, "submission_id", ARG_INT,
             (uint32_t)fields_number(fields, GpuRenderStageEvent_submission_id));
    args_add(args, "hw_queue_id", ARG_UINT, (int64_t)event->queue);
    args_add(args, "upid", ARG_INT, process_get(import, event->pid));
}

void render_stage_apply(struct import *import, const struct packet *packet)
{
    struct stage_event event = {packet};
    const struct field_set *fields = &event.fields;
    if (!fields_read(&event.fields, packet->payload)) {
        import_count(import, STAT_gpu_render_stage_parser_errors);
        return;
    }
    event.gpu = (uint32_t)fields_number(fields, GpuRenderStageEvent_gpu_id);
    read_specifications(import, &event);
    read_context(import, &event);
    uint32_t track =
        fields_have(fields, GpuRenderStageEvent_event_id) ? place_on_queue(import, &event) : NO_ID;
    if (track == NO_ID)
        return;
    struct slice *slice = slice_complete(
        import, packet->ts, (int64_t)fields_number(fields, GpuRenderStageEvent_duration), track,
        NULL_STRING, stage_name(import, &event));
    if (!slice)
        return;
    struct arg_list args = args_new(import->db);
    add_stage_args(import, &event, &args);
    slice_add_args(import, slice, &args);
    VEC_FREE(&args);
    gpu_flows_add_stage(import, slice->id, fields_number(fields, GpuRenderStageEvent_event_id),
                        packet->payload);
}
