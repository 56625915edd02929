/* The handlers that families.c registers, one file for each family of packets. */
#pragma once

#include "parser/proto/packet.h"

packet_handler art_process_apply;
packet_handler chrome_samples_scan;
packet_handler heap_graph_apply;
packet_handler heap_profile_apply;
packet_handler memory_snapshot_apply;
packet_handler perf_sample_apply;
packet_handler smaps_apply;
packet_handler stack_sample_apply;
