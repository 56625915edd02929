CREATE TABLE slice (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    dur INTEGER,
    track_id INTEGER,
    category TEXT,
    name TEXT,
    depth INTEGER,
    parent_id INTEGER,
    arg_set_id INTEGER,
    thread_ts INTEGER,
    thread_dur INTEGER,
    thread_instruction_count INTEGER,
    thread_instruction_delta INTEGER,
    cat TEXT,
    slice_id INTEGER
);

CREATE TABLE slices (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    dur INTEGER,
    track_id INTEGER,
    category TEXT,
    name TEXT,
    depth INTEGER,
    parent_id INTEGER,
    arg_set_id INTEGER,
    thread_ts INTEGER,
    thread_dur INTEGER,
    thread_instruction_count INTEGER,
    thread_instruction_delta INTEGER,
    cat TEXT,
    slice_id INTEGER
);

CREATE TABLE instant (
    ts INTEGER,
    track_id INTEGER,
    name TEXT,
    arg_set_id INTEGER
);

CREATE TABLE counter (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    track_id INTEGER,
    value REAL,
    arg_set_id INTEGER
);

CREATE TABLE counters (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    track_id INTEGER,
    value REAL,
    arg_set_id INTEGER,
    name TEXT,
    unit TEXT
);

CREATE TABLE flow (
    id INTEGER PRIMARY KEY,
    slice_out INTEGER,
    slice_in INTEGER,
    trace_id INTEGER,
    arg_set_id INTEGER
);

CREATE TABLE state (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    dur INTEGER,
    track_id INTEGER,
    category TEXT,
    value TEXT,
    arg_set_id INTEGER
);

CREATE TABLE trace_bounds (
    start_ts INTEGER,
    end_ts INTEGER
);

CREATE TABLE metadata (
    id INTEGER PRIMARY KEY,
    name TEXT,
    key_type TEXT,
    int_value INTEGER,
    str_value TEXT,
    machine_id INTEGER,
    trace_id INTEGER
);

CREATE TABLE logs (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    utid INTEGER,
    prio INTEGER,
    log_source TEXT,
    tag TEXT,
    msg TEXT,
    arg_set_id INTEGER
);

CREATE TABLE android_logs (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    utid INTEGER,
    prio INTEGER,
    tag TEXT,
    msg TEXT
);
