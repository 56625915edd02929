/* Counters that are polled for each process, and its open files. */
#include "generated/tables/system.h"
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

#define POLLED(name) MEMBER(ProcessStats__Process, name)
#define MEMORY_KIND (&process_memory_kind.of_process)

static const struct polled_counter {
    struct member member;
    const struct track_kind *kind;
    const char *key;
    double scale;
} polled[] = {
    {POLLED(vm_size_kb), MEMORY_KIND, "virt", KIB},
    {POLLED(vm_rss_kb), MEMORY_KIND, "rss", KIB},
    {POLLED(rss_anon_kb), MEMORY_KIND, "rss.anon", KIB},
    {POLLED(rss_file_kb), MEMORY_KIND, "rss.file", KIB},
    {POLLED(rss_shmem_kb), MEMORY_KIND, "rss.shmem", KIB},
    {POLLED(vm_swap_kb), MEMORY_KIND, "swap", KIB},
    {POLLED(vm_locked_kb), MEMORY_KIND, "locked", KIB},
    {POLLED(vm_hwm_kb), MEMORY_KIND, "rss.watermark", KIB},
    {POLLED(dmabuf_rss_kb), MEMORY_KIND, "dmabuf_rss", KIB},
    {POLLED(oom_score_adj), &oom_score_adj_kind.of_process, NULL, 1},
    {POLLED(smr_rss_kb), &smaps_kind, "rss", KIB},
    {POLLED(smr_pss_kb), &smaps_kind, "pss", KIB},
    {POLLED(smr_pss_anon_kb), &smaps_kind, "pss.anon", KIB},
    {POLLED(smr_pss_file_kb), &smaps_kind, "pss.file", KIB},
    {POLLED(smr_pss_shmem_kb), &smaps_kind, "pss.smem", KIB},
    {POLLED(smr_swap_pss_kb), &smaps_kind, "swap.pss", KIB},
    {POLLED(runtime_user_mode), &runtime_kind, "user_ns", 1},
    {POLLED(runtime_kernel_mode), &runtime_kind, "kernel_ns", 1},
    {POLLED(chrome_private_footprint_kb), &chrome_kind, "private_footprint_kb", KIB},
    {POLLED(chrome_peak_resident_set_kb), &chrome_kind, "peak_resident_set_kb", KIB},
};

struct polled_keys {
    string_id of[COUNT_OF(polled)];
};

IMPORT_STATE(keys_of, struct polled_keys)

static void add_counter(struct import *import, int64_t ts, const ProcessStats__Process *process,
                        size_t index)
{
    const struct polled_counter *counter = &polled[index];
    string_id *key = &keys_of(import)->of[index];
    if (!*key)
        *key = intern_c(import->db, counter->key);
    const uint32_t upid = process_get(import, process->pid);
    counter_add(import, ts, track_get(import, counter->kind, DIMENSIONS(upid, *key)),
                (double)member_value(process, counter->member) * counter->scale);
}

static void add_open_file(struct database *db, int64_t ts, uint32_t upid,
                          const ProcessStats__OpenFile *file)
{
    int64_t id = filedescriptor_row_count(db);
    *filedescriptor_row_add(db) = (struct filedescriptor_row){
        .ufd = id, .fd = file->fd, .ts = ts, .upid = upid, .path = FIELD_STRING(db, file, path)};
}

static void note_resettable_peak(struct import *import, uint32_t upid, bool is_resettable)
{
    struct arg_list args = args_new(import->db);
    args_add(&args, "is_peak_rss_resettable", ARG_BOOL, is_resettable);
    process_add_args(import, upid, &args);
    VEC_FREE(&args);
}

/* A process of which nothing is said gets no row. */
static void add_process(struct import *import, int64_t ts, const ProcessStats__Process *process)
{
    const uint32_t pid = process->pid;
    for (size_t i = 0; i < COUNT_OF(polled); i++)
        if (member_is_given(process, polled[i].member))
            add_counter(import, ts, process, i);
    for (size_t i = 0; i < process->n_threads; i++)
        time_in_state_add(import, ts, pid, process->threads[i]);
    for (size_t i = 0; i < process->n_fds; i++)
        add_open_file(import->db, ts, process_get(import, pid), process->fds[i]);
    if (process->has_is_peak_rss_resettable)
        note_resettable_peak(import, process_get(import, pid), process->is_peak_rss_resettable);
    /* Perfetto imports Chrome's peak and still counts it. */
    stats_add(import->stats, STAT_proc_stat_unknown_counters,
              process->base.n_unknown_fields + process->has_chrome_peak_resident_set_kb);
}

void process_stats_apply(struct import *import, const struct packet *packet)
{
    ProcessStats *stats = PACKET_UNPACK(import, packet->payload, process_stats);
    if (!stats)
        return;
    for (size_t i = 0; i < stats->n_processes; i++)
        add_process(import, packet->ts, stats->processes[i]);
    PACKET_FREE(stats);
}
