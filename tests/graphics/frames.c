#include "support/rows.h"

TestSuite(graphics_frames, .init = enter_test_folder);

struct timed {
    int64_t ts;
    const char *text; /* NULL ends a list. */
};

/* Converts one packet for each event, whose text goes between `before` and `after`. */
static const char *convert_events(const char *before, const struct timed *event, const char *after)
{
    struct buffer text = {0};
    for (; event->text; event++)
        buffer_printf(&text, "packet { timestamp: %lld %s %s %s }", (long long)event->ts, before,
                      event->text, after);
    return convert_text(text.items);
}

static const char *convert_frames(const struct timed *events)
{
    return convert_events("frame_timeline_event {", events, "}");
}

static const char *convert_buffers(const struct timed *events)
{
    return convert_events("graphics_frame_event { buffer_event { layer_name: 'L'", events, "} }");
}

Test(graphics_frames, expected_frames_are_kept_once_for_each_token)
{
    const char *db = convert_frames((const struct timed[]){
        {10, "expected_surface_frame_start { cookie: 1 token: 7 display_frame_token: 8 pid: 5 "
             "layer_name: 'a' }"},
        {10, "expected_surface_frame_start { cookie: 2 token: 7 display_frame_token: 8 pid: 5 "
             "layer_name: 'b' }"},
        {12, "expected_display_frame_start { cookie: 3 token: 8 pid: 6 }"},
        {20, "frame_end { cookie: 1 }"},
        {20, "frame_end { cookie: 2 }"},
        {30, "frame_end { cookie: 3 }"},
        {0},
    });
    expect_rows(db,
                "SELECT ts, dur, f.name, surface_frame_token, display_frame_token, layer_name, pid"
                " FROM expected_frame_timeline_slice f JOIN process USING (upid) ORDER BY ts",
                "10|10|7|7|8|a|5\n12|18|8|NULL|8|NULL|6");
}

Test(graphics_frames, actual_frames_name_their_jank_and_flow_into_the_display)
{
    const char *db = convert_frames((const struct timed[]){
        {10, "actual_surface_frame_start { cookie: 1 token: 1 display_frame_token: 9 pid: 5"
             " jank_type: 72 present_type: PRESENT_LATE jank_severity_score: 1.5 }"},
        {11, "actual_surface_frame_start { cookie: 2 token: 2 display_frame_token: 9 pid: 5"
             " jank_type: 8 jank_severity_type: SEVERITY_FULL }"},
        {12, "actual_surface_frame_start { cookie: 3 token: 3 display_frame_token: 10 pid: 5"
             " jank_type: 1 present_type: PRESENT_DROPPED }"},
        {13, "actual_display_frame_start { cookie: 4 token: 9 pid: 6 jank_type: 8"
             " on_time_finish: true }"},
        {20, "frame_end { cookie: 1 }"},
        {21, "frame_end { cookie: 2 }"},
        {0},
    });
    expect_rows(db,
                "SELECT dur, present_type, jank_type, jank_tag, jank_severity_type, jank_score,"
                " on_time_finish FROM actual_frame_timeline_slice ORDER BY ts",
                "10|Late Present|Display HAL, App Deadline Missed|Self Jank|Unknown|1.5|0\n"
                "10|Unspecified Present|Display HAL|Other Jank|Full|0.0|0\n"
                "-1|Dropped Frame|None|Dropped Frame|None|0.0|0\n"
                "-1|Unspecified Present|Display HAL|Self Jank|Unknown|0.0|1");
    expect_rows(db, "SELECT count(DISTINCT track_id), max(depth) FROM slice", "4|0");
    expect_rows(db,
                "SELECT a.name, b.name FROM flow, slice a, slice b"
                " WHERE a.id = slice_out AND b.id = slice_in ORDER BY 1",
                "1|9\n2|9");
}

Test(graphics_frames, bad_frames_are_counted)
{
    const char *db = convert_frames((const struct timed[]){
        {1, "actual_display_frame_start { cookie: 1 token: 1 }"},
        {2, "actual_display_frame_start { cookie: 2 token: 2 pid: 1 present_type: 77"
            " jank_severity_type: -1 }"},
        {3, ""},
        {4, "frame_end { cookie: 1 }"},
        {9223372036854775000, "frame_end { cookie: 2 }"},
        {0},
    });
    expect_rows(db, "SELECT name, value FROM stats WHERE name GLOB 'frame_timeline_*' ORDER BY 1",
                "frame_timeline_event_parser_errors|4\nframe_timeline_unpaired_end_event|1");
    expect_rows(db, "SELECT dur, present_type, jank_severity_type FROM actual_frame_timeline_slice",
                "-1|Unspecified Present|Unknown");
}

static const char phases[] = "SELECT t.name, s.name, ts, dur, frame_number FROM frame_slice s"
                             " JOIN gpu_track t ON t.id = track_id"
                             " WHERE t.name NOT GLOB 'Buffer*' ORDER BY ts";

Test(graphics_frames, a_buffer_passes_through_its_phases)
{
    const char *db = convert_buffers((const struct timed[]){
        {1, "buffer_id: 1 type: DEQUEUE"},
        {4, "buffer_id: 1 type: QUEUE frame_number: 11"},
        {6, "buffer_id: 1 type: ACQUIRE_FENCE frame_number: 11"},
        {9, "buffer_id: 1 type: LATCH frame_number: 11"},
        {14, "buffer_id: 1 type: PRESENT_FENCE frame_number: 11"},
        {30, "buffer_id: 2 type: PRESENT_FENCE frame_number: 12"},
        {0},
    });
    expect_rows(db, phases,
                "APP_1 L|11|1|3|11\nGPU_1 L|11|4|2|11\nSF_1 L|11|9|5|11\n"
                "Display_L|11|14|16|11\nDisplay_L|12|30|-1|12");
    expect_rows(db,
                "SELECT queue_to_acquire_time, acquire_to_latch_time, latch_to_present_time"
                " FROM frame_slice WHERE name = 'PresentFenceSignaled' AND ts = 14",
                "2|3|5");
}

Test(graphics_frames, phases_survive_missing_and_early_events)
{
    const char *db = convert_buffers((const struct timed[]){
        {1, "buffer_id: 1 type: DEQUEUE"},
        {2, "buffer_id: 1 type: ACQUIRE_FENCE frame_number: 3"},
        {3, "buffer_id: 1 type: QUEUE frame_number: 3"},
        {4, "buffer_id: 2 type: DEQUEUE"},
        {5, "buffer_id: 2 type: LATCH frame_number: 4"},
        {6, "type: LATCH"},
        {0},
    });
    expect_rows(db, phases, "APP_1 L|3|1|2|3\nAPP_2 L|0|4|-1|0\nSF_2 L|4|5|-1|4");
    expect_stat(db, "graphics_frame_event_parser_errors", "1");
}
