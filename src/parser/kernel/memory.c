/* Memory pressure: the OOM killer, fault and reclaim latencies, reclaim, and
 * contiguous allocation. */
#include "base/linux.h"
#include "model/counters.h"
#include "model/machine.h"
#include "model/threads.h"
#include "parser/kernel/families.h"

#include <math.h>

/* clang-format off */
#define MM_EVENT_KIND(type, owner) \
    {type, TRACK_OF_COUNTERS, \
     {{owner}, {"mm_event_type", DIMENSION_TEXT}, {"mm_event_metric", DIMENSION_TEXT}}, \
     "mem.mm.{1}.{2}"}
/* clang-format on */

static const struct process_counter_kind mm_event_kind = {
    MM_EVENT_KIND("mm_event", "upid"),
    MM_EVENT_KIND("mm_event_thread_fallback", "utid"),
};

/* What the CMA allocation that a thread is in has moved out of the way. */
struct migration {
    int64_t migrated, reclaimed, mapped;
};

struct memory_state {
    VEC(struct migration) migrations; /* By utid. */
};

IMPORT_STATE(memory_state, struct memory_state)

static void on_oom_score(struct import *import, const struct ftrace_event *event)
{
    const uint32_t utid = thread_get(import, ftrace_u32(event, OomScoreAdjUpdateFtraceEvent_pid));
    /* The kernel's field is a short, which some recorders failed to sign-extend. */
    const int16_t score = (int16_t)ftrace_i32(event, OomScoreAdjUpdateFtraceEvent_oom_score_adj);
    counter_add_for_process_of(import, event->ts, &oom_score_adj_kind, DIMENSIONS(utid), score);
}

static void on_oom_victim(struct import *import, const struct ftrace_event *event)
{
    const uint32_t utid = thread_get(import, ftrace_u32(event, MarkVictimFtraceEvent_pid));
    slice_instant(import, event->ts, thread_track(import, utid), NULL_STRING,
                  static_text(import, "mem.oom_kill"));
}

static void on_mm_event(struct import *import, const struct ftrace_event *event)
{
    static const char *const types[] = {"min_flt", "maj_flt", "read_io",   "compaction",
                                        "reclaim", "swp_flt", "kern_alloc"};
    static const struct value_name metrics[] = {
        {MmEventRecordFtraceEvent_count, "count"},
        {MmEventRecordFtraceEvent_max_lat, "max_lat"},
        {MmEventRecordFtraceEvent_avg_lat, "avg_lat"},
    };
    const uint32_t type = ftrace_u32(event, MmEventRecordFtraceEvent_type);
    if (type >= COUNT_OF(types)) {
        import_count(import, STAT_mm_unknown_type);
        return;
    }
    const string_id type_name = static_text(import, types[type]);
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        counter_add_for_process_of(import, event->ts, &mm_event_kind,
                                   DIMENSIONS(ftrace_thread(import, event), type_name,
                                              static_text(import, metrics[i].name)),
                                   ftrace_u32(event, metrics[i].value));
}

static void on_dmabuf_rss(struct import *import, const struct ftrace_event *event)
{
    counter_add_for_process_of(
        import, event->ts, &process_memory_kind,
        DIMENSIONS(ftrace_thread(import, event), static_text(import, "dmabuf_rss")),
        (double)ftrace_u64(event, DmabufRssStatFtraceEvent_rss));
}

static void on_kswapd_done(struct import *import, const struct ftrace_event *event)
{
    enum {
        SCANNED = PixelMmKswapdDoneFtraceEvent_delta_nr_scanned,
        RECLAIMED = PixelMmKswapdDoneFtraceEvent_delta_nr_reclaimed,
        ALLOCATED = PixelMmKswapdDoneFtraceEvent_delta_nr_allocated,
    };
    static const struct value_name counts[] = {
        {SCANNED, "pages scanned"}, {RECLAIMED, "pages reclaimed"}, {ALLOCATED, "pages allocated"}};
    static const struct rule end = {END, THREAD_TRACK, .name = TEXT("kswapd_efficiency")};

    struct slice *const slice = rule_apply(import, event, &end);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (ftrace_has(event, counts[i].value))
            scratch_put(import, counts[i].name, ARG_UINT, ftrace_i64(event, counts[i].value));
    if (ftrace_has(event, RECLAIMED) && ftrace_u64(event, SCANNED))
        scratch_put(import, "efficiency %", ARG_UINT,
                    llround((double)ftrace_u64(event, RECLAIMED) * 100 /
                            (double)ftrace_u64(event, SCANNED)));
    scratch_add_to(import, slice);
}

/* Which event ends a CMA allocation depends on the kernel. Before 5.10 none does. */
enum cma_ending { CMA_UNTRACED, CMA_BY_INFO, CMA_BY_FINISH };

static enum cma_ending cma_ending(const struct import *import)
{
    int64_t major, minor;
    if (!linux_version(machine_linux_release(import), &major, &minor) || major < 5 ||
        (major == 5 && minor < 10))
        return CMA_UNTRACED;
    return major == 5 || (major == 6 && minor == 0) ? CMA_BY_INFO : CMA_BY_FINISH;
}

static struct migration *migration_of(struct import *import, const struct ftrace_event *event)
{
    struct memory_state *const state = memory_state(import);
    const uint32_t utid = ftrace_thread(import, event);
    return VEC_AT(&state->migrations, utid);
}

static void on_cma_start(struct import *import, const struct ftrace_event *event)
{
    static const struct rule begin = {BEGIN, THREAD_TRACK, .name = TEXT("mm_cma_alloc")};
    if (cma_ending(import) == CMA_UNTRACED)
        return;
    *migration_of(import, event) = (struct migration){0};
    rule_apply(import, event, &begin);
}

static void on_cma_migration(struct import *import, const struct ftrace_event *event)
{
    *migration_of(import, event) = (struct migration){
        ftrace_i64(event, MmAllocContigMigrateRangeInfoFtraceEvent_nr_migrated),
        ftrace_i64(event, MmAllocContigMigrateRangeInfoFtraceEvent_nr_reclaimed),
        ftrace_i64(event, MmAllocContigMigrateRangeInfoFtraceEvent_nr_mapped),
    };
}

static const struct rule cma_end = {END, THREAD_TRACK,
                                    .args = ARGS({"cma_name", ARG_STRING, FIELD(name)},
                                                 {"cma_pfn", ARG_UINT, FIELD(pfn)},
                                                 {"cma_req_pages", ARG_UINT, FIELD(count)})};

static void end_cma(struct import *import, const struct ftrace_event *event, struct migration moved)
{
    struct slice *const slice = rule_apply(import, event, &cma_end);
    scratch_put(import, "cma_nr_migrated", ARG_UINT, moved.migrated);
    scratch_put(import, "cma_nr_reclaimed", ARG_UINT, moved.reclaimed);
    scratch_put(import, "cma_nr_mapped", ARG_UINT, moved.mapped);
    if (ftrace_number(event) == FtraceEvent_cma_alloc_info) {
        scratch_put(import, "cma_nr_isolate_fail", ARG_UINT,
                    ftrace_u32(event, CmaAllocInfoFtraceEvent_err_iso));
        scratch_put(import, "cma_nr_migrate_fail", ARG_UINT,
                    ftrace_u32(event, CmaAllocInfoFtraceEvent_err_mig));
        scratch_put(import, "cma_nr_test_fail", ARG_UINT,
                    ftrace_u32(event, CmaAllocInfoFtraceEvent_err_test));
    }
    scratch_add_to(import, slice);
}

static void on_cma_finish(struct import *import, const struct ftrace_event *event)
{
    if (cma_ending(import) == CMA_BY_FINISH)
        end_cma(import, event, *migration_of(import, event));
}

static void on_cma_info(struct import *import, const struct ftrace_event *event)
{
    if (cma_ending(import) == CMA_BY_INFO)
        end_cma(import, event,
                (struct migration){ftrace_i64(event, CmaAllocInfoFtraceEvent_nr_migrated),
                                   ftrace_i64(event, CmaAllocInfoFtraceEvent_nr_reclaimed),
                                   ftrace_i64(event, CmaAllocInfoFtraceEvent_nr_mapped)});
}

#define RECLAIM_RULES(which)                                                      \
    RULES(mm_vmscan_##which##_begin,                                              \
          {BEGIN, THREAD_TRACK, .name = TEXT("mm_vmscan_" #which),                \
           .args = ARGS({#which "_order", ARG_INT, FIELD(order)},                 \
                        {#which "_may_writepage", ARG_INT, FIELD(may_writepage)}, \
                        {#which "_gfp_flags", ARG_UINT, FIELD(gfp_flags)})}),     \
        RULES(mm_vmscan_##which##_end,                                            \
              {END, THREAD_TRACK,                                                 \
               .args = ARGS({#which "_nr_reclaimed", ARG_UINT, FIELD(nr_reclaimed)})})

const struct ftrace_handler memory_handlers[] = {
    {FtraceEvent_oom_score_adj_update, on_oom_score},
    {FtraceEvent_mark_victim, on_oom_victim},
    {FtraceEvent_mm_event_record, on_mm_event},
    {FtraceEvent_dmabuf_rss_stat, on_dmabuf_rss},
    RECLAIM_RULES(direct_reclaim),
    RECLAIM_RULES(memcg_reclaim),
    RULES(mm_shrink_slab_start,
          {BEGIN, THREAD_TRACK, .name = TEXT("mm_vmscan_shrink_slab"),
           .args = ARGS({"shrink_name", ARG_STRING, EVENT_SYMBOL}, SAME(total_scan, ARG_UINT),
                        SAME(priority, ARG_INT))}),
    RULES(mm_shrink_slab_end, {END, THREAD_TRACK, .args = ARGS({"freed", ARG_INT, FIELD(retval)})}),
    RULES(pixel_mm_kswapd_wake, {BEGIN, THREAD_TRACK, .name = TEXT("kswapd_efficiency")}),
    {FtraceEvent_pixel_mm_kswapd_done, on_kswapd_done},
    {FtraceEvent_cma_alloc_start, on_cma_start},
    {FtraceEvent_mm_alloc_contig_migrate_range_info, on_cma_migration},
    {FtraceEvent_cma_alloc_finish, on_cma_finish},
    {FtraceEvent_cma_alloc_info, on_cma_info},
    {0},
};
