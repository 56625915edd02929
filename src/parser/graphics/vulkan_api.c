/* Vulkan calls: queue submissions become slices, and object names are kept for render stages. */
#include "model/slices.h"
#include "model/tracks.h"
#include "parser/graphics/gpu.pb-c.h"
#include "parser/graphics/graphics.h"

IMPORT_STATE(object_names, struct map)

string_id vulkan_object_name(struct import *import, enum vulkan_object type, uint64_t handle)
{
    const uint64_t *name = map_find(object_names(import), key_mix(type, handle));
    return name ? (string_id)*name : NULL_STRING;
}

static void add_submission(struct import *import, int64_t ts, const Gpu__QueueSubmit *submit)
{
    static const struct track_kind kind = {"vulkan_events", TRACK_OF_SLICES,
                                           .name = "Vulkan Events"};
    struct database *db = import->db;
    struct arg_list args = args_new(db);
    args_add(&args, "pid", ARG_INT, submit->pid);
    args_add(&args, "tid", ARG_INT, submit->tid);
    if (submit->n_command_buffers)
        args_add(&args, "command_buffer", ARG_UINT, (int64_t)submit->command_buffers[0]);
    for (size_t i = 0; i < submit->n_command_buffers; i++) {
        string_id key = intern_printf(db, "command_buffers[%zu]", i);
        args_put(&args, key, intern_c(db, "command_buffers"), ARG_UINT,
                 (int64_t)submit->command_buffers[i]);
    }
    args_add(&args, "submission_id", ARG_INT, submit->submission_id);
    uint32_t track = track_get(import, &kind, NO_DIMENSIONS);
    struct slice *slice = slice_complete(import, ts, (int64_t)submit->duration_ns, track,
                                         NULL_STRING, intern_c(db, "vkQueueSubmit"));
    slice_add_args(import, slice, &args);
    VEC_FREE(&args);
}

void vulkan_api_apply(struct import *import, const struct packet *packet)
{
    Gpu__VulkanCall *call = PACKET_UNPACK(import, packet->payload, gpu__vulkan_call);
    if (!call)
        return;
    const Gpu__ObjectName *named = call->object_name;
    if (named)
        *map_slot(object_names(import), key_mix((uint32_t)named->type, named->handle)) =
            intern(import->db, text_or_empty(BYTES_OF_BINARY(named->name)));
    if (call->queue_submit)
        add_submission(import, packet->ts, call->queue_submit);
    PACKET_FREE(call);
}
