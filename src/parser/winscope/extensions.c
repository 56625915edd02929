/* The sources that share one field of TracePacket: apps' view hierarchies, and input methods. */
#include "parser/winscope/winscope.h"

enum { VIEW_VISIBLE = 0 };

static void add_dump(struct import *import, const struct packet *packet, struct field source,
                     uint32_t type, uint64_t wanted)
{
    struct walker *walker = winscope_walk(import, packet, type, source.bytes, wanted);
    *winscope_dump_row_add(import->db) =
        (struct winscope_dump_row){.ts = packet->ts,
                                   .source = source.number,
                                   .arg_set_id = winscope_store_args(import, walker)};
}

/* Views come before their children. */
static void add_views(struct import *import, const struct packet *packet, struct bytes message)
{
    Winscope__Capture *capture = PACKET_UNPACK(import, message, winscope__capture);
    if (!capture)
        return;
    struct map hidden = {0};
    for (size_t i = 0; i < capture->n_views; i++) {
        const struct bytes fields = BYTES_OF_BINARY(capture->views[i]);
        Winscope__View *view = PACKET_UNPACK(import, fields, winscope__view);
        if (!view)
            continue;
        const bool is_hidden =
            view->visibility != VIEW_VISIBLE || map_find(&hidden, view->parent_id);
        if (is_hidden)
            map_slot(&hidden, view->id);
        struct walker *walker =
            winscope_walk(import, packet, MESSAGE_ViewCapture_View, fields, ALL_FIELDS);
        *captured_view_row_add(import->db) = (struct captured_view_row){
            .snapshot_id = winscope_dump_row_count(import->db) - 1,
            .arg_set_id = winscope_store_args(import, walker),
            .is_visible = !is_hidden && view->width > 0 && view->height > 0,
        };
        PACKET_FREE(view);
    }
    map_free(&hidden);
    PACKET_FREE(capture);
}

void winscope_extension_apply(struct import *import, const struct packet *packet)
{
    static const uint32_t input_method_types[] = {
        [WinscopeExtensions_inputmethod_clients] = MESSAGE_InputMethodClientsTraceProto,
        [WinscopeExtensions_inputmethod_service] = MESSAGE_InputMethodServiceTraceProto,
        [WinscopeExtensions_inputmethod_manager_service] =
            MESSAGE_InputMethodManagerServiceTraceProto,
    };
    PROTO_FOR_EACH (source, packet->payload) {
        if (source.number < COUNT_OF(input_method_types)) {
            add_dump(import, packet, source, input_method_types[source.number], ALL_FIELDS);
        } else if (source.number == WinscopeExtensions_viewcapture) {
            add_dump(import, packet, source, MESSAGE_ViewCapture, ~FIELD_BIT(ViewCapture_views));
            add_views(import, packet, source.bytes);
        } else {
            ++*stats_at(import->stats, STAT_tracemill_winscope_sources_skipped, source.number);
        }
    }
}
