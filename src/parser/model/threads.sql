CREATE TABLE machine (
    id INTEGER PRIMARY KEY,
    raw_id INTEGER,
    name TEXT,
    sysname TEXT,
    "release" TEXT,
    version TEXT,
    arch TEXT,
    num_cpus INTEGER,
    android_build_fingerprint TEXT,
    android_device_manufacturer TEXT,
    android_sdk_version INTEGER,
    system_ram_bytes INTEGER,
    system_ram_gb INTEGER,
    label_index INTEGER
);

CREATE TABLE cpu (
    id INTEGER PRIMARY KEY,
    ucpu INTEGER,
    cpu INTEGER,
    cluster_id INTEGER,
    processor TEXT,
    machine_id INTEGER,
    capacity INTEGER,
    arg_set_id INTEGER
);

CREATE TABLE gpu (
    id INTEGER PRIMARY KEY,
    ugpu INTEGER,
    gpu INTEGER,
    name TEXT,
    vendor TEXT,
    model TEXT,
    architecture TEXT,
    uuid TEXT,
    pci_bdf TEXT,
    machine_id INTEGER,
    arg_set_id INTEGER
);

CREATE TABLE process (
    id INTEGER PRIMARY KEY,
    upid INTEGER,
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

CREATE TABLE thread (
    id INTEGER PRIMARY KEY,
    utid INTEGER,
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
