/* Vulkan memory events: a row for each, and counters of the running totals. */
#include "generated/tables/graphics.h"
#include "model/counters.h"
#include "model/threads.h"
#include "parser/graphics/graphics.h"
#include "storage/arg_sets.h"

static const char *const sources[] = {"UNSPECIFIED",       "DRIVER",     "DEVICE",
                                      "GPU_DEVICE_MEMORY", "GPU_BUFFER", "GPU_IMAGE"};
static const char *const operations[] = {"UNSPECIFIED", "CREATE",        "DESTROY",
                                         "BIND",        "DESTROY_BOUND", "ANNOTATIONS"};
static const char *const scopes[] = {"UNSPECIFIED", "COMMAND", "OBJECT",
                                     "CACHE",       "DEVICE",  "INSTANCE"};

struct total {
    struct track_kind kind;
    uint64_t adding, removing; /* The operations that change it. */
};

enum { DRIVER_TOTAL, ALLOCATED_TOTAL, BOUND_TOTAL };

static const struct total totals[] = {
    [DRIVER_TOTAL] = {{"vulkan_driver_mem",
                       TRACK_OF_COUNTERS,
                       {{"upid"}, {"vulkan_allocation_scope", DIMENSION_TEXT}},
                       "vulkan.mem.driver.scope.{1}"},
                      VulkanMemoryEvent_OP_CREATE,
                      VulkanMemoryEvent_OP_DESTROY},
    [ALLOCATED_TOTAL] = {{"vulkan_device_mem_allocation",
                          TRACK_OF_COUNTERS,
                          {{"upid"}, {"vulkan_memory_type"}},
                          "vulkan.mem.device.memory.type.{1}.allocation"},
                         VulkanMemoryEvent_OP_CREATE,
                         VulkanMemoryEvent_OP_DESTROY},
    [BOUND_TOTAL] = {{"vulkan_device_mem_bind",
                      TRACK_OF_COUNTERS,
                      {{"upid"}, {"vulkan_memory_type"}},
                      "vulkan.mem.device.memory.type.{1}.bind"},
                     VulkanMemoryEvent_OP_BIND,
                     VulkanMemoryEvent_OP_DESTROY_BOUND},
};

/* By total and by scope or memory type. As in Perfetto, all processes add to the same sums. */
IMPORT_STATE(sums, struct map)

static void update_total(struct import *import, const struct field_set *event,
                         const struct vulkan_memory_allocations_row *row, unsigned which,
                         int64_t part)
{
    const struct total *total = &totals[which];
    uint64_t operation = fields_number(event, VulkanMemoryEvent_operation);
    if (operation != total->adding && operation != total->removing)
        return;
    uint64_t size = fields_number(event, VulkanMemoryEvent_memory_size);
    uint64_t *sum = map_slot(sums(import), key_mix(which, (uint64_t)part));
    *sum += operation == total->adding ? size : -size;
    counter_add(import, row->timestamp,
                track_get(import, &total->kind, DIMENSIONS(row->upid, part)),
                (double)(int64_t)*sum);
}

static void update_totals(struct import *import, const struct field_set *event,
                          const struct vulkan_memory_allocations_row *row)
{
    uint32_t memory_type = (uint32_t)fields_number(event, VulkanMemoryEvent_memory_type);
    switch (fields_number(event, VulkanMemoryEvent_source)) {
    case VulkanMemoryEvent_SOURCE_DRIVER:
        if (fields_number(event, VulkanMemoryEvent_allocation_scope) && row->scope)
            update_total(import, event, row, DRIVER_TOTAL, row->scope);
        break;
    case VulkanMemoryEvent_SOURCE_DEVICE_MEMORY:
        update_total(import, event, row, ALLOCATED_TOTAL, memory_type);
        break;
    case VulkanMemoryEvent_SOURCE_BUFFER:
    case VulkanMemoryEvent_SOURCE_IMAGE:
        update_total(import, event, row, BOUND_TOTAL, memory_type);
        break;
    default:
        break;
    }
}

static void add_annotation(struct import *import, const struct packet *packet, struct bytes message,
                           struct arg_list *args)
{
    struct field_set note;
    fields_read(&note, message);
    string_id key =
        graphics_interned_text(import, packet, InternedData_vulkan_memory_keys,
                               fields_number(&note, VulkanMemoryEventAnnotation_key_iid));
    const struct field whole = fields_get(&note, VulkanMemoryEventAnnotation_int_value);
    const struct field real = fields_get(&note, VulkanMemoryEventAnnotation_double_value);
    const struct field text = fields_get(&note, VulkanMemoryEventAnnotation_string_iid);
    if (key == NULL_STRING)
        return;
    if (whole.number)
        args_put(args, key, key, ARG_INT, (int64_t)whole.value);
    else if (real.number)
        args_put(args, key, key, ARG_REAL, (int64_t)real.value);
    else if (text.number)
        args_put(
            args, key, key, ARG_STRING,
            graphics_interned_text(import, packet, InternedData_vulkan_memory_keys, text.value));
}

static int64_t store_annotations(struct import *import, const struct packet *packet)
{
    struct arg_list args = args_new(import->db);
    PROTO_FOR_EACH (field, packet->payload)
        if (field.number == VulkanMemoryEvent_annotations)
            add_annotation(import, packet, field.bytes, &args);
    int64_t arg_set_id = args_commit(import->db, &args);
    VEC_FREE(&args);
    return arg_set_id;
}

void vulkan_memory_apply(struct import *import, const struct packet *packet)
{
    struct field_set event;
    if (!fields_read(&event, packet->payload)) {
        packet_count_malformed(import);
        return;
    }
    struct database *db = import->db;
    struct vulkan_memory_allocations_row *row = vulkan_memory_allocations_row_add(db);
    row->source =
        intern_c(db, NAME_OR(sources, fields_number(&event, VulkanMemoryEvent_source), NULL));
    row->operation =
        intern_c(db, NAME_OR(operations, fields_number(&event, VulkanMemoryEvent_operation), NULL));
    row->timestamp = (int64_t)fields_number(&event, VulkanMemoryEvent_timestamp);
    row->upid = process_get(import, (uint32_t)fields_number(&event, VulkanMemoryEvent_pid));
    row->device = field_cell(fields_get(&event, VulkanMemoryEvent_device));
    row->device_memory = field_cell(fields_get(&event, VulkanMemoryEvent_device_memory));
    row->memory_type = field_cell(fields_get(&event, VulkanMemoryEvent_memory_type));
    row->heap = field_cell(fields_get(&event, VulkanMemoryEvent_heap));
    row->object_handle = field_cell(fields_get(&event, VulkanMemoryEvent_object_handle));
    row->memory_address = field_cell(fields_get(&event, VulkanMemoryEvent_memory_address));
    row->memory_size = field_cell(fields_get(&event, VulkanMemoryEvent_memory_size));
    const struct field caller = fields_get(&event, VulkanMemoryEvent_caller_iid);
    if (caller.number)
        row->function_name =
            graphics_interned_text(import, packet, InternedData_function_names, caller.value);
    const struct field scope = fields_get(&event, VulkanMemoryEvent_allocation_scope);
    if (scope.number)
        row->scope = intern_c(db, NAME_OR(scopes, scope.value, NULL));
    row->arg_set_id = store_annotations(import, packet);
    update_totals(import, &event, row);
}
