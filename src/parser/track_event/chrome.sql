CREATE TABLE experimental_missing_chrome_processes (
    id INTEGER PRIMARY KEY,
    upid INTEGER,
    reliable_from INTEGER
);
