CREATE TABLE _track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    content INTEGER, -- enum track_content
    machine_id INTEGER,
    dimension_arg_set_id INTEGER,
    source_arg_set_id INTEGER,
    track_group_id INTEGER,
    parent_id INTEGER,
    upid INTEGER, -- this and the next three repeat the dimensions of those names
    utid INTEGER,
    cpu INTEGER,
    ugpu INTEGER,
    unit TEXT
);

CREATE VIEW track AS
SELECT id, name, type, dimension_arg_set_id, parent_id, source_arg_set_id, machine_id, track_group_id
FROM _track;

CREATE VIEW _described_track AS
SELECT *,
    (SELECT string_value FROM args a WHERE a.arg_set_id = source_arg_set_id AND a."key" = 'description')
        AS description
FROM _track;

CREATE VIEW counter_track AS
SELECT id, name, parent_id, type, dimension_arg_set_id, source_arg_set_id, machine_id, unit, description
FROM _described_track WHERE content = $TRACK_OF_COUNTERS;

CREATE VIEW state_track AS
SELECT id, name, parent_id, type, dimension_arg_set_id, source_arg_set_id, machine_id
FROM _track WHERE content = $TRACK_OF_STATES;

CREATE VIEW thread_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, utid
FROM _track WHERE content = $TRACK_OF_SLICES AND utid IS NOT NULL;

CREATE VIEW thread_counter_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, unit, description, utid
FROM _described_track WHERE content = $TRACK_OF_COUNTERS AND utid IS NOT NULL;

CREATE VIEW thread_state_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, utid
FROM _track WHERE content = $TRACK_OF_STATES AND utid IS NOT NULL;

CREATE VIEW process_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, upid
FROM _track WHERE content = $TRACK_OF_SLICES AND upid IS NOT NULL;

CREATE VIEW process_counter_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, unit, description, upid
FROM _described_track WHERE content = $TRACK_OF_COUNTERS AND upid IS NOT NULL;

CREATE VIEW process_state_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, upid
FROM _track WHERE content = $TRACK_OF_STATES AND upid IS NOT NULL;

CREATE VIEW cpu_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, cpu
FROM _track WHERE content = $TRACK_OF_SLICES AND cpu IS NOT NULL;

CREATE VIEW cpu_counter_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, unit, description, cpu
FROM _described_track WHERE content = $TRACK_OF_COUNTERS AND cpu IS NOT NULL;

CREATE VIEW gpu_track AS
SELECT id, name, type, parent_id, source_arg_set_id, dimension_arg_set_id, machine_id,
    type AS scope, description,
    (SELECT int_value FROM args a WHERE a.arg_set_id = dimension_arg_set_id AND a."key" = 'context_id')
        AS context_id
FROM _described_track
WHERE type IN ('drm_fence', 'drm_sched_ring', 'drm_vblank', 'gpu_log', 'gpu_render_stage',
    'graphics_frame_event', 'mali_mcu_state', 'vulkan_events');

CREATE VIEW gpu_counter_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, unit, description, ugpu,
    (SELECT int_value FROM args a WHERE a.arg_set_id = dimension_arg_set_id AND a."key" = 'gpu')
        AS gpu_id
FROM _described_track WHERE content = $TRACK_OF_COUNTERS AND ugpu IS NOT NULL;

CREATE VIEW perf_counter_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, unit, description,
    (SELECT int_value FROM args a WHERE a.arg_set_id = dimension_arg_set_id AND a."key" = 'perf_session_id')
        AS perf_session_id,
    cpu,
    (SELECT int_value FROM args a WHERE a.arg_set_id = source_arg_set_id AND a."key" = 'is_timebase')
        AS is_timebase
FROM _described_track WHERE type IN ('perf_cpu_counter', 'perf_global_counter');
