CREATE TABLE _task_state (
    id INTEGER PRIMARY KEY,
    name TEXT
);

CREATE TABLE _sched ( -- streamed
    since_origin INTEGER NOT NULL,
    dur INTEGER NOT NULL,
    utid INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    packed INTEGER NOT NULL, -- the end state and the ucpu
    id INTEGER PRIMARY KEY
);

CREATE VIEW sched AS
SELECT
    id,
    CAST(since_origin + (SELECT ts FROM _origin WHERE id = 0) AS BIGINT) AS ts,
    dur,
    CAST(packed >> $SCHED_CPU_SHIFT AS BIGINT) AS cpu,
    utid,
    (SELECT name FROM _task_state s WHERE s.id = packed & $TASK_STATE_MASK) AS end_state,
    priority,
    CAST(packed >> $SCHED_CPU_SHIFT AS BIGINT) AS ucpu,
    CAST(since_origin + dur + (SELECT ts FROM _origin WHERE id = 0) AS BIGINT) AS ts_end
FROM _sched;

CREATE VIEW sched_slice AS
SELECT id, ts, dur, cpu, utid, end_state, priority, ucpu FROM sched;

CREATE TABLE _thread_state ( -- streamed
    since_origin INTEGER NOT NULL,
    dur INTEGER NOT NULL,
    utid INTEGER NOT NULL,
    packed INTEGER NOT NULL, -- the state, io_wait, irq_context and the ucpu
    waker_utid INTEGER,
    waker_gap INTEGER, -- id - waker_id
    blocked_function INTEGER REFERENCES _string,
    id INTEGER PRIMARY KEY
);

CREATE VIEW thread_state AS
SELECT
    id,
    CAST(since_origin + (SELECT ts FROM _origin WHERE id = 0) AS BIGINT) AS ts,
    dur,
    CAST(nullif(packed >> $STATE_CPU_SHIFT, 0) - 1 AS BIGINT) AS cpu,
    utid,
    CAST(CASE packed & $TASK_STATE_MASK
        WHEN $TASK_RUNNING THEN 'Running' WHEN $TASK_RUNNABLE THEN 'R' WHEN $TASK_SLEEPING THEN 'S'
        ELSE (SELECT name FROM _task_state s WHERE s.id = packed & $TASK_STATE_MASK)
    END AS TEXT) AS state,
    CAST(nullif(packed >> $STATE_IO_WAIT_SHIFT & $STATE_FLAG_MASK, 0) - 1 AS BIGINT) AS io_wait,
    (SELECT text FROM _string s WHERE s.id = blocked_function) AS blocked_function,
    waker_utid,
    CAST(id - waker_gap AS BIGINT) AS waker_id,
    CAST(nullif(packed >> $STATE_IRQ_CONTEXT_SHIFT & $STATE_FLAG_MASK, 0) - 1 AS BIGINT)
        AS irq_context,
    CAST(nullif(packed >> $STATE_CPU_SHIFT, 0) - 1 AS BIGINT) AS ucpu
FROM _thread_state;

CREATE TABLE spurious_sched_wakeup (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    thread_state_id INTEGER,
    irq_context INTEGER,
    utid INTEGER,
    waker_utid INTEGER
);
