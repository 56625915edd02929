-- One row: the time from which each `since_origin` column counts.
CREATE TABLE _origin (
    id INTEGER PRIMARY KEY,
    ts INTEGER
);

-- The combinations of name, CPU and flags that occur. There are few, so an event refers to one.
CREATE TABLE _ftrace_source (
    id INTEGER PRIMARY KEY,
    name TEXT,
    cpu INTEGER,
    common_flags INTEGER
);

CREATE TABLE _ftrace_event ( -- streamed
    since_origin INTEGER NOT NULL,
    source INTEGER NOT NULL, -- _ftrace_source.id
    utid INTEGER NOT NULL,
    arg_set_id INTEGER NOT NULL,
    id INTEGER PRIMARY KEY
);

CREATE VIEW ftrace_event AS
SELECT
    id,
    CAST(since_origin + (SELECT ts FROM _origin WHERE id = 0) AS BIGINT) AS ts,
    (SELECT name FROM _ftrace_source s WHERE s.id = source) AS name,
    (SELECT cpu FROM _ftrace_source s WHERE s.id = source) AS cpu,
    utid,
    arg_set_id,
    (SELECT common_flags FROM _ftrace_source s WHERE s.id = source) AS common_flags,
    (SELECT cpu FROM _ftrace_source s WHERE s.id = source) AS ucpu
FROM _ftrace_event;

CREATE VIEW raw AS
SELECT id, ts, name, cpu, utid, arg_set_id, common_flags, ucpu FROM ftrace_event;
