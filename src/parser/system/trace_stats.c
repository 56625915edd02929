/* The tracing service's own counters. Each packet gives them all anew. */
#include "generated/wire/packet.h"
#include "parser/system/system.h"

struct reported {
    uint32_t field;
    enum stat_name stat;
};

/* clang-format off */
#define SERVICE(name) {TraceStats_##name, STAT_traced_##name}
#define FILTER(name) {TraceStats_FilterStats_##name, STAT_filter_##name}
#define BUFFER(name) {TraceStats_BufferStats_##name, STAT_traced_buf_##name}
/* clang-format on */

static const struct reported of_service[] = {
    SERVICE(producers_connected), SERVICE(producers_seen),    SERVICE(data_sources_registered),
    SERVICE(data_sources_seen),   SERVICE(tracing_sessions),  SERVICE(total_buffers),
    SERVICE(chunks_discarded),    SERVICE(patches_discarded), SERVICE(flushes_requested),
    SERVICE(flushes_succeeded),   SERVICE(flushes_failed),
};

static const struct reported of_filter[] = {
    FILTER(errors),       FILTER(input_bytes),   FILTER(input_packets),
    FILTER(output_bytes), FILTER(time_taken_ns),
};

static const struct reported of_buffer[] = {
    BUFFER(buffer_size),
    BUFFER(bytes_written),
    BUFFER(bytes_overwritten),
    BUFFER(bytes_read),
    BUFFER(padding_bytes_written),
    BUFFER(padding_bytes_cleared),
    BUFFER(chunks_written),
    BUFFER(chunks_rewritten),
    BUFFER(chunks_overwritten),
    BUFFER(chunks_discarded),
    BUFFER(chunks_read),
    BUFFER(chunks_relocated),
    BUFFER(chunks_committed_out_of_order),
    BUFFER(write_wrap_count),
    BUFFER(patches_succeeded),
    BUFFER(patches_failed),
    BUFFER(readaheads_succeeded),
    BUFFER(readaheads_failed),
    BUFFER(abi_violations),
    BUFFER(trace_writer_packet_loss),
};

static void set_all(struct stats *stats, struct bytes message, const struct reported *table,
                    size_t count)
{
    const struct flat_message flat = flat_message_of(message);
    for (size_t i = 0; i < count; i++)
        stats_set(stats, table[i].stat, (int64_t)flat.of[table[i].field].value);
}

static void read_filter(struct stats *stats, struct bytes message)
{
    set_all(stats, message, of_filter, COUNT_OF(of_filter));
    int64_t buffer = 0;
    PROTO_FOR_EACH (field, message)
        if (field.number == TraceStats_FilterStats_bytes_discarded_per_buffer)
            *stats_at(stats, STAT_traced_buf_bytes_filtered_out, buffer++) = (int64_t)field.value;
}

static void read_buffer(struct stats *stats, int64_t buffer, struct bytes message)
{
    const struct flat_message flat = flat_message_of(message);
    for (size_t i = 0; i < COUNT_OF(of_buffer); i++)
        *stats_at(stats, of_buffer[i].stat, buffer) = (int64_t)flat.of[of_buffer[i].field].value;
}

void trace_stats_scan(struct import *import, const struct packet *packet)
{
    set_all(import->stats, packet->payload, of_service, COUNT_OF(of_service));
    int64_t buffer = 0;
    PROTO_FOR_EACH (field, packet->payload) {
        bool is_outcome = field.number == TraceStats_final_flush_outcome;
        if (field.number == TraceStats_buffer_stats)
            read_buffer(import->stats, buffer++, field.bytes);
        else if (field.number == TraceStats_filter_stats)
            read_filter(import->stats, field.bytes);
        else if (is_outcome && field.value == TraceStats_FINAL_FLUSH_SUCCEEDED)
            import_count(import, STAT_traced_final_flush_succeeded);
        else if (is_outcome && field.value == TraceStats_FINAL_FLUSH_FAILED)
            import_count(import, STAT_traced_final_flush_failed);
    }
}
