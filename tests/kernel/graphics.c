#include "kernel/fixtures.h"

TestSuite(kernel_graphics, .init = enter_test_folder);

Test(kernel_graphics, gpu_memory_does_not_revive_a_process)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 5, "gpu_mem_total { pid: 5 size: 100 }")
        AT(11, 5, "gpu_mem_total { pid: 0 size: 300 }")
        AT(12, 1, "sched_process_free { pid: 5 }")
        AT(13, 1, "gpu_mem_total { pid: 5 size: 0 }")
        AT(20, 1, "kgsl_gpu_frequency { gpu_freq: 600 }"));
    /* clang-format on */
    cr_expect_str_eq(samples(db), "GPU Memory|10|100\n"
                                  "GPU Memory|11|300\n"
                                  "gpufreq|20|600000");
}

Test(kernel_graphics, a_work_period_starts_on_the_raw_clock)
{
    /* clang-format off */
    const char *db = convert_text(
        "packet { clock_snapshot { clocks { clock_id: 6 timestamp: 1000 } "
        "                          clocks { clock_id: 5 timestamp: 0 } } } " ON_CPU(0,
        AT(5000, 1, "gpu_work_period { start_time_ns: 100 end_time_ns: 500 "
                    "total_active_duration_ns: 100 }")
        AT(5001, 1, "gpu_work_period { start_time_ns: 900 end_time_ns: 800 }")));
    /* clang-format on */
    expect_rows(db, "SELECT ts, dur, thread_dur, name FROM slice", "1100|400|100|%25.00");
    expect_stat(db, "gpu_work_period_negative_duration", "1");
}

Test(kernel_graphics, hardware_states_and_display_faults)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "mali_mali_PM_MCU_ON {}")
        AT(14, 1, "mali_mali_PM_MCU_IN_SLEEP {}")
        AT(20, 1, "dpu_disp_frame_done_missing { display_id: 1 output_id: 2 te_count: 3 }")
        AT(30, 1, "panel_settings_lite { panel_index: 1 vrr: 2 max_rr: 120 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "mali_mcu_state|10|4|ON\n"
                                 "mali_mcu_state|14|-1|IN_SLEEP\n"
                                 "frame_done_missing[2]|20|0|frame_done_missing\n"
                                 "panel_settings_lite[1]|30|0|panel_settings_lite");
    cr_expect_str_eq(args_of(db, "slice", "ts = 30"), "max_rr=120 min_rr=0 te_freq=0 vrr=true");
}

Test(kernel_graphics, an_adreno_batch_is_placed_by_its_ticks)
{
    /* clang-format off */
    const char *db = convert_text(
        "packet { timestamp: 1 process_tree { processes { pid: 5 cmdline: 'game' } } } " ON_CPU(0,
        AT(10, 5, "kgsl_adreno_cmdbatch_queued { id: 1 timestamp: 42 }")
        AT(1000, 9, "kgsl_adreno_cmdbatch_sync { id: 1 timestamp: 42 ticks: 100 }")
        AT(9000, 9, "kgsl_adreno_cmdbatch_retired { id: 1 timestamp: 42 start: 112 retire: 136 "
                    "prio: 2 }")
        AT(9001, 9, "kgsl_adreno_cmdbatch_retired { id: 1 timestamp: 43 start: 140 retire: 150 }")));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "GPU game (Ctx=1, Prio=2)|1625|1250|GPU");
}

Test(kernel_graphics, an_adreno_batch_may_precede_its_sync_in_the_file)
{
    /* clang-format off */
    const char *db = convert_text(
        ON_CPU(1, AT(9000, 9, "kgsl_adreno_cmdbatch_retired { timestamp: 7 start: 12 retire: 24 }"))
        ON_CPU(0, AT(1000, 9, "kgsl_adreno_cmdbatch_sync { timestamp: 7 ticks: 0 }")));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "GPU (Ctx=0, Prio=0)|1625|625|GPU");
    expect_rows(db, "SELECT ts FROM ftrace_event", "1000\n9000\n9000");
}

Test(kernel_graphics, jobs_on_a_ring_run_one_after_another)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "drm_sched_job { name: 'gfx' id: 1 }")
        AT(11, 1, "drm_sched_job { name: 'gfx' id: 2 }")
        AT(20, 2, "drm_run_job { name: 'gfx' id: 1 fence: 101 }")
        AT(21, 2, "drm_run_job { name: 'gfx' id: 2 fence: 102 }")
        AT(30, 0, "drm_sched_process_job { fence: 101 }")
        AT(31, 0, "drm_sched_process_job { fence: 999 }")
        AT(45, 0, "drm_sched_process_job { fence: 102 }")
        AT(50, 1, "drm_sched_job_queue { name: 'gfx' fence_context: 7 fence_seqno: 8 }")
        AT(51, 2, "drm_sched_job_run { name: 'gfx' fence_context: 7 fence_seqno: 8 }")
        AT(53, 0, "drm_sched_job_done { fence_context: 7 fence_seqno: 8 }"));
    /* clang-format on */
    expect_rows(db, "SELECT ts, dur FROM slice WHERE name = 'job'",
                "20|10\n"
                "30|15\n"
                "51|2");
    cr_expect_str_eq(flows(db), "10|20\n"
                                "11|30\n"
                                "50|51");
    cr_expect_str_eq(args_of(db, "slice", "ts = 51"), "fence context=7 fence seqno=8");
}

Test(kernel_graphics, fences_start_when_emitted_once_the_driver_says_so)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "dma_fence_init { timeline: 'gpu' context: 1 seqno: 5 }")
        AT(12, 1, "dma_fence_emit { timeline: 'gpu' context: 1 seqno: 5 }")
        AT(13, 1, "dma_fence_init { timeline: 'gpu' context: 1 seqno: 6 }")
        AT(14, 1, "dma_fence_signaled { timeline: 'gpu' context: 1 seqno: 4 }")
        AT(15, 1, "dma_fence_init { timeline: 'unbound' context: 2 seqno: 1 }")
        AT(19, 1, "dma_fence_signaled { timeline: 'gpu' context: 1 seqno: 5 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "fence-gpu-1|10|2|fence\n"
                                 "fence-gpu-1|12|7|fence");
}

Test(kernel_graphics, a_video_buffer_flows_from_queue_to_dequeue)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "v4l2_qbuf { minor: 1 sequence: 2 type: 9 index: 3 flags: 0x2003 }")
        AT(15, 1, "vb2_v4l2_buf_done { minor: 1 sequence: 2 }")
        AT(20, 1, "v4l2_dqbuf { minor: 1 sequence: 2 type: 9 index: 3 }"));
    /* clang-format on */
    cr_expect_str_eq(flows(db), "10|20");
    expect_rows(db,
                "SELECT string_value FROM slice JOIN args USING (arg_set_id) WHERE ts = 10 AND key "
                "IN ('type', 'flags') ORDER BY key",
                "MAPPED|QUEUED|TIMESTAMP_MASK|TIMESTAMP_MONOTONIC\n"
                "VIDEO_CAPTURE_MPLANE");
    expect_rows(db, "SELECT name FROM slice WHERE ts = 15",
                "vb2_v4l2_buf_done minor=1 seq=2 type=0 index=0");
}

Test(kernel_graphics, virtio_commands_have_slices_and_latency)
{
    /* clang-format off */
    const char *db = convert_events(
        AT(10, 1, "virtio_gpu_cmd_queue { name: 'control' seqno: 1 type: 0x207 num_free: 9 }")
        AT(11, 1, "virtio_gpu_cmd_queue { name: 'other' seqno: 2 }")
        AT(16, 0, "virtio_gpu_cmd_response { name: 'control' seqno: 1 num_free: 10 }")
        AT(20, 1, "virtio_video_cmd_done { stream_id: 4 type: 0x103 }"));
    /* clang-format on */
    cr_expect_str_eq(slices(db), "Virtgpu Control Queue|10|6|SUBMIT_3D\n"
                                 "virtio_video stream #4 Responses|20|100000|STREAM_DRAIN");
    cr_expect_str_eq(samples(db), "Virtgpu Control Free|10|9\n"
                                  "Virtgpu Control Free|16|10\n"
                                  "Virtgpu Control Latency|16|6");
}
