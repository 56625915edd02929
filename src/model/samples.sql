-- The samples of every profiler are in one table. The stack_sample views show only the samples
-- that have a callstack, and only the sessions and contexts of those, which has_stack marks.

CREATE TABLE _sample ( -- streamed
    ts INTEGER,
    family INTEGER, -- enum sample_family
    source INTEGER REFERENCES _string,
    task_context_id INTEGER,
    callsite_id INTEGER,
    execution_context_id INTEGER,
    session_id INTEGER,
    event INTEGER REFERENCES _string,
    period INTEGER,
    unwind_error INTEGER REFERENCES _string,
    process_priority INTEGER,
    id INTEGER PRIMARY KEY
);

CREATE TABLE _sample_counter ( -- streamed
    stack_sample_id INTEGER,
    track_id INTEGER,
    value REAL,
    id INTEGER PRIMARY KEY
);

CREATE TABLE _sample_session (
    id INTEGER PRIMARY KEY,
    source TEXT,
    timebase_unit TEXT,
    cmdline TEXT,
    has_stack INTEGER
);

CREATE TABLE _sample_task (
    id INTEGER PRIMARY KEY,
    upid INTEGER,
    utid INTEGER,
    async_context_id INTEGER,
    has_stack INTEGER
);

CREATE TABLE _sample_async (
    id INTEGER PRIMARY KEY,
    name TEXT,
    kind TEXT,
    parent_id INTEGER,
    has_stack INTEGER
);

CREATE TABLE _sample_execution (
    id INTEGER PRIMARY KEY,
    ucpu INTEGER,
    cpu_mode TEXT,
    has_stack INTEGER
);

CREATE VIEW stack_sample AS
SELECT id, ts,
    (SELECT text FROM _string s WHERE s.id = p.source) AS source,
    task_context_id, execution_context_id, callsite_id, session_id
FROM _sample p WHERE callsite_id IS NOT NULL;

-- Not one of Perfetto's. Its id is that of stack_sample.
CREATE VIEW stack_sample_event AS
SELECT id, (SELECT text FROM _string s WHERE s.id = p.event) AS name, period
FROM _sample p WHERE callsite_id IS NOT NULL AND (event IS NOT NULL OR period IS NOT NULL);

CREATE VIEW stack_sample_counter AS
SELECT id, stack_sample_id, track_id, value FROM _sample_counter;

CREATE VIEW stack_sample_counter_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, unit, description,
    (SELECT int_value FROM args a
        WHERE a.arg_set_id = dimension_arg_set_id AND a."key" IN ('session_id', 'perf_session_id'))
        AS session_id,
    cpu,
    (SELECT int_value FROM args a WHERE a.arg_set_id = source_arg_set_id AND a."key" = 'is_timebase')
        AS is_timebase
FROM _described_track WHERE id IN (SELECT track_id FROM stack_sample_counter);

CREATE VIEW stack_sample_session AS
SELECT id, source, timebase_unit, cmdline FROM _sample_session WHERE has_stack;

CREATE VIEW stack_sample_task_context AS
SELECT id, upid, utid, async_context_id FROM _sample_task WHERE has_stack;

CREATE VIEW stack_sample_async_context AS
SELECT id, name, kind, parent_id FROM _sample_async WHERE has_stack;

CREATE VIEW stack_sample_execution_context AS
SELECT id, ucpu, cpu_mode FROM _sample_execution WHERE has_stack;

CREATE VIEW perf_session AS
SELECT id, id AS perf_session_id, cmdline FROM _sample_session WHERE source = 'linux.perf';

CREATE VIEW perf_sample AS
SELECT id, ts,
    (SELECT utid FROM _sample_task t WHERE t.id = task_context_id) AS utid,
    CAST((SELECT ucpu FROM _sample_execution e WHERE e.id = execution_context_id) % $CPU_COUNT_MAX
        AS BIGINT) AS cpu,
    CAST(ifnull((SELECT cpu_mode FROM _sample_execution e WHERE e.id = execution_context_id),
                'unknown') AS TEXT) AS cpu_mode,
    callsite_id,
    (SELECT text FROM _string s WHERE s.id = p.unwind_error) AS unwind_error,
    session_id AS perf_session_id
FROM _sample p WHERE family = $SAMPLE_PERF;

CREATE VIEW cpu_profile_stack_sample AS
SELECT id, ts, callsite_id,
    (SELECT utid FROM _sample_task t WHERE t.id = task_context_id) AS utid,
    CAST(ifnull(process_priority, 0) AS BIGINT) AS process_priority
FROM _sample WHERE family = $SAMPLE_CPU_PROFILE;
