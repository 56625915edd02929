#include "generated/wire/packet.h"
#include "parser/system/system.h"

const struct packet_family system_families[] = {
    {TracePacket_process_tree, .apply = process_tree_apply},
    {TracePacket_process_stats, .apply = process_stats_apply},
    {TracePacket_sys_stats, .apply = sys_stats_apply},
    {TracePacket_system_info, .scan = system_info_scan},
    {TracePacket_cpu_info, .scan = cpu_info_scan},
    {TracePacket_gpu_info, .scan = gpu_info_scan},
    {TracePacket_trace_stats, .scan = trace_stats_scan, .timeless = true},
    {TracePacket_service_event, .scan = service_event_scan, .timeless = true},
    {TracePacket_trace_attributes, .scan = trace_attributes_scan, .timeless = true},
    {TracePacket_trace_config, .scan = trace_config_scan},
    {TracePacket_trace_uuid, .scan = trace_uuid_scan},
    {TracePacket_ui_state, .scan = ui_state_scan},
    {TracePacket_chrome_benchmark_metadata, .scan = benchmark_metadata_scan},
    {TracePacket_trigger, .apply = trigger_apply},
    {TracePacket_clone_snapshot_trigger, .apply = trigger_apply},
    {TracePacket_perfetto_metatrace, .apply = metatrace_apply},
    {TracePacket_journald_event, .apply = journald_apply},
    {TracePacket_generic_kernel_process_tree, .apply = generic_process_tree_apply},
    {TracePacket_generic_kernel_task_rename_event, .apply = generic_task_rename_apply},
    {TracePacket_generic_kernel_task_state_event, .apply = generic_task_state_apply},
    {TracePacket_generic_kernel_cpu_freq_event, .apply = generic_cpu_frequency_apply},
    {TracePacket_generic_gpu_frequency_event, .apply = generic_gpu_frequency_apply},
    {TracePacket_trace_provenance},
    {0},
};
