/* File systems: Android's reads, and F2FS's traffic, latencies and checkpoints. */
#include "model/counters.h"
#include "model/threads.h"
#include "parser/kernel/families.h"

static const struct track_kind read_kind = {"android_fs", TRACK_OF_SLICES, .name = "android_fs"};
static const struct track_kind checkpoint_kind = {"f2fs_write_checkpoint", TRACK_OF_SLICES,
                                                  .dimensions = {{"upid"}}};

/* The pid that began each unfinished read, by inode and offset. */
IMPORT_STATE(readers, struct map)

static uint64_t read_key(struct import *import, const struct ftrace_event *event)
{
    return key_mix((uint64_t)field_named(import, event, "ino"),
                   (uint64_t)field_named(import, event, "offset"));
}

static int64_t remember_reader(struct import *import, const struct ftrace_event *event)
{
    const uint64_t key = read_key(import, event);
    if (!map_find(readers(import), key))
        *map_add(readers(import), key) = event->pid;
    return event->pid;
}

static int64_t has_reader(struct import *import, const struct ftrace_event *event)
{
    return map_find(readers(import), read_key(import, event)) != NULL;
}

static int64_t take_reader(struct import *import, const struct ftrace_event *event)
{
    const uint64_t key = read_key(import, event);
    const uint64_t pid = *map_slot(readers(import), key);
    map_remove(readers(import), key);
    return (int64_t)pid;
}

/* An event in which each field is a counter of one device. */
struct iostat {
    struct track_kind kind;
    const struct iostat_counter {
        const char *field, *key;
    } * counters;
};

static const struct iostat_counter traffic_counters[] = {
    {"app_bio", "write_app_buffered"},
    {"app_brio", "read_app_buffered"},
    {"app_dio", "write_app_direct"},
    {"app_drio", "read_app_direct"},
    {"app_mio", "write_app_mapped"},
    {"app_mrio", "read_app_mapped"},
    {"app_rio", "read_app_total"},
    {"app_wio", "write_app_total"},
    {"fs_cdrio", "read_fs_cdata"},
    {"fs_cp_dio", "write_cp_data"},
    {"fs_cp_mio", "write_cp_meta"},
    {"fs_cp_nio", "write_cp_node"},
    {"fs_dio", "write_fs_data"},
    {"fs_discard", "other_fs_discard"},
    {"fs_drio", "read_fs_data"},
    {"fs_gc_dio", "write_gc_data"},
    {"fs_gc_nio", "write_gc_node"},
    {"fs_gdrio", "read_fs_gdata"},
    {"fs_mio", "write_fs_meta"},
    {"fs_mrio", "read_fs_meta"},
    {"fs_nio", "write_fs_node"},
    {"fs_nrio", "read_fs_node"},
    {NULL},
};

static const struct iostat_counter latency_counters[] = {
    {"d_rd_avg", "read_data_avg"},
    {"d_rd_cnt", "read_data_cnt"},
    {"d_rd_peak", "read_data_peak"},
    {"d_wr_as_avg", "write_async_data_avg"},
    {"d_wr_as_cnt", "write_async_data_cnt"},
    {"d_wr_as_peak", "write_async_data_peak"},
    {"d_wr_s_avg", "write_sync_data_avg"},
    {"d_wr_s_cnt", "write_sync_data_cnt"},
    {"d_wr_s_peak", "write_sync_data_peak"},
    {"m_rd_avg", "read_meta_avg"},
    {"m_rd_cnt", "read_meta_cnt"},
    {"m_rd_peak", "read_meta_peak"},
    {"m_wr_as_avg", "write_async_meta_avg"},
    {"m_wr_as_cnt", "write_async_meta_cnt"},
    {"m_wr_as_peak", "write_async_meta_peak"},
    {"m_wr_s_avg", "write_sync_meta_avg"},
    {"m_wr_s_cnt", "write_sync_meta_cnt"},
    {"m_wr_s_peak", "write_sync_meta_peak"},
    {"n_rd_avg", "read_node_avg"},
    {"n_rd_cnt", "read_node_cnt"},
    {"n_rd_peak", "read_node_peak"},
    {"n_wr_as_avg", "write_async_node_avg"},
    {"n_wr_as_cnt", "write_async_node_cnt"},
    {"n_wr_as_peak", "write_async_node_peak"},
    {"n_wr_s_avg", "write_sync_node_avg"},
    {"n_wr_s_cnt", "write_sync_node_cnt"},
    {"n_wr_s_peak", "write_sync_node_peak"},
    {NULL},
};

static const struct iostat traffic = {
    {"f2fs_iostat",
     TRACK_OF_COUNTERS,
     {{"linux_device", DIMENSION_TEXT}, {"counter_key", DIMENSION_TEXT}},
     .name = "f2fs_iostat.[{0}].{1}"},
    traffic_counters};
static const struct iostat latency = {
    {"f2fs_iostat_latency",
     TRACK_OF_COUNTERS,
     {{"linux_device", DIMENSION_TEXT}, {"counter_key", DIMENSION_TEXT}},
     .name = "f2fs_iostat_latency.[{0}].{1}"},
    latency_counters};

static void on_iostat(struct import *import, const struct ftrace_event *event)
{
    const struct iostat *const iostat = ftrace_datum(event);
    const uint32_t number = (uint32_t)field_named(import, event, "dev");
    const string_id device = intern_printf(import->db, "%u:%u", number >> 8 & 0xff, number & 0xff);
    for (const struct iostat_counter *counter = iostat->counters; counter->field; counter++) {
        const string_id key = static_text(import, counter->key);
        const uint64_t value = (uint64_t)field_named(import, event, counter->field);
        counter_add(import, event->ts, track_get(import, &iostat->kind, DIMENSIONS(device, key)),
                    (double)value);
    }
}

static void put_checkpoint_reasons(struct import *import, int32_t reasons)
{
    static const char *const bits[] = {"Umount",  "Fastboot", "Sync",  "Recovery",
                                       "Discard", "Trimmed",  "Pause", "Resize"};
    scratch_put(import, "reason_int", ARG_INT, reasons);
    if (reasons == 0)
        scratch_put(import, "reason_str", ARG_STRING, static_text(import, "Unknown"));
    const string_id flat_key = static_text(import, "reason_str");
    for (unsigned bit = 0, index = 0; bit < COUNT_OF(bits); bit++) {
        if (!((uint32_t)reasons >> bit & 1))
            continue;
        const string_id key = intern_printf(import->db, "reason_str[%u]", index++);
        args_put(scratch_args(import), key, flat_key, ARG_STRING, static_text(import, bits[bit]));
    }
}

static void on_checkpoint(struct import *import, const struct ftrace_event *event)
{
    enum { PHASE_START, PHASE_OPERATIONS_BLOCKED, PHASE_FINISH };
    const uint32_t phase = ftrace_u32(event, F2fsWriteCheckpointFtraceEvent_phase);
    if (phase == PHASE_OPERATIONS_BLOCKED)
        return;
    const uint32_t upid = process_get(import, event->pid);
    const uint32_t track = track_get_named(import, &checkpoint_kind, DIMENSIONS(upid),
                                           intern_printf(import->db, "f2fs_ckpt %u", event->pid));
    if (phase == PHASE_START || phase == PHASE_FINISH)
        slice_end(import, event->ts, track, NULL_STRING, NULL_STRING);
    if (phase != PHASE_START)
        return;
    scratch_put(import, "dev", ARG_UINT, ftrace_i64(event, F2fsWriteCheckpointFtraceEvent_dev));
    put_checkpoint_reasons(import, ftrace_i32(event, F2fsWriteCheckpointFtraceEvent_reason));
    scratch_add_to(import, slice_begin(import, event->ts, track, NULL_STRING,
                                       static_text(import, "F2fs Write Checkpoint")));
}

const struct ftrace_handler filesystem_handlers[] = {
    RULES(android_fs_dataread_start,
          {BEGIN, &read_kind, .cookie = CALL(remember_reader), .name = TEXT("android_fs_data_read"),
           .args = ARGS({"file_path", ARG_STRING, FIELD(pathbuf)},
                        {"offset_start", ARG_INT, FIELD(offset)},
                        {"bytes_read_start", ARG_INT, FIELD(bytes)})}),
    RULES(android_fs_dataread_end,
          {END, &read_kind, .cookie = CALL(take_reader), .when = {IF_NONZERO, CALL(has_reader)},
           .args = ARGS({"offset_end", ARG_INT, FIELD(offset)},
                        {"bytes_read_end", ARG_INT, FIELD(bytes)})}),
    {FtraceEvent_f2fs_iostat, on_iostat, &traffic},
    {FtraceEvent_f2fs_iostat_latency, on_iostat, &latency},
    {FtraceEvent_f2fs_write_checkpoint, on_checkpoint},
    {0},
};
