CREATE TABLE _smaps (
    id INTEGER PRIMARY KEY,
    upid INTEGER,
    ts INTEGER,
    path INTEGER REFERENCES _string,
    path_trimmed INTEGER REFERENCES _string,
    aggregate_count INTEGER,
    is_deleted INTEGER,
    size_kb INTEGER,
    private_dirty_kb INTEGER,
    swap_kb INTEGER,
    file_name INTEGER REFERENCES _string,
    start_address INTEGER,
    module_timestamp INTEGER,
    module_debugid INTEGER REFERENCES _string,
    module_debug_path INTEGER REFERENCES _string,
    protection_flags INTEGER,
    private_clean_resident_kb INTEGER,
    shared_dirty_resident_kb INTEGER,
    shared_clean_resident_kb INTEGER,
    locked_kb INTEGER,
    proportional_resident_kb INTEGER,
    rss_kb INTEGER,
    anonymous_kb INTEGER,
    pss_dirty_kb INTEGER,
    swap_pss_kb INTEGER
);

CREATE VIEW profiler_smaps AS
SELECT id, upid, ts,
    (SELECT text FROM _string s WHERE s.id = m.path) AS path,
    (SELECT text FROM _string s WHERE s.id = m.path_trimmed) AS path_trimmed,
    aggregate_count, is_deleted, size_kb, private_dirty_kb, swap_kb,
    (SELECT text FROM _string s WHERE s.id = m.file_name) AS file_name,
    start_address, module_timestamp,
    (SELECT text FROM _string s WHERE s.id = m.module_debugid) AS module_debugid,
    (SELECT text FROM _string s WHERE s.id = m.module_debug_path) AS module_debug_path,
    protection_flags, private_clean_resident_kb, shared_dirty_resident_kb, shared_clean_resident_kb,
    locked_kb, proportional_resident_kb, rss_kb, anonymous_kb, pss_dirty_kb, swap_pss_kb
FROM _smaps m;

CREATE VIEW process_memory_mappings AS
SELECT id, upid, ts, path_trimmed AS path, aggregate_count, is_deleted,
    size_kb, rss_kb, anonymous_kb, swap_kb,
    shared_clean_resident_kb AS shared_clean_kb,
    shared_dirty_resident_kb AS shared_dirty_kb,
    private_clean_resident_kb AS private_clean_kb,
    private_dirty_kb, locked_kb,
    proportional_resident_kb AS pss_kb,
    pss_dirty_kb, swap_pss_kb
FROM profiler_smaps;
