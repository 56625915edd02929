-- The files that the database was made from. A trace's id is the trace_id of stats and metadata.
CREATE TABLE trace_file (
    id INTEGER PRIMARY KEY,
    parent_id INTEGER,
    name TEXT,
    size INTEGER,
    trace_type TEXT,
    processing_order INTEGER,
    is_container INTEGER,
    fault TEXT
);
