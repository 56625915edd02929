/* The graphics families, and what they share. */
#pragma once

#include "generated/wire/graphics.h"
#include "generated/wire/packet.h"
#include "parser/model/model.h"
#include "parser/proto/packet.h"
#include "wire/fields.h"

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

/* The interned message. One that is missing is counted, and absent. */
static inline struct bytes graphics_interned(struct import *import, const struct packet *packet,
                                             uint32_t field, uint64_t iid)
{
    struct bytes message = sequence_interned(packet->state, field, iid);
    if (!message.data)
        import_count(import, STAT_interned_data_tokenizer_errors);
    return message;
}

/* The same for messages that hold their text where InternedString does, as all names do. */
static inline string_id graphics_interned_text(struct import *import, const struct packet *packet,
                                               uint32_t field, uint64_t iid)
{
    struct bytes message = graphics_interned(import, packet, field, iid);
    return intern(import->db, proto_find(message, InternedString_str).bytes);
}

/* The name of an enum value, from an array of them. */
#define NAME_OR(names, value, otherwise) \
    ((uint64_t)(value) < COUNT_OF(names) ? (names)[value] : (otherwise))

/* An optional text of a protobuf-c message, in which an empty one has no data. */
#define OPTIONAL_TEXT(message, member)                             \
    (!(message)->has_##member ? NO_BYTES                           \
     : (message)->member.len  ? BYTES_OF_BINARY((message)->member) \
                              : BYTES(""))
