CREATE TABLE android_dumpstate (
    id INTEGER PRIMARY KEY,
    section TEXT,
    service TEXT,
    line TEXT
);
