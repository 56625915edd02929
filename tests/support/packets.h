/* Packets that the text traces of several families start from. */
#pragma once

#define ON_SEQUENCE(ts, payload) \
    "packet { trusted_packet_sequence_id: 1 timestamp: " #ts " " payload " } "

#define ON_CPU(cpu, events) "packet { ftrace_events { cpu: " #cpu " " events " } } "
