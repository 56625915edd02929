/* The graphics families, and what they share. */
#pragma once

#include "generated/wire/graphics.h"
#include "generated/wire/packet.h"
#include "parser/proto/field_values.h"
#include "parser/proto/packet.h"

packet_handler frame_timeline_apply;
packet_handler buffer_event_apply;
packet_handler gpu_counters_scan;
packet_handler gpu_log_apply;
packet_handler gpu_memory_apply;
packet_handler render_stage_apply;
packet_handler vulkan_api_apply;
packet_handler vulkan_memory_apply;

/* VkObjectType. */
enum vulkan_object { VULKAN_COMMAND_BUFFER = 6, VULKAN_RENDER_PASS = 18, VULKAN_FRAMEBUFFER = 24 };

/* The name that the application has given the object, or NULL_STRING. */
string_id vulkan_object_name(struct import *import, enum vulkan_object type, uint64_t handle);

/* Adds the arguments of a compute stage's kernel, and of its launch. */
void compute_add_kernel_args(struct import *import, const struct packet *packet, uint64_t iid,
                             struct arg_list *args);
void compute_add_launch_args(struct import *import, const struct packet *packet,
                             struct bytes launch, struct arg_list *args);

/* The text of an interned name. All of them hold it where InternedString does. */
static inline string_id graphics_interned_text(struct import *import, const struct packet *packet,
                                               uint32_t field, uint64_t iid)
{
    struct bytes message = interned_or_counted(import, packet->state, field, iid);
    return intern(import->db, proto_find(message, InternedString_str).bytes);
}
