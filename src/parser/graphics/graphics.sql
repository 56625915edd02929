CREATE VIEW expected_frame_timeline_slice AS
SELECT id, ts, dur, track_id, category, name, depth, parent_id, arg_set_id,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Display frame token')
        AS display_frame_token,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Surface frame token')
        AS surface_frame_token,
    (SELECT upid FROM _track k WHERE k.id = track_id) AS upid,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Layer name')
        AS layer_name
FROM slice s
WHERE track_id IN (SELECT id FROM _track WHERE type = 'android_expected_frame_timeline');

CREATE VIEW actual_frame_timeline_slice AS
SELECT id, ts, dur, track_id, category, name, depth, parent_id, arg_set_id,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Display frame token')
        AS display_frame_token,
    (SELECT upid FROM _track k WHERE k.id = track_id) AS upid,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Surface frame token')
        AS surface_frame_token,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Layer name')
        AS layer_name,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Present type')
        AS present_type,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'On time finish')
        AS on_time_finish,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'GPU composition')
        AS gpu_composition,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Jank type')
        AS jank_type,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Jank severity type')
        AS jank_severity_type,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Prediction type')
        AS prediction_type,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Jank tag')
        AS jank_tag,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Jank tag (experimental)')
        AS jank_tag_experimental,
    (SELECT real_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Jank Severity Score')
        AS jank_score,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Latched unsignaled count')
        AS latched_unsignaled_count,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Addressable unsignaled latch count')
        AS addressable_unsignaled_latch_count,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'Latched fence state')
        AS latched_fence_state
FROM slice s
WHERE track_id IN (SELECT id FROM _track WHERE type = 'android_actual_frame_timeline');

CREATE VIEW frame_slice AS
SELECT id, ts, dur, track_id, category, name, depth, parent_id, arg_set_id,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'layer_name')
        AS layer_name,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'frame_number')
        AS frame_number,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'queue_to_acquire_time')
        AS queue_to_acquire_time,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'acquire_to_latch_time')
        AS acquire_to_latch_time,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'latch_to_present_time')
        AS latch_to_present_time
FROM slice s
WHERE track_id IN (SELECT id FROM _track WHERE type = 'graphics_frame_event');

CREATE VIEW gpu_slice AS
SELECT id, ts, dur, track_id, category, name, depth, parent_id, arg_set_id,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'context_id')
        AS context_id,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'render_target')
        AS render_target,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'render_target_name')
        AS render_target_name,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'render_pass')
        AS render_pass,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'render_pass_name')
        AS render_pass_name,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'command_buffer')
        AS command_buffer,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'command_buffer_name')
        AS command_buffer_name,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'frame_id')
        AS frame_id,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'submission_id')
        AS submission_id,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'hw_queue_id')
        AS hw_queue_id,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'upid') AS upid,
    (SELECT string_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'render_subpasses')
        AS render_subpasses,
    (SELECT int_value FROM args a WHERE a.arg_set_id = s.arg_set_id AND "key" = 'render_stage_category')
        AS render_stage_category
FROM slice s
WHERE track_id IN (SELECT id FROM _track WHERE type IN ('gpu_log', 'gpu_render_stage', 'vulkan_events'));

CREATE TABLE gpu_counter_group (
    id INTEGER PRIMARY KEY,
    group_id INTEGER,
    track_id INTEGER,
    name TEXT,
    description TEXT
);

CREATE TABLE vulkan_memory_allocations (
    id INTEGER PRIMARY KEY,
    arg_set_id INTEGER,
    source TEXT,
    operation TEXT,
    timestamp INTEGER,
    upid INTEGER,
    device INTEGER,
    device_memory INTEGER,
    memory_type INTEGER,
    heap INTEGER,
    function_name TEXT,
    object_handle INTEGER,
    memory_address INTEGER,
    memory_size INTEGER,
    scope TEXT
);
