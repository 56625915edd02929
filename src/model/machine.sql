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

CREATE TABLE _cpu (
    id INTEGER PRIMARY KEY, -- the ucpu: CPU_COUNT_MAX * machine_id + the CPU's number
    cluster_id INTEGER,
    processor TEXT,
    machine_id INTEGER, -- NULL for a number that the trace skips
    capacity INTEGER,
    arg_set_id INTEGER
);

CREATE VIEW cpu AS
SELECT id, id AS ucpu, CAST(id % $CPU_COUNT_MAX AS BIGINT) AS cpu, cluster_id, processor,
    machine_id, capacity, arg_set_id
FROM _cpu WHERE machine_id IS NOT NULL;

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
