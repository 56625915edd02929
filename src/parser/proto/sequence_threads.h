/* The thread that each sequence says it is written by. Events that name no track belong to it, and
 * its descriptor gives the values from which the older delta-encoded fields count. */
#pragma once

#include "parser/proto/packet.h"

struct sequence_thread {
    uint32_t generation, ordinal; /* Where the descriptor is. */
    uint32_t pid;
    int64_t tid;
    int64_t reference_ts, reference_thread_ts, reference_instructions;
};

struct sequence_threads;

/* For a sandbox, where threads of different processes may have one tid. */
static inline int64_t sandboxed_tid(int64_t tid, int64_t pid)
{
    return (int64_t)((uint64_t)pid << 32 | (uint64_t)tid);
}

/* The tid of a ThreadDescriptor. */
int64_t thread_descriptor_tid(struct bytes descriptor, bool sandboxed);

/* In the scan, for a ThreadDescriptor on a sequence whose state is valid. */
void sequence_threads_add(struct import *import, const struct packet *packet,
                          struct bytes descriptor, bool sandboxed);

const struct sequence_threads *sequence_threads(struct import *import);

/* The last descriptor before that packet, or NULL. */
const struct sequence_thread *sequence_thread_before(const struct sequence_threads *threads,
                                                     const struct sequence_state *state,
                                                     uint32_t ordinal);

/* The thread of the state's events. The last descriptor of a generation holds for all of it. */
static inline const struct sequence_thread *
sequence_thread_of(const struct sequence_threads *threads, const struct sequence_state *state)
{
    return sequence_thread_before(threads, state, UINT32_MAX);
}

/* False for a packet that names no sequence, not even sequence 0. */
NOINLINE bool packet_names_sequence(const struct packet *packet);
