CREATE TABLE _process (
    id INTEGER PRIMARY KEY,
    pid INTEGER,
    name TEXT,
    start_ts INTEGER,
    end_ts INTEGER,
    parent_upid INTEGER,
    uid INTEGER,
    android_appid INTEGER,
    android_user_id INTEGER,
    cmdline TEXT,
    arg_set_id INTEGER,
    machine_id INTEGER
);

CREATE VIEW process AS
SELECT id, id AS upid, pid, name, start_ts, end_ts, parent_upid, uid, android_appid,
    android_user_id, cmdline, arg_set_id, machine_id
FROM _process;

CREATE TABLE _thread (
    id INTEGER PRIMARY KEY,
    tid INTEGER,
    name TEXT,
    start_ts INTEGER,
    end_ts INTEGER,
    upid INTEGER,
    is_main_thread INTEGER,
    is_idle INTEGER,
    machine_id INTEGER,
    arg_set_id INTEGER
);

CREATE VIEW thread AS
SELECT id, id AS utid, tid, name, start_ts, end_ts, upid, is_main_thread, is_idle, machine_id,
    arg_set_id
FROM _thread;
