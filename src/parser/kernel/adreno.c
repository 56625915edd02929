/* Command batches on an Adreno GPU. One event gives a batch's start and end in GPU ticks, and
 * another pairs a tick with trace time. They come in either order; the second adds the slice. */
#include "model/threads.h"
#include "model/track_sets.h"
#include "parser/kernel/families.h"
#include "parser/kernel/rows.h"

static const struct track_kind batch_kind = {"adreno_gpu_cmdbatch",
                                             TRACK_OF_SLICES,
                                             {{"context_id"}, {"prio"}},
                                             .name = "GPU (Ctx={0}, Prio={1})"};

struct batch {
    bool is_synced, is_retired;
    uint32_t context, priority;
    int64_t sync_ts;
    uint64_t sync_position; /* In the file. */
    uint64_t sync_ticks, start_ticks, end_ticks;
};

struct adreno_state {
    struct map owners;  /* The first utid to queue work, by context. */
    struct map batches; /* struct batch, by the number that the driver calls its timestamp. */
};

IMPORT_STATE(adreno_state, struct adreno_state)

/* The GPU's clock runs at 19.2 MHz. */
static int64_t nanoseconds_between(uint64_t from_ticks, uint64_t to_ticks)
{
    return (int64_t)((to_ticks - from_ticks) * 625) / 12;
}

static void name_after_owner(struct import *import, uint32_t track, const struct batch *batch)
{
    const uint64_t *const owner = map_find(&adreno_state(import)->owners, batch->context);
    const uint32_t upid = owner ? thread_process(import, (uint32_t)*owner) : NO_ID;
    if (upid == NO_ID)
        return;
    const struct bytes process = text_of(import->db, process_row_at(import->db, upid)->name);
    if (process.data)
        track_row_at(import->db, track)->name =
            intern_printf(import->db, "GPU %.*s (Ctx=%u, Prio=%u)", BYTES_FORMAT(process),
                          batch->context, batch->priority);
}

static void add_slice(struct import *import, const struct batch *batch)
{
    const int64_t ts =
        time_add(batch->sync_ts, nanoseconds_between(batch->sync_ticks, batch->start_ticks));
    if (ts < 0) {
        import_count(import, STAT_trace_sorter_negative_timestamp_dropped);
        return;
    }
    const int64_t dur = nanoseconds_between(batch->start_ticks, batch->end_ticks);
    struct track_set *const set =
        track_set_get(import, &batch_kind, DIMENSIONS(batch->context, batch->priority));
    const uint32_t track = track_set_place(import, set, ts, dur);
    name_after_owner(import, track, batch);
    slice_complete(import, ts, dur, track, NULL_STRING, static_text(import, "GPU"));
}

static void on_queued(struct import *import, const struct ftrace_event *event)
{
    struct map *const owners = &adreno_state(import)->owners;
    const uint32_t context = ftrace_u32(event, KgslAdrenoCmdbatchQueuedFtraceEvent_id);
    if (!map_find(owners, context))
        *map_add(owners, context) = ftrace_thread(import, event);
}

static void on_progress(struct import *import, const struct ftrace_event *event)
{
    struct map *const batches = &adreno_state(import)->batches;
    const uint64_t key = (uint64_t)field_named(import, event, "timestamp");
    struct batch *const batch = map_object(batches, key, sizeof *batch);
    const uint64_t position = *(const uint64_t *)ftrace_detail(event->payload);
    const bool is_sync = ftrace_number(event) == FtraceEvent_kgsl_adreno_cmdbatch_sync;
    if (is_sync && !batch->is_synced) {
        batch->is_synced = true;
        batch->sync_ts = event->ts;
        batch->sync_position = position;
        batch->sync_ticks = ftrace_u64(event, KgslAdrenoCmdbatchSyncFtraceEvent_ticks);
    } else if (!is_sync && !batch->is_retired) {
        /* Perfetto lists the event twice if it has to read on in the file to find its sync. */
        if (batch->is_synced && position < batch->sync_position && !import->omits_ftrace_rows)
            ftrace_row_of_event(import, event);
        batch->is_retired = true;
        batch->context = ftrace_u32(event, KgslAdrenoCmdbatchRetiredFtraceEvent_id);
        batch->priority = ftrace_u32(event, KgslAdrenoCmdbatchRetiredFtraceEvent_prio);
        batch->start_ticks = ftrace_u64(event, KgslAdrenoCmdbatchRetiredFtraceEvent_start);
        batch->end_ticks = ftrace_u64(event, KgslAdrenoCmdbatchRetiredFtraceEvent_retire);
    }
    if (!batch->is_synced || !batch->is_retired)
        return;
    if (batch->start_ticks <= batch->end_ticks)
        add_slice(import, batch);
    map_remove(batches, key);
    pool_release(batch, sizeof *batch);
}

const struct ftrace_handler adreno_handlers[] = {
    {FtraceEvent_kgsl_adreno_cmdbatch_queued, on_queued},
    {FtraceEvent_kgsl_adreno_cmdbatch_sync, on_progress, .needs_position = true},
    {FtraceEvent_kgsl_adreno_cmdbatch_retired, on_progress, .needs_position = true},
    {0},
};
