/* Counters that are polled for each process, and its open files. */
#include "generated/tables/system.h"
#include "generated/wire/packet.h"
#include "model/counters.h"
#include "model/threads.h"
#include "parser/system/system.h"
#include "storage/arg_sets.h"

static const struct track_kind smaps_kind = {
    "smaps", TRACK_OF_COUNTERS, {{"upid"}, {"smaps_key", DIMENSION_TEXT}}, .name = "mem.smaps.{1}"};

static const struct track_kind runtime_kind = {
    "proc_stat_runtime",
    TRACK_OF_COUNTERS,
    {{"upid"}, {"proc_stat_runtime_key", DIMENSION_TEXT}},
    .name = "runtime.{1}"};

static const struct track_kind chrome_kind = {"chrome_process_stats",
                                              TRACK_OF_COUNTERS,
                                              {{"upid"}, {"key", DIMENSION_TEXT}},
                                              .name = "chrome.{1}"};

#define MEMORY_KIND (&process_memory_kind.of_process)

/* By field number. */
static const struct polled_counter {
    const struct track_kind *kind;
    const char *key;
    double scale;
} polled[] = {
    [ProcessStats_Process_vm_size_kb] = {MEMORY_KIND, "virt", KIB},
    [ProcessStats_Process_vm_rss_kb] = {MEMORY_KIND, "rss", KIB},
    [ProcessStats_Process_rss_anon_kb] = {MEMORY_KIND, "rss.anon", KIB},
    [ProcessStats_Process_rss_file_kb] = {MEMORY_KIND, "rss.file", KIB},
    [ProcessStats_Process_rss_shmem_kb] = {MEMORY_KIND, "rss.shmem", KIB},
    [ProcessStats_Process_vm_swap_kb] = {MEMORY_KIND, "swap", KIB},
    [ProcessStats_Process_vm_locked_kb] = {MEMORY_KIND, "locked", KIB},
    [ProcessStats_Process_vm_hwm_kb] = {MEMORY_KIND, "rss.watermark", KIB},
    [ProcessStats_Process_dmabuf_rss_kb] = {MEMORY_KIND, "dmabuf_rss", KIB},
    [ProcessStats_Process_oom_score_adj] = {&oom_score_adj_kind.of_process, NULL, 1},
    [ProcessStats_Process_smr_rss_kb] = {&smaps_kind, "rss", KIB},
    [ProcessStats_Process_smr_pss_kb] = {&smaps_kind, "pss", KIB},
    [ProcessStats_Process_smr_pss_anon_kb] = {&smaps_kind, "pss.anon", KIB},
    [ProcessStats_Process_smr_pss_file_kb] = {&smaps_kind, "pss.file", KIB},
    [ProcessStats_Process_smr_pss_shmem_kb] = {&smaps_kind, "pss.smem", KIB},
    [ProcessStats_Process_smr_swap_pss_kb] = {&smaps_kind, "swap.pss", KIB},
    [ProcessStats_Process_runtime_user_mode] = {&runtime_kind, "user_ns", 1},
    [ProcessStats_Process_runtime_kernel_mode] = {&runtime_kind, "kernel_ns", 1},
    [ProcessStats_Process_chrome_private_footprint_kb] = {&chrome_kind, "private_footprint_kb",
                                                          KIB},
    [ProcessStats_Process_chrome_peak_resident_set_kb] = {&chrome_kind, "peak_resident_set_kb",
                                                          KIB},
};

struct polled_keys {
    string_id of[COUNT_OF(polled)];
};

IMPORT_STATE(keys_of, struct polled_keys)

static void add_counter(struct import *import, int64_t ts, uint32_t upid, const struct field *field)
{
    bool known = field->number < COUNT_OF(polled) && polled[field->number].kind;
    /* Perfetto imports Chrome's peak and still counts it. */
    if (!known || field->number == ProcessStats_Process_chrome_peak_resident_set_kb)
        import_count(import, STAT_proc_stat_unknown_counters);
    if (!known)
        return;
    const struct polled_counter *counter = &polled[field->number];
    string_id *key = &keys_of(import)->of[field->number];
    if (!*key)
        *key = intern_c(import->db, counter->key);
    counter_add(import, ts, track_get(import, counter->kind, DIMENSIONS(upid, *key)),
                (double)(int64_t)field->value * counter->scale);
}

static void add_open_file(struct database *db, int64_t ts, uint32_t upid, struct bytes message)
{
    int64_t id = filedescriptor_row_count(db);
    *filedescriptor_row_add(db) = (struct filedescriptor_row){
        .ufd = id,
        .fd = (int64_t)proto_find(message, ProcessStats_FDInfo_fd).value,
        .ts = ts,
        .upid = upid,
        .path = intern(db, proto_find(message, ProcessStats_FDInfo_path).bytes),
    };
}

static void note_resettable_peak(struct import *import, uint32_t upid, bool is_resettable)
{
    struct arg_list args = args_new(import->db);
    args_add(&args, "is_peak_rss_resettable", ARG_BOOL, is_resettable);
    process_add_args(import, upid, &args);
    VEC_FREE(&args);
}

static void add_process(struct import *import, int64_t ts, struct bytes message)
{
    uint32_t pid = (uint32_t)proto_find(message, ProcessStats_Process_pid).value;
    PROTO_FOR_EACH (field, message) {
        if (field.number == ProcessStats_Process_pid)
            continue;
        uint32_t upid = process_get(import, pid);
        if (field.number == ProcessStats_Process_threads)
            time_in_state_add(import, ts, pid, field.bytes);
        else if (field.number == ProcessStats_Process_fds)
            add_open_file(import->db, ts, upid, field.bytes);
        else if (field.number == ProcessStats_Process_is_peak_rss_resettable)
            note_resettable_peak(import, upid, field.value != 0);
        else
            add_counter(import, ts, upid, &field);
    }
}

void process_stats_apply(struct import *import, const struct packet *packet)
{
    PROTO_FOR_EACH (field, packet->payload)
        if (field.number == ProcessStats_processes)
            add_process(import, packet->ts, field.bytes);
}
