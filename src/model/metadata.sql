CREATE TABLE metadata (
    id INTEGER PRIMARY KEY,
    name TEXT,
    key_type TEXT,
    int_value INTEGER,
    str_value TEXT,
    machine_id INTEGER,
    trace_id INTEGER
);

CREATE TABLE trace_bounds (
    start_ts INTEGER,
    end_ts INTEGER
);
