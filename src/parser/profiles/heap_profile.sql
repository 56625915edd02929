CREATE TABLE heap_profile (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    ts_end INTEGER,
    dur INTEGER,
    upid INTEGER,
    heap_name TEXT
);

CREATE TABLE _heap_allocation ( -- streamed
    ts INTEGER,
    upid INTEGER,
    heap_name INTEGER REFERENCES _string,
    callsite_id INTEGER,
    count INTEGER,
    size INTEGER,
    id INTEGER PRIMARY KEY
);

CREATE VIEW heap_profile_allocation AS
SELECT id, ts, upid,
    (SELECT text FROM _string s WHERE s.id = a.heap_name) AS heap_name,
    callsite_id, count, size
FROM _heap_allocation a;
