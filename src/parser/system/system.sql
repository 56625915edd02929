CREATE TABLE cpu_available_frequencies (
    id INTEGER PRIMARY KEY,
    cpu INTEGER,
    freq INTEGER,
    ucpu INTEGER
);

CREATE TABLE filedescriptor (
    id INTEGER PRIMARY KEY,
    ufd INTEGER,
    fd INTEGER,
    ts INTEGER,
    upid INTEGER,
    path TEXT
);
