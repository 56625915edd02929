#include "parser/graphics/graphics.h"

const struct packet_family graphics_families[] = {
    {TracePacket_frame_timeline_event, .apply = frame_timeline_apply},
    {TracePacket_gpu_counter_event, .scan = gpu_counters_scan},
    {TracePacket_gpu_log, .apply = gpu_log_apply},
    {TracePacket_gpu_mem_total_event, .apply = gpu_memory_apply},
    {TracePacket_gpu_render_stage_event, .apply = render_stage_apply},
    {TracePacket_graphics_frame_event, .apply = buffer_event_apply},
    {TracePacket_vulkan_api_event, .apply = vulkan_api_apply},
    {TracePacket_vulkan_memory_event, .apply = vulkan_memory_apply},
    {0},
};
