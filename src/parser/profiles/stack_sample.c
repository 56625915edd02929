/* StackSample packets, which any profiler can write. Most of their parts may be inline, interned,
 * or left to the sequence's defaults. Each sequence is a session. */
#include "generated/tables/samples.h"
#include "generated/wire/packet.h"
#include "generated/wire/profiles.h"
#include "model/samples.h"
#include "model/threads.h"
#include "model/tracks.h"
#include "parser/profiles/families.h"
#include "parser/proto/field_values.h"
#include "parser/stacks/callstacks.h"
#include "storage/arg_sets.h"

struct stack_samples {
    struct map sessions;       /* Row ids + 1, by sequence. */
    struct map async_contexts; /* Row ids, by generation and iid. */
};

IMPORT_STATE(stack_samples_of, struct stack_samples)

/* One packet while it is read. */
struct reading {
    struct import *import;
    const struct packet *packet;
    struct field_set fields;
    struct bytes defaults;
    struct sample sample;
    int64_t cpu;
};

static const struct track_kind session_counter_kind = {
    "stack_sample_session_counter",
    TRACK_OF_COUNTERS,
    {{"session_id"}, {"source", DIMENSION_TEXT}, {"counter_name", DIMENSION_TEXT}},
};

static const struct track_kind cpu_counter_kind = {
    "stack_sample_cpu_counter",
    TRACK_OF_COUNTERS,
    {{"cpu"}, {"session_id"}, {"source", DIMENSION_TEXT}, {"counter_name", DIMENSION_TEXT}},
};

static struct bytes interned(const struct reading *reading, uint32_t field, uint64_t iid)
{
    return interned_or_counted(reading->import, reading->packet->state, field, iid);
}

/* The message in one field of the sample, or else the interned one that another field names. */
static struct bytes inline_or_interned(const struct reading *reading, uint32_t inline_field,
                                       uint32_t iid_field, uint32_t interned_field)
{
    const struct field_set *fields = &reading->fields;
    if (fields_have(fields, inline_field) || !fields_have(fields, iid_field))
        return fields_bytes(fields, inline_field);
    return interned(reading, interned_field, fields_number(fields, iid_field));
}

static string_id text_unless_empty(struct database *db, struct bytes text)
{
    return text.size ? intern(db, text) : NULL_STRING;
}

/* Adds the context and those of its ancestors that are new. A cycle is cut where it closes. */
static int64_t async_context(const struct reading *reading, uint64_t iid)
{
    struct database *db = reading->import->db;
    struct map *known = &stack_samples_of(reading->import)->async_contexts;
    const int64_t first_new = sample_async_row_count(db);
    int64_t innermost = NULL_CELL;
    for (int64_t *link = &innermost; iid;) {
        uint64_t key = key_mix(reading->packet->state->generation->serial, iid);
        const uint64_t *id = map_find(known, key);
        if (id) {
            *link = (int64_t)*id < first_new ? (int64_t)*id : NULL_CELL;
            break;
        }
        struct bytes message =
            interned(reading, InternedData_stack_sample_async_context_descriptors, iid);
        if (!message.data)
            break;
        const struct field_set fields = fields_of(message);
        *link = sample_async_row_count(db);
        *map_add(known, key) = *link;
        struct sample_async_row *row = sample_async_row_add(db);
        row->name =
            text_unless_empty(db, fields_bytes(&fields, StackSample_AsyncContextDescriptor_name));
        row->kind =
            text_unless_empty(db, fields_bytes(&fields, StackSample_AsyncContextDescriptor_kind));
        link = &row->parent_id;
        iid = fields_number(&fields, StackSample_AsyncContextDescriptor_parent_iid);
    }
    return innermost;
}

static void read_task(struct reading *reading)
{
    struct import *import = reading->import;
    struct bytes message =
        inline_or_interned(reading, StackSample_task_context, StackSample_task_context_iid,
                           InternedData_stack_sample_task_contexts);
    if (!message.data)
        return;
    const struct field_set task = fields_of(message);
    int64_t pid = fields_uint32_cell(&task, StackSample_TaskContext_pid);
    int64_t tid = fields_uint32_cell(&task, StackSample_TaskContext_tid);
    int64_t upid = pid == NULL_CELL ? NULL_CELL : process_get(import, pid);
    int64_t utid = NULL_CELL;
    if (tid != NULL_CELL)
        utid = pid == NULL_CELL ? thread_get(import, tid) : thread_get_in_process(import, tid, pid);
    int64_t async = async_context(reading, fields_number(&task, StackSample_TaskContext_async_id));
    reading->sample.task = sample_task(import, upid, utid, async);
}

static void read_execution(struct reading *reading)
{
    struct bytes message = inline_or_interned(reading, StackSample_execution_context,
                                              StackSample_execution_context_iid,
                                              InternedData_stack_sample_execution_contexts);
    if (!message.data)
        return;
    const struct field_set execution = fields_of(message);
    reading->cpu = fields_uint32_cell(&execution, StackSample_ExecutionContext_cpu);
    uint64_t mode = fields_number(&execution, StackSample_ExecutionContext_mode);
    string_id mode_name =
        mode ? enum_word(reading->import->db, ENUM_StackSample_Mode, BYTES("MODE_"), mode, NULL)
             : NULL_STRING;
    reading->sample.execution = sample_execution(reading->import, reading->cpu, mode_name);
}

static void read_callstack(struct reading *reading)
{
    struct import *import = reading->import;
    const struct field_set *fields = &reading->fields;
    struct sample *sample = &reading->sample;
    if (fields_have(fields, StackSample_callstack_iid))
        sample->callsite = callstack_of_iid(import, reading->packet->state,
                                            sample_task_process(import, sample->task),
                                            fields_number(fields, StackSample_callstack_iid));
    else if (fields_have(fields, StackSample_callstack))
        sample->callsite = callstack_inline(import, "stack_sample_inline",
                                            fields_bytes(fields, StackSample_callstack));
}

static string_id counter_unit(struct database *db, const struct field_set *counter)
{
    static const char *const names[] = {
        [StackSample_UNIT_NANOSECONDS] = "ns",
        [StackSample_UNIT_CPU_CYCLES] = "cycles",
        [StackSample_UNIT_INSTRUCTIONS] = "instructions",
        [StackSample_UNIT_BYTES] = "bytes",
        [StackSample_UNIT_PAGE_FAULTS] = "page-faults",
        [StackSample_UNIT_CACHE_MISSES] = "cache-misses",
        [StackSample_UNIT_CACHE_REFERENCES] = "cache-references",
        [StackSample_UNIT_BRANCH_MISSES] = "branch-misses",
        [StackSample_UNIT_COUNT] = "count",
    };
    uint64_t unit = fields_number(counter, StackSample_CounterDescriptor_unit);
    if (unit)
        return intern_c(db, NAME_OR(names, unit, ""));
    return text_unless_empty(db, fields_bytes(counter, StackSample_CounterDescriptor_unit_str));
}

static void describe_track(struct import *import, uint32_t track, const struct field_set *counter,
                           bool is_timebase)
{
    struct arg_list args = args_new(import->db);
    if (fields_have(counter, StackSample_CounterDescriptor_unit_multiplier))
        args_add(&args, "unit_multiplier", ARG_INT,
                 (int64_t)fields_number(counter, StackSample_CounterDescriptor_unit_multiplier));
    struct bytes description = fields_bytes(counter, StackSample_CounterDescriptor_description);
    if (description.size)
        args_add_string(&args, "description", description);
    sample_describe_track(import, track, is_timebase, &args);
    VEC_FREE(&args);
    track_row_at(import->db, track)->unit = counter_unit(import->db, counter);
}

/* Makes the track of a CounterDescriptor, and adds the weight to it if there is one. */
static void read_counter(const struct reading *reading, struct bytes descriptor, bool is_timebase,
                         const uint64_t *weight)
{
    struct import *import = reading->import;
    const struct sample *sample = &reading->sample;
    const struct field_set counter = fields_of(descriptor);
    if (is_timebase)
        sample_session_set_unit(import, sample->session, counter_unit(import->db, &counter));
    bool per_cpu = fields_number(&counter, StackSample_CounterDescriptor_scope) ==
                   StackSample_CounterDescriptor_SCOPE_CPU;
    if (!descriptor.data || (per_cpu && reading->cpu == NULL_CELL)) {
        stats_add(import->stats, STAT_tracemill_sample_weights_unattributed, weight != NULL);
        return;
    }
    string_id name = intern(import->db, fields_bytes(&counter, StackSample_CounterDescriptor_name));
    uint32_t track =
        per_cpu
            ? track_get_named(import, &cpu_counter_kind,
                              DIMENSIONS(reading->cpu, sample->session, sample->source, name), name)
            : track_get_named(import, &session_counter_kind,
                              DIMENSIONS(sample->session, sample->source, name), name);
    if (track_needs_details(import, track))
        describe_track(import, track, &counter, is_timebase);
    if (weight)
        sample_add_counter(import, track, *weight);
}

static void read_timebase(const struct reading *reading)
{
    const struct field_set *fields = &reading->fields;
    struct bytes descriptor = inline_or_interned(reading, StackSample_primary_descriptor,
                                                 StackSample_primary_descriptor_iid,
                                                 InternedData_stack_sample_counter_descriptors);
    if (!descriptor.data && !fields_have(fields, StackSample_primary_descriptor_iid))
        descriptor = proto_find(reading->defaults, StackSampleDefaults_primary_descriptor).bytes;
    const struct field weight = fields_get(fields, StackSample_primary_weight);
    read_counter(reading, descriptor, true, weight.number ? &weight.value : NULL);
}

static void read_follower(const struct reading *reading, struct bytes descriptor,
                          struct repeated *weights)
{
    uint64_t weight;
    read_counter(reading, descriptor, false,
                 repeated_next_number(weights, &weight) ? &weight : NULL);
}

static void read_followers(const struct reading *reading)
{
    struct bytes message = reading->packet->payload;
    struct repeated weights = repeated_in(message, StackSample_follower_weights);
    if (fields_have(&reading->fields, StackSample_follower_descriptors)) {
        FOR_EACH_MESSAGE (descriptor, message, StackSample_follower_descriptors)
            read_follower(reading, descriptor, &weights);
        return;
    }
    bool are_interned = false;
    FOR_EACH_NUMBER (iid, message, StackSample_follower_descriptor_iids) {
        read_follower(reading,
                      interned(reading, InternedData_stack_sample_counter_descriptors, iid),
                      &weights);
        are_interned = true;
    }
    if (!are_interned)
        FOR_EACH_MESSAGE (descriptor, reading->defaults, StackSampleDefaults_follower_descriptors)
            read_follower(reading, descriptor, &weights);
}

void stack_sample_apply(struct import *import, const struct packet *packet)
{
    const struct sequence_state *state = packet->state;
    struct reading reading = {
        .import = import,
        .packet = packet,
        .defaults = proto_find(state->defaults, TracePacketDefaults_stack_sample_defaults).bytes,
        .cpu = NULL_CELL,
    };
    if (!fields_read(&reading.fields, packet->payload)) {
        packet_count_malformed(import);
        return;
    }
    string_id source = text_unless_empty(
        import->db, proto_find(reading.defaults, StackSampleDefaults_source).bytes);
    reading.sample = sample_new(packet->ts, source);
    uint64_t *session = map_slot(&stack_samples_of(import)->sessions, state->sequence->id);
    if (!*session)
        *session = sample_session_add(import, source) + 1;
    reading.sample.session = (int64_t)*session - 1;

    read_task(&reading);
    read_execution(&reading);
    read_callstack(&reading);
    sample_add(import, &reading.sample);
    read_timebase(&reading);
    read_followers(&reading);
}
