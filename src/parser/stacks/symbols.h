/* ModuleSymbols packets: names and source lines for addresses, added to a trace after recording. */
#pragma once

#include "parser/proto/packet.h"

packet_handler symbols_scan, symbols_apply;

struct symbol_location {
    struct bytes function, file; /* Either may be absent. */
    uint32_t line;
};

/* The outermost function at an address of a stack_profile_mapping. It knows the symbols of the
 * whole trace from the start of the merge. */
bool symbol_at(struct import *import, int64_t mapping, uint64_t rel_pc,
               struct symbol_location *location);
