/* The packets that describe tracks, threads and processes. The last two kinds of packet are from
 * before tracks had uuids. */
#pragma once

#include "parser/proto/packet.h"

packet_handler track_descriptor_scan;
packet_handler thread_descriptor_scan;
packet_handler process_descriptor_apply;
