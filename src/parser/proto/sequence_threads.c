#include "parser/proto/sequence_threads.h"

#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "model/model.h"
#include "wire/fields.h"

struct sequence_threads {
    struct map histories; /* By sequence id. */
};

struct history {
    VEC(struct sequence_thread) threads;
};

IMPORT_STATE(threads_of, struct sequence_threads)

const struct sequence_threads *sequence_threads(struct import *import)
{
    return threads_of(import);
}

int64_t thread_descriptor_tid(struct bytes descriptor, bool sandboxed)
{
    int64_t tid = (int64_t)proto_find(descriptor, ThreadDescriptor_tid).value;
    if (!sandboxed)
        return tid;
    return sandboxed_tid(tid, (int32_t)proto_find(descriptor, ThreadDescriptor_pid).value);
}

void sequence_threads_add(struct import *import, const struct packet *packet,
                          struct bytes descriptor, bool sandboxed)
{
    struct field_set fields;
    fields_read(&fields, descriptor);
    const struct sequence_thread thread = {
        .generation = packet->state->generation->serial,
        .ordinal = packet->ordinal,
        .pid = (uint32_t)fields_number(&fields, ThreadDescriptor_pid),
        .tid = thread_descriptor_tid(descriptor, sandboxed),
        .reference_ts =
            microseconds_to_ns(fields_number(&fields, ThreadDescriptor_reference_timestamp_us)),
        .reference_thread_ts =
            microseconds_to_ns(fields_number(&fields, ThreadDescriptor_reference_thread_time_us)),
        .reference_instructions =
            (int64_t)fields_number(&fields, ThreadDescriptor_reference_thread_instruction_count),
    };
    struct history *history =
        map_object(&threads_of(import)->histories, packet->state->sequence->id, sizeof *history);
    VEC_PUSH(&history->threads, thread);
}

const struct sequence_thread *sequence_thread_before(const struct sequence_threads *threads,
                                                     const struct sequence_state *state,
                                                     uint32_t ordinal)
{
    const struct history *history = map_find_object(&threads->histories, state->sequence->id);
    if (!history)
        return NULL;
    size_t low = 0, high = history->threads.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct sequence_thread *thread = &history->threads.items[middle];
        if (thread->generation <= state->generation->serial && thread->ordinal <= ordinal)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &history->threads.items[low - 1] : NULL;
}

bool packet_names_sequence(const struct packet *packet)
{
    return packet->state->sequence->id ||
           proto_find(packet->whole, TracePacket_trusted_packet_sequence_id).number;
}
