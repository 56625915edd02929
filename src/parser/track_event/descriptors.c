#include "parser/track_event/descriptors.h"

#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "model/threads.h"
#include "parser/proto/sequence_threads.h"
#include "parser/track_event/active_processes.h"
#include "parser/track_event/chrome_names.h"
#include "parser/track_event/declared_tracks.h"
#include "parser/track_event/fields.h"
#include "storage/arg_sets.h"

#include <inttypes.h>

static uint32_t describe_thread(struct import *import, struct bytes descriptor, bool sandboxed)
{
    struct field_set fields;
    fields_read(&fields, descriptor);
    uint32_t utid = thread_get_in_process(import, thread_descriptor_tid(descriptor, sandboxed),
                                          (int32_t)fields_number(&fields, ThreadDescriptor_pid));
    struct bytes name = fields_bytes(&fields, ThreadDescriptor_thread_name);
    if (!name.size)
        name = chrome_thread_name(
            (int32_t)fields_number(&fields, ThreadDescriptor_chrome_thread_type));
    thread_set_name(import, utid, intern(import->db, name), THREAD_NAME_DESCRIPTOR);
    return utid;
}

/* A renderer is named by its type even if it has a name of its own. */
static string_id name_process_by_type(struct import *import, uint32_t upid, int32_t type)
{
    bool renders =
        type == ProcessType_PROCESS_RENDERER || type == ProcessType_PROCESS_RENDERER_EXTENSION;
    string_id name = intern(import->db, chrome_process_name(type));
    process_set_name(import, upid, name,
                     renders ? PROCESS_NAME_CHROME_RENDERER_LABEL : PROCESS_NAME_CHROME_LABEL);
    return name;
}

static void add_process_labels(struct import *import, uint32_t upid, struct bytes descriptor)
{
    struct database *db = import->db;
    struct arg_list args = args_new(db);
    PROTO_FOR_EACH (field, descriptor)
        if (field.number == ProcessDescriptor_process_labels)
            args_put(&args, intern_printf(db, "chrome.process_label[%zu]", args.count),
                     intern_c(db, "chrome.process_label"), ARG_STRING, intern(db, field.bytes));
    process_add_args(import, upid, &args);
    VEC_FREE(&args);
}

static uint32_t describe_process(struct import *import, int64_t ts, struct bytes descriptor)
{
    struct field_set fields;
    fields_read(&fields, descriptor);
    uint32_t upid = process_get(import, (uint32_t)fields_number(&fields, ProcessDescriptor_pid));
    process_was_described(import, ts, upid);
    struct bytes name = fields_bytes(&fields, ProcessDescriptor_process_name);
    if (name.size)
        process_set_name(import, upid, intern(import->db, name), PROCESS_NAME_DESCRIPTOR);
    int64_t start = (int64_t)fields_number(&fields, ProcessDescriptor_start_timestamp_ns);
    if (start > 0)
        process_set_start_if_unknown(import, upid, start);
    if (fields_have(&fields, ProcessDescriptor_chrome_process_type))
        name_process_by_type(
            import, upid, (int32_t)fields_number(&fields, ProcessDescriptor_chrome_process_type));
    if (fields_have(&fields, ProcessDescriptor_process_labels))
        add_process_labels(import, upid, descriptor);
    return upid;
}

static void describe_chrome_process(struct import *import, uint32_t upid, struct bytes descriptor)
{
    struct field_set fields;
    fields_read(&fields, descriptor);
    struct arg_list args = args_new(import->db);
    int32_t type = (int32_t)fields_number(&fields, ChromeProcessDescriptor_process_type);
    args_add(&args, "chrome.process_type", ARG_STRING, name_process_by_type(import, upid, type));
    if (fields_have(&fields, ChromeProcessDescriptor_host_app_package_name))
        args_add_string(&args, "chrome.host_app_package_name",
                        fields_bytes(&fields, ChromeProcessDescriptor_host_app_package_name));
    if (fields_have(&fields, ChromeProcessDescriptor_crash_trace_id))
        args_add(&args, "chrome.crash_trace_id", ARG_UINT,
                 (int64_t)fields_number(&fields, ChromeProcessDescriptor_crash_trace_id));
    process_add_args(import, upid, &args);
    VEC_FREE(&args);
}

static uint64_t chrome_thread_field(const struct field_set *track, uint32_t number)
{
    return proto_find(fields_bytes(track, TrackDescriptor_chrome_thread), number).value;
}

static void track_descriptor_apply(struct import *import, const struct packet *packet)
{
    struct field_set fields;
    fields_read(&fields, packet->payload);
    uint64_t uuid = fields_number(&fields, TrackDescriptor_uuid);
    if (!declared_track_resolve(import, declared_track_get(import, uuid))) {
        import_count(import, STAT_track_event_parser_errors);
    } else if (fields_have(&fields, TrackDescriptor_thread)) {
        uint32_t utid =
            describe_thread(import, fields_bytes(&fields, TrackDescriptor_thread),
                            chrome_thread_field(&fields, ChromeThreadDescriptor_is_sandboxed_tid));
        int32_t type = (int32_t)chrome_thread_field(&fields, ChromeThreadDescriptor_thread_type);
        thread_set_name(import, utid, intern(import->db, chrome_thread_name(type)),
                        THREAD_NAME_DESCRIPTOR_TYPE);
    } else if (fields_have(&fields, TrackDescriptor_process)) {
        uint32_t upid =
            describe_process(import, packet->ts, fields_bytes(&fields, TrackDescriptor_process));
        if (fields_have(&fields, TrackDescriptor_chrome_process))
            describe_chrome_process(import, upid,
                                    fields_bytes(&fields, TrackDescriptor_chrome_process));
    }
}

static void read_merging(struct database *db, const struct field_set *fields,
                         struct track_identity *identity)
{
    uint64_t behavior = fields_number(fields, TrackDescriptor_sibling_merge_behavior);
    if (behavior == TrackDescriptor_SIBLING_MERGE_BEHAVIOR_NONE)
        identity->merging = MERGE_NEVER;
    if (behavior != TrackDescriptor_SIBLING_MERGE_BEHAVIOR_BY_SIBLING_MERGE_KEY)
        return;
    identity->merging = MERGE_BY_KEY;
    identity->merge_key = intern(db, fields_bytes(fields, TrackDescriptor_sibling_merge_key));
    if (!identity->merge_key && fields_have(fields, TrackDescriptor_sibling_merge_key_int))
        identity->merge_key =
            intern_printf(db, "sibling_merge_key_int:%" PRIu64,
                          fields_number(fields, TrackDescriptor_sibling_merge_key_int));
}

static bool read_presentation(struct import *import, const struct field_set *fields,
                              struct declared_track *declared)
{
    static const uint32_t names[] = {TrackDescriptor_name, TrackDescriptor_static_name,
                                     TrackDescriptor_atrace_name};
    static const char *const orderings[] = {
        [TrackDescriptor_LEXICOGRAPHIC] = "lexicographic",
        [TrackDescriptor_CHRONOLOGICAL] = "chronological",
        [TrackDescriptor_EXPLICIT] = "explicit",
    };
    uint64_t ordering = fields_number(fields, TrackDescriptor_child_ordering);
    if (ordering >= COUNT_OF(orderings)) {
        import_count(import, STAT_track_descriptor_invalid_child_ordering);
        return false;
    }
    declared->child_ordering = orderings[ordering];
    for (size_t i = 0; i < COUNT_OF(names) && !declared->name; i++)
        declared->name = intern(import->db, fields_bytes(fields, names[i]));
    declared->description = intern(import->db, fields_bytes(fields, TrackDescriptor_description));
    declared->rank = fields_have(fields, TrackDescriptor_sibling_order_rank)
                         ? (int32_t)fields_number(fields, TrackDescriptor_sibling_order_rank)
                         : NULL_CELL;
    declared->ranks_processes = fields_number(fields, TrackDescriptor_process_ordering) ==
                                TrackDescriptor_PROCESS_ORDERING_EXPLICIT;
    declared->ranks_threads = fields_number(fields, TrackDescriptor_thread_ordering) ==
                              TrackDescriptor_THREAD_ORDERING_EXPLICIT;
    read_merging(import->db, fields, &declared->identity);
    return true;
}

static bool read_thread(struct import *import, const struct packet *packet,
                        const struct field_set *fields, struct declared_track *declared)
{
    struct bytes thread = fields_bytes(fields, TrackDescriptor_thread);
    struct field pid = proto_find(thread, ThreadDescriptor_pid);
    struct field tid = proto_find(thread, ThreadDescriptor_tid);
    if (!pid.number || !tid.number) {
        import_count(import, STAT_track_descriptor_thread_missing_pid_tid);
        return false;
    }
    declared->identity.stands_for = SCOPE_THREAD;
    declared->identity.pid = (int32_t)pid.value;
    declared->identity.tid = (int64_t)tid.value;
    declared->keeps_apart_from_system =
        fields_number(fields, TrackDescriptor_disallow_merging_with_system_tracks);
    declared->is_sandboxed = chrome_thread_field(fields, ChromeThreadDescriptor_is_sandboxed_tid);
    if (packet->state->valid)
        sequence_threads_add(import, packet, thread, declared->is_sandboxed);
    return true;
}

static bool read_process(struct import *import, struct bytes process,
                         struct track_identity *identity)
{
    struct field pid = proto_find(process, ProcessDescriptor_pid);
    if (!pid.number)
        import_count(import, STAT_track_descriptor_process_missing_pid);
    identity->stands_for = SCOPE_PROCESS;
    identity->pid = (uint32_t)pid.value;
    return pid.number;
}

static string_id counter_category(struct database *db, struct bytes counter)
{
    struct buffer joined = {0};
    PROTO_FOR_EACH (field, counter)
        if (field.number == CounterDescriptor_categories)
            join_with_comma(&joined, field.bytes);
    string_id category = joined.count ? intern(db, buffer_bytes(&joined)) : NULL_STRING;
    VEC_FREE(&joined);
    return category;
}

static void read_counter(struct database *db, struct bytes counter, struct declared_track *declared)
{
    static const char *const units[] = {
        [CounterDescriptor_UNIT_TIME_NS] = "ns",
        [CounterDescriptor_UNIT_COUNT] = "count",
        [CounterDescriptor_UNIT_SIZE_BYTES] = "bytes",
    };
    static const struct {
        const char *name;
        uint64_t unit;
    } builtins[] = {
        [CounterDescriptor_COUNTER_THREAD_TIME_NS] = {"thread_time",
                                                      CounterDescriptor_UNIT_TIME_NS},
        [CounterDescriptor_COUNTER_THREAD_INSTRUCTION_COUNT] = {"thread_instruction_count",
                                                                CounterDescriptor_UNIT_COUNT},
    };
    struct field_set fields;
    fields_read(&fields, counter);
    struct track_identity *identity = &declared->identity;
    identity->content = TRACK_OF_COUNTERS;
    identity->category = counter_category(db, counter);
    identity->is_incremental = fields_number(&fields, CounterDescriptor_is_incremental);
    identity->multiplier = (int64_t)fields_number(&fields, CounterDescriptor_unit_multiplier);
    declared->multiplier = (double)MAX(identity->multiplier, 1);
    identity->y_axis_share_key =
        intern(db, fields_bytes(&fields, CounterDescriptor_y_axis_share_key));
    uint64_t unit = fields_number(&fields, CounterDescriptor_unit);
    uint64_t type = fields_number(&fields, CounterDescriptor_type);
    if (type && type < COUNT_OF(builtins)) {
        identity->builtin_type = intern_c(db, builtins[type].name);
        unit = builtins[type].unit;
    }
    if (!declared->name)
        declared->name = identity->builtin_type;
    declared->unit = unit && unit < COUNT_OF(units)
                         ? intern_c(db, units[unit])
                         : intern(db, fields_bytes(&fields, CounterDescriptor_unit_name));
}

static bool read_track(struct import *import, const struct packet *packet,
                       const struct field_set *fields, struct declared_track *declared)
{
    if (!fields_have(fields, TrackDescriptor_uuid)) {
        import_count(import, STAT_track_descriptor_missing_uuid);
        return false;
    }
    declared->uuid = fields_number(fields, TrackDescriptor_uuid);
    declared->identity.parent_uuid = fields_number(fields, TrackDescriptor_parent_uuid);
    declared->trusted_pid = (uint32_t)proto_find(packet->whole, TracePacket_trusted_pid).value;
    if (!read_presentation(import, fields, declared))
        return false;
    if (fields_have(fields, TrackDescriptor_thread))
        return read_thread(import, packet, fields, declared);
    if (fields_have(fields, TrackDescriptor_process))
        return read_process(import, fields_bytes(fields, TrackDescriptor_process),
                            &declared->identity);
    if (fields_have(fields, TrackDescriptor_counter))
        read_counter(import->db, fields_bytes(fields, TrackDescriptor_counter), declared);
    else if (fields_have(fields, TrackDescriptor_state))
        declared->identity.content = TRACK_OF_STATES;
    return true;
}

void track_descriptor_scan(struct import *import, const struct packet *packet)
{
    struct field_set fields;
    struct declared_track declared = {.ordinal = packet->ordinal};
    if (!fields_read(&fields, packet->payload)) {
        packet_count_malformed(import);
    } else if (read_track(import, packet, &fields, &declared)) {
        declared_track_add(import, &declared);
        packet_schedule(import, packet, track_descriptor_apply);
    }
}

static void thread_descriptor_apply(struct import *import, const struct packet *packet)
{
    describe_thread(import, packet->payload, false);
}

void thread_descriptor_scan(struct import *import, const struct packet *packet)
{
    if (!packet_names_sequence(packet)) {
        import_count(import, STAT_thread_descriptor_missing_sequence_id);
    } else if (!packet->state->valid) {
        import_count(import, STAT_thread_descriptor_skipped_incremental_state_invalid);
    } else {
        sequence_threads_add(import, packet, packet->payload, false);
        packet_schedule(import, packet, thread_descriptor_apply);
    }
}

void process_descriptor_apply(struct import *import, const struct packet *packet)
{
    describe_process(import, packet->ts, packet->payload);
}
