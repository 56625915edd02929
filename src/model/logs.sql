CREATE TABLE logs (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    utid INTEGER,
    prio INTEGER,
    log_source TEXT,
    tag TEXT,
    msg TEXT,
    arg_set_id INTEGER
);

CREATE VIEW android_logs AS
SELECT id, ts, utid, prio, tag, msg FROM logs WHERE log_source = 'android_logcat';
