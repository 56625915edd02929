#include "parser/profiles/families.h"

#include "generated/wire/packet.h"
#include "parser/stacks/deobfuscation.h"
#include "parser/stacks/symbols.h"

const struct packet_family profiles_families[] = {
    {TracePacket_art_process_metadata, .apply = art_process_apply},
    {TracePacket_deobfuscation_mapping, .scan = deobfuscation_scan, .timeless = true},
    {TracePacket_heap_graph, .apply = heap_graph_apply},
    {TracePacket_memory_tracker_snapshot, .apply = memory_snapshot_apply},
    {TracePacket_module_symbols, .scan = symbols_scan, .apply = symbols_apply},
    {TracePacket_perf_sample, .apply = perf_sample_apply},
    {TracePacket_profile_packet, .apply = heap_profile_apply},
    {TracePacket_smaps_packet, .apply = smaps_apply},
    {TracePacket_stack_sample, .apply = stack_sample_apply},
    {TracePacket_streaming_profile_packet, .scan = chrome_samples_scan},
    {0},
};
