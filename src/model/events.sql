CREATE TABLE _slice ( -- streamed
    ts INTEGER NOT NULL,
    dur INTEGER NOT NULL,
    track_id INTEGER NOT NULL,
    name_id INTEGER REFERENCES _string,
    depth INTEGER NOT NULL,
    parent_gap INTEGER, -- id - parent_id
    category_id INTEGER REFERENCES _string,
    arg_set_id INTEGER,
    thread_ts INTEGER,
    thread_dur INTEGER,
    thread_instruction_count INTEGER,
    thread_instruction_delta INTEGER,
    id INTEGER PRIMARY KEY
);

CREATE VIEW slice AS
SELECT id, ts, dur, track_id,
    (SELECT text FROM _string s WHERE s.id = category_id) AS category,
    (SELECT text FROM _string s WHERE s.id = name_id) AS name,
    depth, CAST(id - parent_gap AS BIGINT) AS parent_id, arg_set_id,
    thread_ts, thread_dur, thread_instruction_count, thread_instruction_delta,
    (SELECT text FROM _string s WHERE s.id = category_id) AS cat,
    id AS slice_id
FROM _slice;

CREATE VIEW slices AS SELECT * FROM slice;

CREATE VIEW instant AS SELECT ts, track_id, name, arg_set_id FROM slice WHERE dur = 0;

CREATE VIEW thread_slice AS
SELECT s.id, s.ts, s.dur, s.category, s.name, s.track_id, k.name AS track_name,
    t.name AS thread_name, t.id AS utid, t.tid, t.is_main_thread,
    (SELECT name FROM _process p WHERE p.id = t.upid) AS process_name, t.upid,
    (SELECT pid FROM _process p WHERE p.id = t.upid) AS pid,
    s.depth, s.parent_id, s.arg_set_id, s.thread_ts, s.thread_dur
FROM slice s, _track k, _thread t WHERE k.id = s.track_id AND t.id = k.utid;

CREATE VIEW process_slice AS
SELECT s.id, s.ts, s.dur, s.category, s.name, s.track_id, k.name AS track_name,
    p.name AS process_name, p.id AS upid, p.pid,
    s.depth, s.parent_id, s.arg_set_id, s.thread_ts, s.thread_dur
FROM slice s, _track k, _process p WHERE k.id = s.track_id AND p.id = k.upid;

CREATE VIEW thread_or_process_slice AS
SELECT id, ts, dur, category, name, track_id, track_name, thread_name, utid, tid,
    process_name, upid, pid, depth, parent_id, arg_set_id
FROM thread_slice
UNION ALL
SELECT id, ts, dur, category, name, track_id, track_name, NULL, NULL, NULL,
    process_name, upid, pid, depth, parent_id, arg_set_id
FROM process_slice;

CREATE TABLE _counter ( -- streamed
    ts INTEGER NOT NULL,
    track_id INTEGER NOT NULL,
    value REAL,
    arg_set_id INTEGER,
    id INTEGER PRIMARY KEY
);

CREATE VIEW counter AS SELECT id, ts, track_id, value, arg_set_id FROM _counter;

CREATE VIEW counters AS
SELECT id, ts, track_id, value, arg_set_id,
    (SELECT name FROM _track k WHERE k.id = track_id) AS name,
    (SELECT unit FROM _track k WHERE k.id = track_id) AS unit
FROM _counter;

CREATE TABLE _flow ( -- streamed
    slice_in INTEGER,
    gap INTEGER, -- slice_in - slice_out
    trace_id INTEGER,
    arg_set_id INTEGER,
    id INTEGER PRIMARY KEY
);

CREATE VIEW flow AS
SELECT id, CAST(slice_in - gap AS BIGINT) AS slice_out, slice_in, trace_id, arg_set_id FROM _flow;

CREATE TABLE state (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    dur INTEGER,
    track_id INTEGER,
    category TEXT,
    value TEXT,
    arg_set_id INTEGER
);
