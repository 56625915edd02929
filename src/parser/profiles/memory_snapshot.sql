CREATE TABLE memory_snapshot (
    id INTEGER PRIMARY KEY,
    timestamp INTEGER,
    track_id INTEGER,
    detail_level TEXT
);

CREATE TABLE process_memory_snapshot (
    id INTEGER PRIMARY KEY,
    snapshot_id INTEGER,
    upid INTEGER
);

CREATE TABLE _memory_node ( -- streamed
    process_snapshot_id INTEGER,
    parent_node_id INTEGER,
    path INTEGER REFERENCES _string,
    size INTEGER,
    effective_size INTEGER,
    arg_set_id INTEGER,
    id INTEGER PRIMARY KEY
);

CREATE VIEW memory_snapshot_node AS
SELECT id, process_snapshot_id, parent_node_id,
    (SELECT text FROM _string s WHERE s.id = n.path) AS path,
    size, effective_size, arg_set_id
FROM _memory_node n;

CREATE TABLE memory_snapshot_edge (
    id INTEGER PRIMARY KEY,
    source_node_id INTEGER,
    target_node_id INTEGER,
    importance INTEGER
);
