#include "kernel/fixtures.h"

TestSuite(kernel_memory, .init = enter_test_folder);

Test(kernel_memory, counters_belong_to_the_threads_process)
{
    /* clang-format off */
    const char *db = convert_text(
        "packet { timestamp: 50 process_tree { threads { tid: 2 tgid: 1 } } } " ON_CPU(0,
        AT(10, 9, "oom_score_adj_update { pid: 2 oom_score_adj: 64536 }")
        AT(20, 2, "mm_event_record { type: 1 count: 3 max_lat: 9 avg_lat: 5 }")
        AT(21, 2, "mm_event_record { type: 7 }")
        AT(30, 2, "dmabuf_rss_stat { rss: 4096 }")
        AT(40, 9, "mark_victim { pid: 2 }")));
    /* clang-format on */
    cr_expect_str_eq(samples(db), "oom_score_adj|10|-1000\n"
                                  "mem.mm.maj_flt.count|20|3\n"
                                  "mem.mm.maj_flt.max_lat|20|9\n"
                                  "mem.mm.maj_flt.avg_lat|20|5\n"
                                  "mem.dmabuf_rss|30|4096");
    expect_rows(db,
                "SELECT count(*), max(pid) FROM process_counter_track JOIN process USING (upid)",
                "5|1");
    cr_expect_str_eq(slices(db), "thread_execution|40|0|mem.oom_kill");
    expect_stat(db, "mm_unknown_type", "1");
}

Test(kernel_memory, reclaim_joins_the_fields_of_its_begin_and_end)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "mm_vmscan_direct_reclaim_begin { order: 2 may_writepage: 1 gfp_flags: 8 }")
        AT(19, 1, "mm_vmscan_direct_reclaim_end { nr_reclaimed: 32 }")
        AT(20, 1, "pixel_mm_kswapd_wake {}")
        AT(25, 1, "pixel_mm_kswapd_done { delta_nr_scanned: 3 delta_nr_reclaimed: 2 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "thread_execution|10|9|mm_vmscan_direct_reclaim\n"
                                 "thread_execution|20|5|kswapd_efficiency");
    cr_expect_str_eq(args_of(db, "slice", "ts = 10"),
                     "direct_reclaim_gfp_flags=8 direct_reclaim_may_writepage=1 "
                     "direct_reclaim_nr_reclaimed=32 direct_reclaim_order=2");
    cr_expect_str_eq(args_of(db, "slice", "ts = 20"),
                     "efficiency %=67 pages reclaimed=2 pages scanned=3");
}

/* clang-format off */
#define CMA_EVENTS ON_CPU(0, \
    AT(10, 1, "cma_alloc_start {}") \
    AT(11, 1, "mm_alloc_contig_migrate_range_info { nr_migrated: 4 }") \
    AT(12, 1, "cma_alloc_info { name: 'old' nr_migrated: 9 }") \
    AT(13, 1, "cma_alloc_finish { name: 'new' pfn: 5 count: 2 }"))
/* clang-format on */

Test(kernel_memory, the_kernel_version_decides_what_ends_a_cma_allocation)
{
    cr_expect_str_eq(slices(convert_text(ON_KERNEL("5.4.0", "aarch64") CMA_EVENTS)), "");
    cr_expect_str_eq(slices(convert_text(ON_KERNEL("5.10.0", "aarch64") CMA_EVENTS)),
                     "thread_execution|10|2|mm_cma_alloc");
    const char *db = convert_text(ON_KERNEL("6.1.0", "aarch64") CMA_EVENTS);
    cr_expect_str_eq(args_of(db, "slice", "dur = 3"),
                     "cma_name=new cma_nr_mapped=0 cma_nr_migrated=4 cma_nr_reclaimed=0 cma_pfn=5 "
                     "cma_req_pages=2");
}

Test(kernel_memory, buffers_that_overlap_get_tracks_of_their_own)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "dma_heap_stat { inode: 1 len: 2048 total_allocated: 2048 }")
        AT(20, 1, "dma_heap_stat { inode: 2 len: 1024 total_allocated: 3072 }")
        AT(30, 1, "dma_heap_stat { inode: 1 len: -2048 total_allocated: 1024 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "mem.dma_buffer|10|20|2 kB\n"
                                 "mem.dma_buffer|20|-1|1 kB");
    expect_rows(db, "SELECT count(DISTINCT track_id) FROM slice", "2");
    cr_expect_str_eq(args_of(db, "counter", "value = -2048"), "inode=1");
}

Test(kernel_memory, heaps_have_a_total_and_a_change)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "ion_heap_shrink { heap_name: 'system' len: 10 total_allocated: 100 }")
        AT(20, 1, "ion_stat { buffer_id: 1 len: 7 total_allocated: 97 }")
        AT(30, 1, "fastrpc_dma_stat { cid: 3 len: 5 total_allocated: 6 }"));
    /* clang-format on */
    cr_expect_str_eq(samples(db), "mem.ion.system|10|90\n"
                                  "mem.ion_change.system|10|-10\n"
                                  "mem.ion|20|97\n"
                                  "mem.ion_change|20|7\n"
                                  "mem.fastrpc[CDSP]|30|6\n"
                                  "mem.fastrpc_change[CDSP]|30|5");
}
