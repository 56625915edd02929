/* traced_perf's samples. Each sequence is a session, with counter tracks for each CPU. */
#include "generated/wire/packet.h"
#include "generated/wire/profiles.h"
#include "model/samples.h"
#include "parser/profiles/families.h"
#include "parser/profiles/perf_defaults.pb-c.h"
#include "parser/proto/field_values.h"
#include "parser/stacks/callstacks.h"

#include <inttypes.h>

/* A kernel's counter groups are far smaller. Each follower costs a track on every CPU. */
enum { FOLLOWERS_MAX = 255 };

/* The names of the events counted: the timebase, then its followers. */
struct event_names {
    const struct sequence_state *state;
    VEC(string_id) names;
};

struct cpu_tracks {
    VEC(uint32_t) tracks; /* In the order of the names. */
};

struct session {
    int64_t id;
    struct event_names events;
    struct map cpus;
};

struct perf {
    struct map sessions; /* By sequence. */
    string_id source;
};

IMPORT_STATE(perf_of, struct perf)

/* Named as the perf tool does. A missing unit is "count". */
static const struct builtin_counter {
    const char *name, *unit;
} builtin_counters[] = {
    [PerfEvents_UNKNOWN_COUNTER] = {"unknown"},
    [PerfEvents_SW_CPU_CLOCK] = {"cpu-clock", "ns"},
    [PerfEvents_SW_PAGE_FAULTS] = {"page-faults"},
    [PerfEvents_SW_TASK_CLOCK] = {"task-clock", "ns"},
    [PerfEvents_SW_CONTEXT_SWITCHES] = {"context-switches"},
    [PerfEvents_SW_CPU_MIGRATIONS] = {"cpu-migrations"},
    [PerfEvents_SW_PAGE_FAULTS_MIN] = {"minor-faults"},
    [PerfEvents_SW_PAGE_FAULTS_MAJ] = {"major-faults"},
    [PerfEvents_SW_ALIGNMENT_FAULTS] = {"alignment-faults"},
    [PerfEvents_SW_EMULATION_FAULTS] = {"emulation-faults"},
    [PerfEvents_HW_CPU_CYCLES] = {"cpu-cycles", "cycles"},
    [PerfEvents_HW_INSTRUCTIONS] = {"instructions", "instructions"},
    [PerfEvents_HW_CACHE_REFERENCES] = {"cache-references"},
    [PerfEvents_HW_CACHE_MISSES] = {"cache-misses"},
    [PerfEvents_HW_BRANCH_INSTRUCTIONS] = {"branch-instructions"},
    [PerfEvents_HW_BRANCH_MISSES] = {"branch-misses"},
    [PerfEvents_HW_BUS_CYCLES] = {"bus-cycles", "cycles"},
    [PerfEvents_HW_STALLED_CYCLES_FRONTEND] = {"stalled-cycles-frontend"},
    [PerfEvents_HW_STALLED_CYCLES_BACKEND] = {"stalled-cycles-backend"},
    [PerfEvents_HW_REF_CPU_CYCLES] = {"ref-cycles", "cycles"},
    [PerfEvents_SW_DUMMY] = {"dummy"},
};

static const struct builtin_counter *builtin_counter(uint32_t counter)
{
    return &builtin_counters[counter < COUNT_OF(builtin_counters) ? counter : 0];
}

static string_id event_name(struct database *db, const PerfFollower *event)
{
    struct buffer name = {0};
    const PerfRawEvent *raw = event->raw_event;
    if (event->name.len)
        buffer_append(&name, BYTES_OF_BINARY(event->name));
    else if (event->tracepoint && !event->has_counter)
        buffer_append(&name, BYTES_OF_BINARY(event->tracepoint->name));
    else if (raw && !event->has_counter)
        buffer_printf(&name, "raw.0x%" PRIx32 ".0x%" PRIx64 ".0x%" PRIx64 ".0x%" PRIx64, raw->type,
                      raw->config, raw->config1, raw->config2);
    else
        buffer_append(&name, bytes_of(builtin_counter(event->counter)->name));

    static const char letters[] = {
        [PerfEvents_EVENT_MODIFIER_COUNT_USERSPACE] = 'u',
        [PerfEvents_EVENT_MODIFIER_COUNT_KERNEL] = 'k',
        [PerfEvents_EVENT_MODIFIER_COUNT_HYPERVISOR] = 'h',
    };
    size_t plain_size = name.count;
    for (size_t i = 0; i < event->n_modifiers; i++)
        if (event->modifiers[i] && event->modifiers[i] < sizeof letters)
            buffer_printf(&name, "%s%c", name.count == plain_size ? ":" : "",
                          letters[event->modifiers[i]]);
    string_id text = intern(db, buffer_bytes(&name));
    VEC_FREE(&name);
    return text;
}

static void add_event(struct import *import, struct session *session, const PerfFollower *event)
{
    VEC_PUSH(&session->events.names, event_name(import->db, event));
    if (session->events.names.count == 1 && (event->has_counter || event->tracepoint)) {
        const char *unit = builtin_counter(event->counter)->unit;
        sample_session_set_unit(import, session->id, intern_c(import->db, unit ? unit : "count"));
    }
}

/* The timebase has the same fields as a follower, under other numbers. */
static PerfFollower as_follower(const PerfTimebase *timebase)
{
    if (!timebase)
        return (PerfFollower){0};
    return (PerfFollower){
        .has_counter = timebase->has_counter,
        .counter = timebase->counter,
        .tracepoint = timebase->tracepoint,
        .raw_event = timebase->raw_event,
        .name = timebase->name,
        .n_modifiers = timebase->n_modifiers,
        .modifiers = timebase->modifiers,
    };
}

static void read_defaults(struct import *import, struct session *session,
                          const struct sequence_state *state)
{
    session->events.state = state;
    session->events.names.count = 0;
    struct bytes message =
        proto_find(state->defaults, TracePacketDefaults_perf_sample_defaults).bytes;
    PerfDefaults *defaults = message.data ? PACKET_UNPACK(import, message, perf_defaults) : NULL;
    if (!defaults) {
        /* Android 11 could only sample on a timer, and did not say so. */
        add_event(import, session,
                  &(PerfFollower){.has_counter = true, .counter = PerfEvents_SW_CPU_CLOCK});
        return;
    }
    const PerfFollower timebase = as_follower(defaults->timebase);
    add_event(import, session, &timebase);
    for (size_t i = 0; i < MIN(defaults->n_followers, FOLLOWERS_MAX); i++)
        add_event(import, session, defaults->followers[i]);
    if (defaults->n_followers > FOLLOWERS_MAX)
        packet_count_malformed(import);
    if (defaults->process_shard_count) {
        *stats_at(import->stats, STAT_perf_process_shard_count, session->id) =
            defaults->process_shard_count;
        *stats_at(import->stats, STAT_perf_chosen_process_shard, session->id) =
            defaults->chosen_process_shard;
    }
    PACKET_FREE(defaults);
}

static const struct cpu_tracks *tracks_of_cpu(struct import *import, struct session *session,
                                              const struct sequence_state *state, uint32_t cpu)
{
    struct cpu_tracks *own = map_object(&session->cpus, cpu, sizeof *own);
    if (own->tracks.count)
        return own;
    if (session->events.state != state)
        read_defaults(import, session, state);
    VEC_FOR_EACH (name, &session->events.names)
        VEC_PUSH(&own->tracks,
                 sample_perf_track(import, session->id, cpu, *name, own->tracks.count == 0));
    return own;
}

/* Counts what the packet says went wrong. False if that is all it is, and not a sample. */
static bool note_losses(struct import *import, const struct field_set *fields, int64_t session,
                        int64_t ts)
{
    uint64_t lost = fields_number(fields, PerfSample_kernel_records_lost);
    if (lost) {
        int32_t cpu = (int32_t)fields_number(fields, PerfSample_cpu);
        int64_t *total = stats_at(import->stats, STAT_perf_cpu_lost_records, cpu);
        *total = (int64_t)(*total + lost);
        return false;
    }
    if (fields_have(fields, PerfSample_producer_event)) {
        struct bytes event = fields_bytes(fields, PerfSample_producer_event);
        if (proto_find(event, PerfSample_ProducerEvent_source_stop_reason).value ==
            PerfSample_ProducerEvent_PROFILER_STOP_GUARDRAIL)
            *stats_at(import->stats, STAT_perf_guardrail_stop_ts, session) = ts;
        return false;
    }
    uint64_t skipped = fields_number(fields, PerfSample_sample_skipped_reason);
    if (skipped == PerfSample_PROFILER_SKIP_READ_STAGE ||
        skipped == PerfSample_PROFILER_SKIP_UNWIND_STAGE)
        import_count(import, STAT_perf_samples_skipped);
    else if (skipped == PerfSample_PROFILER_SKIP_UNWIND_ENQUEUE)
        import_count(import, STAT_perf_samples_skipped_dataloss);
    return true;
}

static void add_sample(struct import *import, const struct packet *packet,
                       const struct field_set *fields, int64_t session)
{
    struct sample sample = sample_new(packet->ts, perf_of(import)->source);
    sample.session = session;
    sample.task = sample_thread_task(import, (uint32_t)fields_number(fields, PerfSample_pid),
                                     (uint32_t)fields_number(fields, PerfSample_tid));
    if (fields_have(fields, PerfSample_callstack_iid))
        sample.callsite =
            callstack_of_iid(import, packet->state, sample_task_process(import, sample.task),
                             fields_number(fields, PerfSample_callstack_iid));
    if (fields_have(fields, PerfSample_unwind_error))
        sample.unwind_error =
            enum_word(import->db, ENUM_Profiling_StackUnwindError, BYTES("UNWIND_ERROR_"),
                      fields_number(fields, PerfSample_unwind_error), "unknown");
    int64_t cpu = fields_uint32_cell(fields, PerfSample_cpu);
    uint64_t mode = fields_number(fields, PerfSample_cpu_mode);
    if (mode)
        sample.execution = sample_execution(
            import, cpu,
            enum_word(import->db, ENUM_Profiling_CpuMode, BYTES("MODE_"), mode, "unknown"));
    else if (cpu != NULL_CELL)
        sample.execution = sample_execution(import, cpu, NULL_STRING);
    sample_add(import, &sample);
}

static struct session *session_of(struct import *import, uint32_t sequence)
{
    struct perf *perf = perf_of(import);
    struct session *session = map_find_object(&perf->sessions, sequence);
    if (!session) {
        perf->source = intern_c(import->db, "linux.perf");
        session = map_object(&perf->sessions, sequence, sizeof *session);
        session->id = sample_session_add(import, perf->source);
    }
    return session;
}

void perf_sample_apply(struct import *import, const struct packet *packet)
{
    struct field_set fields;
    if (!fields_read(&fields, packet->payload)) {
        packet_count_malformed(import);
        return;
    }
    struct session *session = session_of(import, packet->state->sequence->id);
    const struct cpu_tracks *cpu = tracks_of_cpu(import, session, packet->state,
                                                 (uint32_t)fields_number(&fields, PerfSample_cpu));
    if (!note_losses(import, &fields, session->id, packet->ts))
        return;
    add_sample(import, packet, &fields, session->id);

    if (fields_have(&fields, PerfSample_timebase_count))
        sample_add_counter(import, cpu->tracks.items[0],
                           fields_number(&fields, PerfSample_timebase_count));
    size_t follower = 1;
    FOR_EACH_NUMBER (count, packet->payload, PerfSample_follower_counts)
        if (follower < cpu->tracks.count)
            sample_add_counter(import, cpu->tracks.items[follower++], count);
}
