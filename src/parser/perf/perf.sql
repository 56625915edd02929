-- What perf.data tells beyond Perfetto's rows.

-- Its id is that of stack_profile_frame. Frames of which no more is known have NULLs.
CREATE TABLE _resolved_frame (
    id INTEGER PRIMARY KEY,
    name TEXT,
    mapping INTEGER,
    rel_pc INTEGER
);

CREATE VIEW resolved_frame AS
SELECT id, name, mapping, rel_pc FROM _resolved_frame WHERE name IS NOT NULL;

CREATE TABLE _forked_process (
    id INTEGER PRIMARY KEY,
    upid INTEGER,
    name TEXT
);

CREATE VIEW forked_process AS
SELECT id, upid, name FROM _forked_process;
