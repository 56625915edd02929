CREATE TABLE actual_frame_timeline_slice (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    dur INTEGER,
    track_id INTEGER,
    category TEXT,
    name TEXT,
    depth INTEGER,
    parent_id INTEGER,
    arg_set_id INTEGER,
    display_frame_token INTEGER,
    upid INTEGER,
    surface_frame_token INTEGER,
    layer_name TEXT,
    present_type TEXT,
    on_time_finish INTEGER,
    gpu_composition INTEGER,
    jank_type TEXT,
    jank_severity_type TEXT,
    prediction_type TEXT,
    jank_tag TEXT,
    jank_tag_experimental TEXT,
    jank_score REAL,
    latched_unsignaled_count INTEGER,
    addressable_unsignaled_latch_count INTEGER,
    latched_fence_state TEXT
);

CREATE TABLE expected_frame_timeline_slice (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    dur INTEGER,
    track_id INTEGER,
    category TEXT,
    name TEXT,
    depth INTEGER,
    parent_id INTEGER,
    arg_set_id INTEGER,
    display_frame_token INTEGER,
    surface_frame_token INTEGER,
    upid INTEGER,
    layer_name TEXT
);

CREATE TABLE frame_slice (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    dur INTEGER,
    track_id INTEGER,
    category TEXT,
    name TEXT,
    depth INTEGER,
    parent_id INTEGER,
    arg_set_id INTEGER,
    layer_name TEXT,
    frame_number INTEGER,
    queue_to_acquire_time INTEGER,
    acquire_to_latch_time INTEGER,
    latch_to_present_time INTEGER
);

CREATE TABLE gpu_slice (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    dur INTEGER,
    track_id INTEGER,
    category TEXT,
    name TEXT,
    depth INTEGER,
    parent_id INTEGER,
    arg_set_id INTEGER,
    context_id INTEGER,
    render_target INTEGER,
    render_target_name TEXT,
    render_pass INTEGER,
    render_pass_name TEXT,
    command_buffer INTEGER,
    command_buffer_name TEXT,
    frame_id INTEGER,
    submission_id INTEGER,
    hw_queue_id INTEGER,
    upid INTEGER,
    render_subpasses TEXT,
    render_stage_category INTEGER
);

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
