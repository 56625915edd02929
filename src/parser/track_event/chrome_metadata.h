/* What Chrome writes about the recording as a whole. It becomes rows of `metadata`. */
#pragma once

#include "parser/proto/packet.h"

packet_handler chrome_metadata_scan;
packet_handler chrome_events_apply;
packet_handler chrome_trigger_apply; /* Also a slice. */
packet_handler range_of_interest_scan;
