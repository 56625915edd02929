CREATE TABLE clock_snapshot (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    clock_id INTEGER,
    clock_name TEXT,
    clock_value INTEGER,
    snapshot_id INTEGER,
    machine_id INTEGER
);
