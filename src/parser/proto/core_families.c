/* Packets that change how other packets are read. */
#include "parser/proto/packet_time.h"
#include "parser/proto/patches.h"
#include "parser/proto/remote_clocks.h"
#include "tokenizer/inflater.h"
#include "wire/descriptor_pool.h"

#define DESCRIPTOR_BYTES_MAX (64 * MIB)

/* Absent if it is damaged or too large. */
static struct bytes unzip_descriptors(struct bytes zipped)
{
    struct inflater *inflater = inflater_new(CODEC_DEFLATE, zipped);
    struct buffer set = {0};
    enum inflate_status status = INFLATE_MORE;
    while (status == INFLATE_MORE && set.count < DESCRIPTOR_BYTES_MAX) {
        size_t size = 0;
        VEC_RESERVE(&set, set.count + 64 * KIB);
        status = inflater_read(inflater, set.items + set.count, set.capacity - set.count, &size);
        set.count += size;
    }
    inflater_free(inflater);
    if (status == INFLATE_DONE)
        return buffer_bytes(&set);
    VEC_FREE(&set);
    return NO_BYTES;
}

static void add_descriptors(struct import *import, const struct packet *packet)
{
    struct bytes set = proto_find(packet->payload, ExtensionDescriptor_extension_set).bytes;
    struct bytes zipped = proto_find(packet->payload, ExtensionDescriptor_extension_set_gzip).bytes;
    if (!set.data && !zipped.data)
        return;
    if (!set.data)
        set = unzip_descriptors(zipped);
    if (!set.data || !descriptor_pool_add_set(import->descriptors, set))
        import_count(import, STAT_tracemill_bad_descriptors);
}

const struct packet_family core_families[] = {
    {TracePacket_clock_snapshot, .scan = packet_time_read_snapshot, .timeless = true},
    {TracePacket_remote_clock_sync, .scan = remote_clocks_scan, .timeless = true},
    {TracePacket_trace_provenance, .scan = patches_scan_provenance, .timeless = true},
    {TracePacket_trace_provenance}, /* Its time is often the first, which settles the clocks. */
    {TracePacket_protovms, .scan = patches_scan_programs, .timeless = true},
    {TracePacket_extension_descriptor, .scan = add_descriptors, .timeless = true},
    {TracePacket_for_testing, .timeless = true}, /* Filler, with nothing to import. */
    {0},
};
