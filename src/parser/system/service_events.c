/* The milestones of a recording. Their times stay as the tracing service wrote them. */
#include "model/metadata.h"
#include "parser/system/system.h"

static void add_slow_starters(struct import *import,
                              const TracingServiceEvent__DataSources *sources)
{
    for (size_t i = 0; i < sources->n_data_source; i++) {
        const TracingServiceEvent__DataSource *source = sources->data_source[i];
        string_id text =
            intern_printf(import->db, "%.*s %.*s", BYTES_FORMAT(FIELD_TEXT(source, producer_name)),
                          BYTES_FORMAT(FIELD_TEXT(source, data_source_name)));
        metadata_put_text(import, METADATA_APPEND, BYTES("slow_start_data_source"),
                          text_of(import->db, text));
    }
}

void service_event_scan(struct import *import, const struct packet *packet)
{
    TracingServiceEvent *event = PACKET_UNPACK(import, packet->payload, tracing_service_event);
    if (!event)
        return;
    int64_t ts = packet->has_ts ? packet->ts : 0;
    if (event->tracing_started)
        metadata_set_int(import, "tracing_started_ns", ts);
    if (event->tracing_disabled)
        metadata_set_int(import, "tracing_disabled_ns", ts);
    if (event->all_data_sources_started)
        metadata_set_int(import, "all_data_source_started_ns", ts);
    if (event->all_data_sources_flushed)
        metadata_put_int(import, METADATA_APPEND, BYTES("all_data_source_flushed_ns"), ts);
    if (event->slow_starting_data_sources)
        add_slow_starters(import, event->slow_starting_data_sources);
    if (event->has_clone_started)
        stats_set(import->stats, STAT_traced_clone_started_timestamp_ns, ts);
    if (event->has_buffer_cloned)
        *stats_at(import->stats, STAT_traced_buf_clone_done_timestamp_ns, event->buffer_cloned) =
            ts;
    PACKET_FREE(event);
}
