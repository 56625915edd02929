CREATE TABLE counter_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    parent_id INTEGER,
    type TEXT,
    dimension_arg_set_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    unit TEXT,
    description TEXT
);

CREATE TABLE cpu_counter_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    unit TEXT,
    description TEXT,
    cpu INTEGER
);

CREATE TABLE cpu_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    cpu INTEGER
);

CREATE TABLE gpu_counter_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    unit TEXT,
    description TEXT,
    ugpu INTEGER,
    gpu_id INTEGER
);

CREATE TABLE gpu_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    dimension_arg_set_id INTEGER,
    machine_id INTEGER,
    scope TEXT,
    description TEXT,
    context_id INTEGER
);

CREATE TABLE perf_counter_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    unit TEXT,
    description TEXT,
    perf_session_id INTEGER,
    cpu INTEGER,
    is_timebase INTEGER
);

CREATE TABLE process_counter_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    unit TEXT,
    description TEXT,
    upid INTEGER
);

CREATE TABLE process_state_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    upid INTEGER
);

CREATE TABLE process_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    upid INTEGER
);

CREATE TABLE stack_sample_counter_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    unit TEXT,
    description TEXT,
    session_id INTEGER,
    cpu INTEGER,
    is_timebase INTEGER
);

CREATE TABLE state_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    parent_id INTEGER,
    type TEXT,
    dimension_arg_set_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER
);

CREATE TABLE thread_counter_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    unit TEXT,
    description TEXT,
    utid INTEGER
);

CREATE TABLE thread_state_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    utid INTEGER
);

CREATE TABLE thread_track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    utid INTEGER
);

CREATE TABLE track (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type TEXT,
    dimension_arg_set_id INTEGER,
    parent_id INTEGER,
    source_arg_set_id INTEGER,
    machine_id INTEGER,
    track_group_id INTEGER
);
