/* heapprofd's dumps. A dump gives running totals for each callstack, and may take several packets.
 * The rows are what changed since the dump before: one for allocations and one for frees. */
#include "generated/tables/heap_profile.h"
#include "generated/wire/packet.h"
#include "generated/wire/profiles.h"
#include "model/bounds.h"
#include "model/frames.h"
#include "model/threads.h"
#include "parser/profiles/families.h"
#include "parser/proto/field_values.h"
#include "parser/stacks/callstacks.h"

enum total { ALLOCATED_COUNT, ALLOCATED_SIZE, FREED_COUNT, FREED_SIZE, TOTAL_COUNT };

struct totals {
    uint64_t of[TOTAL_COUNT];
};

/* One heap of one process in one packet. */
struct heap_samples {
    struct bytes message;
    int64_t ts;
    uint32_t pid;
    string_id heap_name;
    bool has_peak_counts;
};

/* A sequence, from one clearing of its state to the next. */
struct profile {
    uint64_t next_index;
    uint32_t losses; /* Its sequence's, at its last packet. */
    struct dump_callstacks callstacks;
    VEC(struct heap_samples) pending; /* Callstacks may come as late as the dump's last packet. */
    struct map reported;              /* Totals, by process and callsite. */
    /* Several callstack ids can turn out to be one callsite. Each then counts on from what the
     * callsite had when the id first appeared: these totals, by callstack id. */
    struct map starting_points;
    struct map seen_ids;
};

struct heap_profiles {
    struct map profiles; /* By generation. */
    struct map dumps;    /* Those that have a heap_profile row. */
};

IMPORT_STATE(heap_profiles_of, struct heap_profiles)

static struct totals read_totals(const struct heap_samples *heap, const struct field_set *sample)
{
    if (fields_have(sample, ProfilePacket_HeapSample_self_max))
        return (struct totals){{
            [ALLOCATED_COUNT] = heap->has_peak_counts
                                    ? fields_number(sample, ProfilePacket_HeapSample_self_max_count)
                                    : 0,
            [ALLOCATED_SIZE] = fields_number(sample, ProfilePacket_HeapSample_self_max),
        }};
    return (struct totals){{
        [ALLOCATED_COUNT] = fields_number(sample, ProfilePacket_HeapSample_alloc_count),
        [ALLOCATED_SIZE] = fields_number(sample, ProfilePacket_HeapSample_self_allocated),
        [FREED_COUNT] = fields_number(sample, ProfilePacket_HeapSample_free_count),
        [FREED_SIZE] = fields_number(sample, ProfilePacket_HeapSample_self_freed),
    }};
}

static void add_change(struct import *import, struct heap_allocation_row row, uint64_t count,
                       uint64_t size)
{
    if (!count && !size)
        return;
    row.count = (int64_t)count;
    row.size = (int64_t)size;
    *heap_allocation_row_add(import->db) = row;
    bounds_cover(import, row.ts);
    stack_use_note(import, row.upid, row.callsite_id);
}

/* `row` says whose totals these are. */
static void report_totals(struct import *import, struct profile *profile,
                          struct heap_allocation_row row, uint64_t callstack, struct totals totals)
{
    uint64_t place = key_mix(row.upid, row.callsite_id);
    struct totals *reported = map_object(&profile->reported, place, sizeof *reported);
    struct totals *start = map_object(&profile->starting_points, callstack, sizeof *start);
    uint64_t *seen =
        map_slot(&profile->seen_ids, key_mix(key_mix(place, row.heap_name), callstack));
    if (!*seen)
        *start = *reported;
    *seen = true;

    struct totals change;
    for (size_t i = 0; i < TOTAL_COUNT; i++) {
        totals.of[i] += start->of[i];
        change.of[i] = totals.of[i] - reported->of[i];
        if ((int64_t)change.of[i] < 0) {
            ++*stats_at(import->stats, STAT_heapprofd_malformed_packet, row.upid);
            return;
        }
    }
    *reported = totals;
    add_change(import, row, change.of[ALLOCATED_COUNT], change.of[ALLOCATED_SIZE]);
    /* ART reports no frees. Those in its dumps are heapprofd's guesses from reused addresses. */
    if (!bytes_equal(text_of(import->db, row.heap_name), BYTES("com.android.art")))
        add_change(import, row, -change.of[FREED_COUNT], -change.of[FREED_SIZE]);
}

static void report_heap(struct import *import, const struct sequence_state *state,
                        struct profile *profile, const struct heap_samples *heap)
{
    struct heap_allocation_row row = {
        .ts = heap->ts,
        .upid = process_get(import, heap->pid),
        .heap_name = heap->heap_name ? heap->heap_name : intern_c(import->db, "unknown"),
    };
    FOR_EACH_MESSAGE (message, heap->message, ProfilePacket_ProcessHeapSamples_samples) {
        const struct field_set sample = fields_of(message);
        uint64_t callstack = fields_number(&sample, ProfilePacket_HeapSample_callstack_id);
        row.callsite_id = dump_callstacks_find(&profile->callstacks, callstack);
        if (row.callsite_id == NULL_CELL)
            row.callsite_id = callstack_of_iid(import, state, row.upid, callstack);
        if (row.callsite_id != NULL_CELL)
            report_totals(import, profile, row, callstack, read_totals(heap, &sample));
    }
}

static void add_to_stat(struct import *import, enum stat_name name, int32_t pid, uint64_t amount)
{
    int64_t *value = stats_at(import->stats, name, pid);
    *value = (int64_t)(*value + amount);
}

static void note_health(struct import *import, const struct field_set *heap, int32_t pid)
{
    static const struct {
        uint32_t field;
        enum stat_name stat;
    } flags[] =
        {
            {ProfilePacket_ProcessHeapSamples_disconnected, STAT_heapprofd_client_disconnected},
            {ProfilePacket_ProcessHeapSamples_buffer_corrupted, STAT_heapprofd_buffer_corrupted},
            {ProfilePacket_ProcessHeapSamples_rejected_concurrent,
             STAT_heapprofd_rejected_concurrent},
            {ProfilePacket_ProcessHeapSamples_hit_guardrail, STAT_heapprofd_hit_guardrail},
        },
      costs[] = {
          {ProfilePacket_ProcessStats_total_unwinding_time_us, STAT_heapprofd_unwind_time_us},
          {ProfilePacket_ProcessStats_heap_samples, STAT_heapprofd_unwind_samples},
          {ProfilePacket_ProcessStats_client_spinlock_blocked_us,
           STAT_heapprofd_client_spinlock_blocked},
      };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (fields_number(heap, flags[i].field))
            add_to_stat(import, flags[i].stat, pid, 1);
    struct bytes stats = fields_bytes(heap, ProfilePacket_ProcessHeapSamples_stats);
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        add_to_stat(import, costs[i].stat, pid, proto_find(stats, costs[i].field).value);

    int32_t error = (int32_t)fields_number(heap, ProfilePacket_ProcessHeapSamples_client_error);
    if (error)
        *stats_at(import->stats, STAT_heapprofd_client_error, pid) = error;
    if (error == ProfilePacket_ProcessHeapSamples_CLIENT_ERROR_HIT_TIMEOUT ||
        fields_number(heap, ProfilePacket_ProcessHeapSamples_buffer_overran))
        add_to_stat(import, STAT_heapprofd_buffer_overran, pid, 1);
    uint64_t asked =
        fields_number(heap, ProfilePacket_ProcessHeapSamples_orig_sampling_interval_bytes);
    if (asked)
        *stats_at(import->stats, STAT_heapprofd_sampling_interval_adjusted, pid) =
            (int64_t)(fields_number(heap,
                                    ProfilePacket_ProcessHeapSamples_sampling_interval_bytes) -
                      asked);
}

static bool read_time(struct import *import, const struct packet *packet, struct field field,
                      int64_t *ts)
{
    int64_t reading = (int64_t)field.value;
    if (!packet_convert_time(import, packet, BuiltinClock_BUILTIN_CLOCK_MONOTONIC_COARSE, &reading))
        return false;
    *ts = reading;
    return true;
}

/* Each packet of a dump repeats its description. */
static void add_dump(struct import *import, const struct heap_samples *heap, int64_t start)
{
    uint32_t upid = process_get(import, heap->pid);
    uint64_t *known = map_slot(&heap_profiles_of(import)->dumps,
                               key_mix(key_mix(upid, heap->heap_name), heap->ts));
    if (!*known)
        *heap_profile_row_add(import->db) = (struct heap_profile_row){
            .ts = start,
            .ts_end = heap->ts,
            .dur = time_since(heap->ts, start),
            .upid = upid,
            .heap_name = heap->heap_name,
        };
    *known = true;
}

static void read_heap(struct import *import, const struct packet *packet, struct profile *profile,
                      struct bytes message)
{
    struct field_set fields;
    if (!fields_read(&fields, message))
        packet_count_malformed(import);
    struct bytes name = fields_bytes(&fields, ProfilePacket_ProcessHeapSamples_heap_name);
    struct heap_samples heap = {
        .message = message,
        .pid = (uint32_t)fields_number(&fields, ProfilePacket_ProcessHeapSamples_pid),
        .heap_name = name.size ? intern(import->db, name) : NULL_STRING,
        /* Versions too old to write this field got the count at the peak wrong. */
        .has_peak_counts =
            fields_number(&fields, ProfilePacket_ProcessHeapSamples_orig_sampling_interval_bytes),
    };
    if (!read_time(import, packet, fields_get(&fields, ProfilePacket_ProcessHeapSamples_timestamp),
                   &heap.ts))
        return;
    int64_t start = heap.ts;
    if (fields_have(&fields, ProfilePacket_ProcessHeapSamples_start_timestamp))
        read_time(import, packet,
                  fields_get(&fields, ProfilePacket_ProcessHeapSamples_start_timestamp), &start);
    add_dump(import, &heap, start);
    *stats_at(import->stats, STAT_heapprofd_last_profile_timestamp, (int32_t)heap.pid) = packet->ts;
    note_health(import, &fields, (int32_t)heap.pid);
    VEC_PUSH(&profile->pending, heap);
}

static void count_unfinished(struct import *import)
{
    const struct map *profiles = &heap_profiles_of(import)->profiles;
    MAP_FOR_EACH (entry, profiles) {
        const struct profile *profile = map_find_object(profiles, entry->key);
        stats_add(import->stats, STAT_tracemill_heap_dumps_unfinished, profile->pending.count > 0);
    }
}

void heap_profile_apply(struct import *import, const struct packet *packet)
{
    import_on(import, HOOK_MERGED, count_unfinished);
    struct profile *profile = map_object(&heap_profiles_of(import)->profiles,
                                         packet->state->generation->serial, sizeof *profile);
    struct field_set fields;
    if (!fields_read(&fields, packet->payload))
        packet_count_malformed(import);
    /* Where recordings were concatenated, the next starts again on a sequence of the same id. */
    if (profile->losses != packet->state->losses && !fields_number(&fields, ProfilePacket_index)) {
        stats_add(import->stats, STAT_tracemill_heap_dumps_unfinished, profile->pending.count > 0);
        *profile = (struct profile){0};
    }
    profile->losses = packet->state->losses;
    if (fields_number(&fields, ProfilePacket_index) != profile->next_index)
        import_count(import, STAT_heapprofd_missing_packet);
    profile->next_index = fields_number(&fields, ProfilePacket_index) + 1;

    dump_callstacks_add(import, &profile->callstacks, packet->payload);
    FOR_EACH_MESSAGE (heap, packet->payload, ProfilePacket_process_dumps)
        read_heap(import, packet, profile, heap);
    if (fields_number(&fields, ProfilePacket_continued))
        return;
    VEC_FOR_EACH (heap, &profile->pending)
        report_heap(import, packet->state, profile, heap);
    profile->pending.count = 0;
    dump_callstacks_free(&profile->callstacks);
}
