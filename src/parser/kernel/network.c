/* The network stack: traffic per interface, TCP states, retransmissions and dropped packets. */
#include "parser/kernel/families.h"

enum { PROTOCOL_TCP = 6, FAMILY_IP = 2, FAMILY_IPV6 = 10 };
enum { STATE_ESTABLISHED = 1, STATE_SYN_SENT = 2 };

static const struct track_kind received_kind = {"net_receive",
                                                TRACK_OF_COUNTERS,
                                                {{"network_interface", DIMENSION_TEXT}},
                                                .name = "{0} Received KB"};
static const struct track_kind transmitted_kind = {"net_transmit",
                                                   TRACK_OF_COUNTERS,
                                                   {{"network_interface", DIMENSION_TEXT}},
                                                   .name = "{0} Transmitted KB"};
static const struct track_kind dropped_kind = {"net_kfree_skb", TRACK_OF_COUNTERS,
                                               .name = "Kfree Skb IP Prot"};
static const struct track_kind socket_kind = {
    "net_socket_set_state", TRACK_OF_SLICES, {{"tcp_stream_idx"}}, .name = "TCP stream#{0}"};
static const struct track_kind retransmit_kind = {"net_tcp_retransmit_skb", TRACK_OF_SLICES,
                                                  .name = "TCP Retransmit Skb"};
static const struct track_kind gro_kind = {
    "cpu_napi_gro", TRACK_OF_SLICES, {{"cpu"}}, .name = "Napi Gro Cpu {0}"};

static const struct value_name ip_ethertypes[] = {
    {0x0800, "IP"}, {0x86dd, "IPV6"}, {OTHERWISE, NULL}};

static const char *const tcp_states[] = {
    "TCP_UNKNOWN",   "TCP_ESTABLISHED", "TCP_SYN_SENT",     "TCP_SYN_RECV",   "TCP_FIN_WAIT1",
    "TCP_FIN_WAIT2", "TCP_TIME_WAIT",   "TCP_CLOSE",        "TCP_CLOSE_WAIT", "TCP_LAST_ACK",
    "TCP_LISTEN",    "TCP_CLOSING",     "TCP_NEW_SYN_RECV",
};

struct network_state {
    struct map bytes;   /* So far, by interface and direction. */
    struct map streams; /* Their numbers from 1, by the socket's address. */
    uint64_t stream_count;
    int64_t dropped;
};

IMPORT_STATE(network_state, struct network_state)

static int64_t add_to_kilobytes(struct import *import, const struct ftrace_event *event)
{
    const uint64_t key =
        key_mix(ftrace_number(event), (uint64_t)field_named(import, event, "name"));
    uint64_t *const bytes = map_slot(&network_state(import)->bytes, key);
    *bytes += (uint64_t)field_named(import, event, "len");
    return (int64_t)(*bytes / 1024);
}

static int64_t add_to_dropped(struct import *import, const struct ftrace_event *event)
{
    (void)event;
    return ++network_state(import)->dropped;
}

static int64_t stream_number(struct import *import, const struct ftrace_event *event)
{
    struct network_state *const state = network_state(import);
    uint64_t *const number =
        map_slot(&state->streams, ftrace_u64(event, InetSockSetStateFtraceEvent_skaddr));
    if (!*number)
        *number = ++state->stream_count;
    return (int64_t)*number;
}

static int64_t is_tcp_change(struct import *import, const struct ftrace_event *event)
{
    (void)import;
    const uint32_t family = ftrace_u32(event, InetSockSetStateFtraceEvent_family);
    return ftrace_u32(event, InetSockSetStateFtraceEvent_protocol) == PROTOCOL_TCP &&
           (family == FAMILY_IP || family == FAMILY_IPV6) &&
           ftrace_u32(event, InetSockSetStateFtraceEvent_oldstate) < COUNT_OF(tcp_states) &&
           ftrace_u32(event, InetSockSetStateFtraceEvent_newstate) < COUNT_OF(tcp_states);
}

static int64_t tcp_state_name(struct import *import, const struct ftrace_event *event)
{
    const uint32_t state = ftrace_u32(event, InetSockSetStateFtraceEvent_newstate);
    if (state == STATE_SYN_SENT)
        return intern_printf(import->db, "%s(pid=%u)", tcp_states[state], event->pid);
    if (state == STATE_ESTABLISHED)
        return intern_printf(import->db, "%s(sport=%u,dport=%u)", tcp_states[state],
                             ftrace_u32(event, InetSockSetStateFtraceEvent_sport),
                             ftrace_u32(event, InetSockSetStateFtraceEvent_dport));
    return static_text(import, tcp_states[state]);
}

static const struct rule_arg packet_args[] = {
    {"cpu", ARG_UINT, EVENT_CPU}, SAME(len, ARG_UINT), {NULL}};

const struct ftrace_handler network_handlers[] = {
    RULES(netif_receive_skb, {SAMPLE, &received_kind, .on = {FIELD(name)},
                              .value = CALL(add_to_kilobytes), .args = packet_args}),
    RULES(net_dev_xmit,
          {SAMPLE, &transmitted_kind, .on = {FIELD(name)}, .value = CALL(add_to_kilobytes),
           .args = packet_args, .when = {IF_ZERO, FIELD(rc)}}),
    RULES(kfree_skb, {SAMPLE, &dropped_kind, .value = CALL(add_to_dropped),
                      .args = ARGS({"protocol", ARG_STRING, LOOKUP(protocol, ip_ethertypes)}),
                      .when = {IF_NONZERO, LOOKUP(protocol, ip_ethertypes)}}),
    RULES(inet_sock_set_state,
          {REPLACE, &socket_kind, .on = {CALL(stream_number)}, .category = "tcp_state",
           .name = CALL(tcp_state_name), .when = {IF_NONZERO, CALL(is_tcp_change)}}),
    RULES(tcp_retransmit_skb, {INSTANT, &retransmit_kind, .category = "tcp_event",
                               .name = FORMAT("sport={sport},dport={dport}")}),
    RULES(napi_gro_receive_entry, {BEGIN, &gro_kind, .on = {EVENT_CPU}, .category = "napi_gro",
                                   .name = FIELD(name), .args = ARGS(SAME(len, ARG_INT))}),
    RULES(napi_gro_receive_exit, {END, &gro_kind, .on = {EVENT_CPU}, .category = "napi_gro",
                                  .args = ARGS(SAME(ret, ARG_INT))}),
    {0},
};
