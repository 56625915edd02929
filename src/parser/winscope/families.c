#include "generated/wire/packet.h"
#include "parser/winscope/winscope.h"

const struct packet_family winscope_families[] = {
    {TracePacket_surfaceflinger_layers_snapshot, .apply = layers_apply},
    {TracePacket_surfaceflinger_transactions, .apply = transactions_apply},
    {TracePacket_shell_transition, .apply = transition_apply},
    {TracePacket_shell_handler_mappings, .apply = transition_handlers_apply},
    {TracePacket_protolog_viewer_config, .scan = protolog_dictionary_scan},
    {TracePacket_protolog_message, .apply = protolog_apply},
    {TracePacket_winscope_extensions, .apply = winscope_extension_apply},
    {0},
};
