/* A virtual machine's GPU and video codec: the commands and buffers that it passes to its host. */
#include "model/counters.h"
#include "model/track_sets.h"
#include "parser/kernel/families.h"

static const struct track_kind gpu_queue_kind = {"virtgpu_queue_event",
                                                 TRACK_OF_SLICES,
                                                 {{"virtgpu_name", DIMENSION_TEXT}},
                                                 .name = "Virtgpu {0} Queue"};
static const struct track_kind gpu_free_kind = {"virtgpu_num_free",
                                                TRACK_OF_COUNTERS,
                                                {{"virtgpu_name", DIMENSION_TEXT}},
                                                .name = "Virtgpu {0} Free"};
static const struct track_kind gpu_latency_kind = {"virtgpu_latency",
                                                   TRACK_OF_COUNTERS,
                                                   {{"virtgpu_name", DIMENSION_TEXT}},
                                                   .name = "Virtgpu {0} Latency"};
static const struct track_kind video_queue_kind = {
    "virtio_video_queue_event", TRACK_OF_SLICES,
    .dimensions = {{"virtio_stream_id"}, {"virtio_queue_type"}}};
static const struct track_kind video_command_kind = {
    "virtio_video_command", TRACK_OF_SLICES, .dimensions = {{"virtio_stream_id"}, {"is_response"}}};

/* Video commands take no time, so they get a length that can be seen. */
enum { VIDEO_COMMAND_DURATION = 100000 };

static const struct value_name gpu_commands[] = {
    {0x100, "GET_DISPLAY_INFO"},
    {0x101, "RESOURCE_CREATE_2D"},
    {0x102, "RESOURCE_UNREF"},
    {0x103, "SET_SCANOUT"},
    {0x104, "RESOURCE_FLUSH"},
    {0x105, "TRANSFER_TO_HOST_2D"},
    {0x106, "RESOURCE_ATTACH_BACKING"},
    {0x107, "RESOURCE_DETACH_BACKING"},
    {0x108, "GET_CAPSET_INFO"},
    {0x109, "GET_CAPSET"},
    {0x10a, "GET_EDID"},
    {0x10b, "RESOURCE_ASSIGN_UUID"},
    {0x10c, "RESOURCE_CREATE_BLOB"},
    {0x10d, "SET_SCANOUT_BLOB"},
    {0x200, "CTX_CREATE"},
    {0x201, "CTX_DESTROY"},
    {0x202, "CTX_ATTACH_RESOURCE"},
    {0x203, "CTX_DETACH_RESOURCE"},
    {0x204, "RESOURCE_CREATE_3D"},
    {0x205, "TRANSFER_TO_HOST_3D"},
    {0x206, "TRANSFER_FROM_HOST_3D"},
    {0x207, "SUBMIT_3D"},
    {0x208, "RESOURCE_MAP_BLOB"},
    {0x209, "RESOURCE_UNMAP_BLOB"},
    {0x300, "UPDATE_CURSOR"},
    {0x301, "MOVE_CURSOR"},
    {OTHERWISE, ""},
};

static const struct value_name video_commands[] = {
    {0x100, "QUERY_CAPABILITY"},     {0x101, "STREAM_CREATE"},   {0x102, "STREAM_DESTROY"},
    {0x103, "STREAM_DRAIN"},         {0x104, "RESOURCE_CREATE"}, {0x105, "RESOURCE_QUEUE"},
    {0x106, "RESOURCE_DESTROY_ALL"}, {0x107, "QUEUE_CLEAR"},     {0x108, "GET_PARAMS"},
    {0x109, "SET_PARAMS"},           {0x10a, "QUERY_CONTROL"},   {0x10b, "GET_CONTROL"},
    {0x10c, "SET_CONTROL"},          {0x10d, "GET_PARAMS_EXT"},  {0x10e, "SET_PARAMS_EXT"},
    {OTHERWISE, "Unknown"},
};

static const struct value_name video_queues[] = {
    {0x100, "INPUT"}, {0x101, "OUTPUT"}, {OTHERWISE, "Unknown"}};

/* When each GPU command was sent, by queue and sequence number. */
IMPORT_STATE(send_times, struct map)

/* NULL_STRING if it is neither of the two. */
static int64_t gpu_queue(struct import *import, const struct ftrace_event *event)
{
    const int64_t name = field_named(import, event, "name");
    if (name == static_text(import, "control"))
        return static_text(import, "Control");
    return name == static_text(import, "cursor") ? static_text(import, "Cursor") : NULL_STRING;
}

static void on_gpu_command(struct import *import, const struct ftrace_event *event)
{
    static const struct rule free_slots = {SAMPLE, &gpu_free_kind, .on = {CALL(gpu_queue)},
                                           .value = FIELD(num_free)};
    const int64_t queue = gpu_queue(import, event);
    if (!queue)
        return;
    rule_apply(import, event, &free_slots);
    rules_apply(import, event);

    struct map *const times = send_times(import);
    const uint64_t key = key_mix((uint64_t)queue, (uint64_t)field_named(import, event, "seqno"));
    if (ftrace_number(event) == FtraceEvent_virtio_gpu_cmd_queue) {
        /* A command with a fence is answered only once it has run, which is no measure of latency.
         */
        if (!ftrace_u64(event, VirtioGpuCmdQueueFtraceEvent_fence_id))
            *map_slot(times, key) = (uint64_t)event->ts;
        return;
    }
    const uint64_t *const sent = map_find(times, key);
    if (!sent)
        return;
    counter_add(import, event->ts, track_get(import, &gpu_latency_kind, DIMENSIONS(queue)),
                (double)time_since(event->ts, (int64_t)*sent));
    map_remove(times, key);
}

static void on_video_command(struct import *import, const struct ftrace_event *event)
{
    const bool is_response = ftrace_number(event) == FtraceEvent_virtio_video_cmd_done;
    const uint32_t stream = (uint32_t)field_named(import, event, "stream_id");
    struct track_set *const set =
        track_set_get(import, &video_command_kind, DIMENSIONS(stream, is_response));
    const uint32_t track = track_set_place(import, set, event->ts, VIDEO_COMMAND_DURATION);
    if (track_needs_details(import, track))
        track_row_at(import->db, track)->name =
            intern_printf(import->db, "virtio_video stream #%u %s", stream,
                          is_response ? "Responses" : "Requests");
    const char *const name = name_of_value(video_commands, field_named(import, event, "type"));
    slice_complete(import, event->ts, VIDEO_COMMAND_DURATION, track, NULL_STRING,
                   static_text(import, name));
}

static int64_t video_queue_name(struct import *import, const struct ftrace_event *event)
{
    return intern_printf(import->db, "virtio_video stream #%u %s",
                         (uint32_t)field_named(import, event, "stream_id"),
                         name_of_value(video_queues, field_named(import, event, "queue_type")));
}

#define VIDEO_RESOURCE                                              \
    &video_queue_kind, .on = {FIELD(stream_id), FIELD(queue_type)}, \
                       .track_name = CALL(video_queue_name), .cookie = FIELD(resource_id)

const struct ftrace_handler virtio_handlers[] = {
    {FtraceEvent_virtio_gpu_cmd_queue, on_gpu_command,
     RULE_LIST({BEGIN, &gpu_queue_kind, .on = {CALL(gpu_queue)}, .cookie = FIELD(seqno),
                .name = LOOKUP(type, gpu_commands)})},
    {FtraceEvent_virtio_gpu_cmd_response, on_gpu_command,
     RULE_LIST({END, &gpu_queue_kind, .on = {CALL(gpu_queue)}, .cookie = FIELD(seqno)})},
    {FtraceEvent_virtio_video_cmd, on_video_command},
    {FtraceEvent_virtio_video_cmd_done, on_video_command},
    RULES(virtio_video_resource_queue,
          {BEGIN, VIDEO_RESOURCE, .name = FORMAT("Resource #{resource_id}")}),
    RULES(virtio_video_resource_queue_done,
          {END, VIDEO_RESOURCE,
           .args =
               ARGS(SAME(stream_id, ARG_INT), SAME(resource_id, ARG_INT),
                    {"queue_type", ARG_STRING, LOOKUP(queue_type, video_queues)},
                    SAME(data_size0, ARG_INT), SAME(data_size1, ARG_INT), SAME(data_size2, ARG_INT),
                    SAME(data_size3, ARG_INT), SAME(timestamp, ARG_UINT))}),
    {0},
};
