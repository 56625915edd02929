#pragma once

#include "model/import.h"

/* A trace_format's `scan` for a stream of TracePackets. It gives them to the registered families.
 */
bool proto_scan(struct import *import, struct bytes trace, struct error *error);
