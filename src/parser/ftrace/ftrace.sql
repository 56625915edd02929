CREATE TABLE ftrace_event (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    name TEXT,
    cpu INTEGER,
    utid INTEGER,
    arg_set_id INTEGER,
    common_flags INTEGER,
    ucpu INTEGER
);

CREATE TABLE raw (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    name TEXT,
    cpu INTEGER,
    utid INTEGER,
    arg_set_id INTEGER,
    common_flags INTEGER,
    ucpu INTEGER
);

CREATE TABLE sched (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    dur INTEGER,
    cpu INTEGER,
    utid INTEGER,
    end_state TEXT,
    priority INTEGER,
    ucpu INTEGER,
    ts_end INTEGER
);

CREATE TABLE sched_slice (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    dur INTEGER,
    cpu INTEGER,
    utid INTEGER,
    end_state TEXT,
    priority INTEGER,
    ucpu INTEGER
);

CREATE TABLE thread_state (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    dur INTEGER,
    cpu INTEGER,
    utid INTEGER,
    state TEXT,
    io_wait INTEGER,
    blocked_function TEXT,
    waker_utid INTEGER,
    waker_id INTEGER,
    irq_context INTEGER,
    ucpu INTEGER
);

CREATE TABLE spurious_sched_wakeup (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    thread_state_id INTEGER,
    irq_context INTEGER,
    utid INTEGER,
    waker_utid INTEGER
);
