#include "generated/wire/packet.h"
#include "parser/ftrace/bundle.h"

const struct packet_family ftrace_families[] = {
    {TracePacket_ftrace_events, .scan = ftrace_scan_bundle},
    {TracePacket_ftrace_stats, .scan = ftrace_scan_stats},
    {TracePacket_service_event, .scan = ftrace_scan_service_event, .timeless = true},
    {0},
};
