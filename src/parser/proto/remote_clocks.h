#pragma once

#include "parser/proto/packet.h"

/* Reads a RemoteClockSync, which comes before the events of its machine. */
packet_handler remote_clocks_scan;
