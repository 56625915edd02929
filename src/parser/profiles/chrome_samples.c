/* Chrome's sampling profiler. A packet holds many samples of its sequence's thread, each timed by a
 * step from the one before. The first counts from the thread's descriptor. */
#include "generated/wire/packet.h"
#include "generated/wire/profiles.h"
#include "model/model.h"
#include "model/samples.h"
#include "parser/profiles/families.h"
#include "parser/proto/field_values.h"
#include "parser/proto/sequence_threads.h"
#include "parser/stacks/callstacks.h"

struct sampler_clock {
    uint64_t origin; /* Stands for the descriptor that it counts from. */
    int64_t ns;      /* On the monotonic clock. */
};

struct pending_sample {
    uint64_t callstack;
    int32_t process_priority;
};

struct chrome_samples {
    struct map clocks; /* By sequence. */
    VEC(struct pending_sample) pending;
};

IMPORT_STATE(chrome_samples_of, struct chrome_samples)

static void apply_sample(struct import *import, const struct packet *packet)
{
    const struct pending_sample *pending = &chrome_samples_of(import)->pending.items[packet->extra];
    const struct sequence_thread *thread =
        sequence_thread_of(sequence_threads(import), packet->state);
    struct sample sample = sample_new(packet->ts, intern(import->db, BYTES("chrome")));
    sample.process_priority = pending->process_priority;
    sample.task =
        sample_thread_task(import, thread ? thread->pid : 0, thread ? (uint32_t)thread->tid : 0);
    sample.callsite = callstack_of_iid(
        import, packet->state, sample_task_process(import, sample.task), pending->callstack);
    if (sample.callsite == NULL_CELL)
        import_count(import, STAT_stackprofile_parser_error);
    else
        sample_add(import, &sample);
}

static struct sampler_clock *clock_of(struct import *import, const struct packet *packet)
{
    const struct sequence_state *state = packet->state;
    const struct sequence_thread *thread =
        sequence_thread_before(sequence_threads(import), state, packet->ordinal + 1);
    bool has_reference = thread && thread->generation == state->generation->serial;
    uint64_t origin = key_mix(state->generation->serial, has_reference ? thread->ordinal + 1 : 0);
    struct sampler_clock *clock =
        map_object(&chrome_samples_of(import)->clocks, state->sequence->id, sizeof *clock);
    if (clock->origin != origin)
        *clock = (struct sampler_clock){origin, has_reference ? thread->reference_ts : 0};
    return clock;
}

/* A clock that overflows or goes below zero stays invalid until the next descriptor. */
static bool clock_step(struct sampler_clock *clock, int64_t microseconds)
{
    int64_t step;
    if (clock->ns < 0 || __builtin_mul_overflow(microseconds, 1000, &step) ||
        __builtin_add_overflow(clock->ns, step, &clock->ns))
        clock->ns = -1;
    return clock->ns >= 0;
}

void chrome_samples_scan(struct import *import, const struct packet *packet)
{
    struct chrome_samples *samples = chrome_samples_of(import);
    struct sampler_clock *clock = clock_of(import, packet);
    if (clock->ns < 0) {
        import_count(import, STAT_streaming_profile_invalid_timestamp);
        return;
    }
    /* Without a way to trace time the samples keep their own. */
    int64_t start = clock->ns;
    packet_convert_time(import, packet, BuiltinClock_BUILTIN_CLOCK_MONOTONIC, &start);
    const int64_t offset = time_since(start, clock->ns);

    struct bytes message = packet->payload;
    struct pending_sample pending = {
        .process_priority =
            (int32_t)proto_find(message, StreamingProfilePacket_process_priority).value};
    struct repeated callstacks = repeated_in(message, StreamingProfilePacket_callstack_iid);
    FOR_EACH_NUMBER (step, message, StreamingProfilePacket_timestamp_delta_us) {
        if (!clock_step(clock, (int64_t)step)) {
            import_count(import, STAT_streaming_profile_invalid_timestamp);
            return;
        }
        if (!repeated_next_number(&callstacks, &pending.callstack))
            continue;
        VEC_PUSH(&samples->pending, pending);
        packet_schedule_part(import, packet, time_add(clock->ns, offset), NO_BYTES,
                             samples->pending.count - 1, apply_sample);
    }
    if (repeated_next_number(&callstacks, &pending.callstack))
        import_count(import, STAT_stackprofile_parser_error);
}
