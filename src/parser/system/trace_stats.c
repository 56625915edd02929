/* The tracing service's own counters. Each packet gives them all anew. */
#include "generated/wire/packet.h"
#include "parser/proto/sequences.h"
#include "parser/system/system.h"

struct reported {
    struct member member;
    enum stat_name stat;
};

/* clang-format off */
#define SERVICE(name) {MEMBER(TraceStats, name), STAT_traced_##name}
#define FILTER(name) {MEMBER(TraceStats__Filter, name), STAT_filter_##name}
#define BUFFER(name) {MEMBER(TraceStats__Buffer, name), STAT_traced_buf_##name}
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

static void set_all(struct stats *stats, const void *message, const struct reported *table,
                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        stats_set(stats, table[i].stat, member_value(message, table[i].member));
}

static void read_filter(struct stats *stats, const TraceStats__Filter *filter)
{
    set_all(stats, filter, of_filter, COUNT_OF(of_filter));
    for (size_t i = 0; i < filter->n_bytes_discarded_per_buffer; i++)
        *stats_at(stats, STAT_traced_buf_bytes_filtered_out, (int64_t)i) =
            filter->bytes_discarded_per_buffer[i];
}

static void read_buffer(struct stats *stats, int64_t index, const TraceStats__Buffer *buffer)
{
    for (size_t i = 0; i < COUNT_OF(of_buffer); i++)
        *stats_at(stats, of_buffer[i].stat, index) = member_value(buffer, of_buffer[i].member);
}

static void read_writers(struct import *import, const TraceStats *service)
{
    VEC(struct sequence_writer) writers = {0};
    for (size_t i = 0; i < service->n_writer_stats; i++)
        VEC_PUSH(&writers, (struct sequence_writer){service->writer_stats[i]->sequence_id,
                                                    service->writer_stats[i]->buffer});
    sequences_count_losses(import, writers.items, writers.count);
    VEC_FREE(&writers);
}

void trace_stats_scan(struct import *import, const struct packet *packet)
{
    TraceStats *service = PACKET_UNPACK(import, packet->payload, trace_stats);
    if (!service)
        return;
    set_all(import->stats, service, of_service, COUNT_OF(of_service));
    for (size_t i = 0; i < service->n_buffer_stats; i++)
        read_buffer(import->stats, (int64_t)i, service->buffer_stats[i]);
    read_writers(import, service);
    if (service->filter_stats)
        read_filter(import->stats, service->filter_stats);
    if (service->final_flush_outcome == TraceStats_FINAL_FLUSH_SUCCEEDED)
        import_count(import, STAT_traced_final_flush_succeeded);
    if (service->final_flush_outcome == TraceStats_FINAL_FLUSH_FAILED)
        import_count(import, STAT_traced_final_flush_failed);
    PACKET_FREE(service);
}
