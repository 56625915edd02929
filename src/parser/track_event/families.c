#include "generated/wire/packet.h"
#include "parser/proto/packet.h"
#include "parser/track_event/chrome_metadata.h"
#include "parser/track_event/descriptors.h"
#include "parser/track_event/tasks.h"
#include "parser/track_event/translations.h"

const struct packet_family track_event_families[] = {
    {TracePacket_track_event, .decoded = true, .begin = track_events_begin,
     .has_own_time = track_event_has_own_time},
    {TracePacket_track_descriptor, .scan = track_descriptor_scan},
    {TracePacket_thread_descriptor, .scan = thread_descriptor_scan},
    {TracePacket_process_descriptor, .apply = process_descriptor_apply},
    {TracePacket_translation_table, .scan = translation_table_scan},
    {TracePacket_deobfuscation_mapping, .scan = class_names_scan},
    {TracePacket_track_event_range_of_interest, .scan = range_of_interest_scan},
    {TracePacket_chrome_metadata, .scan = chrome_metadata_scan},
    {TracePacket_chrome_events, .apply = chrome_events_apply},
    {TracePacket_chrome_trigger, .apply = chrome_trigger_apply},
    {0},
};
