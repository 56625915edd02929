/* Callstacks as the trace format writes them, turned into rows of the stack_profile tables. For the
 * merge only. Each call gives NULL_CELL, having counted why, if a part is missing. A `upid` may be
 * NULL_CELL. */
#pragma once

#include "model/import.h"
#include "parser/proto/sequence.h"

/* The innermost callsite of a sequence's interned Callstack. Repeats cost one look-up. */
int64_t callstack_of_iid(struct import *import, const struct sequence_state *state, int64_t upid,
                         uint64_t iid);

/* The stack_profile_mapping.id of a sequence's interned Mapping. */
int64_t mapping_of_iid(struct import *import, const struct sequence_state *state, int64_t upid,
                       uint64_t iid);

/* The innermost callsite of an InlineCallstack, whose frames go to the placeholder mapping of that
 * name. An empty one gives NULL_CELL and is no fault. */
int64_t callstack_inline(struct import *import, const char *mapping_name, struct bytes callstack);

/* Heap profiles of Android 10 define their callstacks in the ProfilePacket itself, under ids that
 * hold for one dump. A zeroed struct is empty. */
struct dump_callstacks {
    struct map known; /* By ProfilePacket field and id. */
    VEC(struct bytes) strings;
};

void dump_callstacks_add(struct import *import, struct dump_callstacks *dump,
                         struct bytes profile_packet);

/* This one counts nothing, as the callstack may be among the sequence's instead. */
int64_t dump_callstacks_find(const struct dump_callstacks *dump, uint64_t id);
void dump_callstacks_free(struct dump_callstacks *dump);
