/* Network packets, as slices named after the app that owns the socket. A bundle gives what its
 * packets share once, and then either each packet's time and length or only their totals. */
#include "generated/wire/android.h"
#include "generated/wire/packet.h"
#include "model/packages.h"
#include "model/slices.h"
#include "model/threads.h"
#include "model/track_sets.h"
#include "parser/android/android.h"

#include <netinet/in.h>

static const struct track_kind traffic_kind = {
    "network_packets",
    TRACK_OF_SLICES,
    {{"net_interface", DIMENSION_TEXT}, {"net_direction", DIMENSION_TEXT}},
    .name = "{0} {1}"};

static const struct field_arg socket_args[] = {
    {NetworkPacketEvent_local_port, ARG_INT, "local_port"},
    {NetworkPacketEvent_remote_port, ARG_INT, "remote_port"},
    {NetworkPacketEvent_icmp_type, ARG_INT, "packet_icmp_type"},
    {NetworkPacketEvent_icmp_code, ARG_INT, "packet_icmp_code"},
    {0},
};

/* What packets share, read once for all that refer to it. */
struct context {
    struct bytes message;     /* A NetworkPacketEvent. */
    struct track_set *tracks; /* NULL until the message has been read. */
    string_id name;
    struct arg_list args;
};

struct traffic {
    struct context *context;
    int64_t dur, length, count;
};

IMPORT_STATE(contexts_by_address, struct map)

static string_id transport_name(struct database *db, uint32_t protocol)
{
    switch (protocol) {
    case IPPROTO_TCP:
        return intern_c(db, "IPPROTO_TCP");
    case IPPROTO_UDP:
        return intern_c(db, "IPPROTO_UDP");
    case IPPROTO_ICMP:
        return intern_c(db, "IPPROTO_ICMP");
    case IPPROTO_ICMPV6:
        return intern_c(db, "IPPROTO_ICMPV6");
    default:
        return intern_printf(db, "IPPROTO (%u)", protocol);
    }
}

/* A letter for each flag that is set, from FIN to CWR, and a dot for each other. */
static void add_tcp_flags(struct arg_list *args, uint64_t flags)
{
    char letters[] = "fsrpauec";
    for (size_t bit = 0; letters[bit]; bit++)
        if (!(flags >> bit & 1))
            letters[bit] = '.';
    args_add_string(args, "packet_tcp_flags", bytes_of(letters));
}

static void read_context(struct import *import, struct context *context)
{
    struct database *db = import->db;
    const struct field_set event = fields_of(context->message);
    uint64_t way = fields_number(&event, NetworkPacketEvent_direction);
    const char *direction = way == TrafficDirection_DIR_INGRESS  ? "Received"
                            : way == TrafficDirection_DIR_EGRESS ? "Transmitted"
                                                                 : "DIR_UNKNOWN";
    string_id interface = intern(db, fields_bytes(&event, NetworkPacketEvent_network_interface));
    context->tracks =
        track_set_get(import, &traffic_kind, DIMENSIONS(interface, intern_c(db, direction)));

    uint32_t uid = (uint32_t)fields_number(&event, NetworkPacketEvent_uid);
    string_id package = uid ? package_of_app(import, uid % UIDS_PER_ANDROID_USER) : NULL_STRING;
    context->name = package ? package : intern_printf(db, "uid=%u", uid);

    struct arg_list *args = &context->args;
    *args = args_new(db);
    args_add(args, "packet_transport", ARG_STRING,
             transport_name(db, (uint32_t)fields_number(&event, NetworkPacketEvent_ip_proto)));
    args_add(args, "socket_uid", ARG_INT, uid);
    args_add(args, "socket_tag", ARG_STRING,
             intern_printf(db, "0x%x", (unsigned)fields_number(&event, NetworkPacketEvent_tag)));
    if (fields_have(&event, NetworkPacketEvent_tcp_flags))
        add_tcp_flags(args, fields_number(&event, NetworkPacketEvent_tcp_flags));
    args_add_fields(args, &event, socket_args);
}

static void add_traffic(struct import *import, int64_t ts, const struct traffic *traffic)
{
    struct context *context = traffic->context;
    if (!context->tracks)
        read_context(import, context);
    struct arg_list args = args_new(import->db);
    VEC_FOR_EACH (shared, &context->args)
        VEC_PUSH(&args, *shared);
    args_add(&args, "packet_length", ARG_INT, traffic->length);
    args_add(&args, "packet_count", ARG_INT, traffic->count);
    uint32_t track = track_set_place(import, context->tracks, ts, traffic->dur);
    slice_add_args(
        import, slice_complete(import, ts, traffic->dur, track, NULL_STRING, context->name), &args);
    VEC_FREE(&args);
}

void network_packet_apply(struct import *import, const struct packet *packet)
{
    struct context context = {.message = packet->payload};
    uint32_t length = (uint32_t)proto_find(packet->payload, NetworkPacketEvent_length).value;
    add_traffic(import, packet->ts, &(struct traffic){&context, 0, length, 1});
    VEC_FREE(&context.args);
}

static void apply_traffic(struct import *import, const struct packet *part)
{
    add_traffic(import, part->ts, (const struct traffic *)(uintptr_t)part->extra);
}

static void schedule_traffic(struct import *import, const struct packet *packet, int64_t delay,
                             struct traffic traffic)
{
    struct traffic *kept = pool_alloc(sizeof *kept);
    *kept = traffic;
    packet_schedule_part(import, packet, time_add(packet->ts, delay), NO_BYTES, (uintptr_t)kept,
                         apply_traffic);
}

static struct bytes context_message(struct import *import, const struct packet *packet,
                                    const NetworkPacketBundle *bundle)
{
    if (bundle->has_iid) {
        struct bytes interned =
            interned_or_counted(import, packet->state, InternedData_packet_context, bundle->iid);
        if (interned.data)
            return proto_find(interned, NetworkPacketContext_ctx).bytes;
        import_count(import, STAT_network_trace_intern_errors);
    }
    return proto_find(packet->payload, NetworkPacketBundle_ctx).bytes;
}

void network_bundle_scan(struct import *import, const struct packet *packet)
{
    NetworkPacketBundle *bundle = PACKET_UNPACK(import, packet->payload, network_packet_bundle);
    if (!bundle) {
        import_count(import, STAT_network_trace_parse_errors);
        return;
    }
    struct bytes message = context_message(import, packet, bundle);
    struct context *context =
        map_object(contexts_by_address(import), (uintptr_t)message.data, sizeof *context);
    context->message = message;
    if (bundle->has_total_length)
        schedule_traffic(import, packet, 0,
                         (struct traffic){context, bundle->total_duration, bundle->total_length,
                                          bundle->total_packets});
    else
        for (size_t i = 0; i < MIN(bundle->n_packet_timestamps, bundle->n_packet_lengths); i++)
            schedule_traffic(import, packet, bundle->packet_timestamps[i],
                             (struct traffic){context, 0, bundle->packet_lengths[i], 1});
    PACKET_FREE(bundle);
}
