CREATE TABLE cpu_profile_stack_sample (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    callsite_id INTEGER,
    utid INTEGER,
    process_priority INTEGER
);

CREATE TABLE heap_graph (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    upid INTEGER,
    dump_reason TEXT,
    heap_size INTEGER
);

CREATE TABLE heap_graph_class (
    id INTEGER PRIMARY KEY,
    name TEXT,
    deobfuscated_name TEXT,
    location TEXT,
    superclass_id INTEGER,
    classloader_id INTEGER,
    kind TEXT
);

CREATE TABLE heap_graph_object (
    id INTEGER PRIMARY KEY,
    upid INTEGER,
    graph_sample_ts INTEGER,
    self_size INTEGER,
    native_size INTEGER,
    reference_set_id INTEGER,
    reachable INTEGER,
    heap_type TEXT,
    type_id INTEGER,
    root_type TEXT,
    root_distance INTEGER,
    object_data_id INTEGER
);

CREATE TABLE heap_graph_object_data (
    id INTEGER PRIMARY KEY,
    field_set_id INTEGER,
    value_string TEXT,
    array_element_type TEXT,
    array_element_count INTEGER,
    array_data_id INTEGER,
    array_data_hash INTEGER
);

CREATE TABLE heap_graph_primitive (
    id INTEGER PRIMARY KEY,
    field_set_id INTEGER,
    field_name TEXT,
    field_type TEXT,
    bool_value INTEGER,
    byte_value INTEGER,
    char_value INTEGER,
    short_value INTEGER,
    int_value INTEGER,
    long_value INTEGER,
    float_value REAL,
    double_value REAL
);

CREATE TABLE heap_graph_reference (
    id INTEGER PRIMARY KEY,
    reference_set_id INTEGER,
    owner_id INTEGER,
    owned_id INTEGER,
    field_name TEXT,
    field_type_name TEXT,
    deobfuscated_field_name TEXT
);

CREATE TABLE heap_graph_thread_callsite (
    id INTEGER PRIMARY KEY,
    heap_graph_id INTEGER,
    utid INTEGER,
    callsite_id INTEGER
);

CREATE TABLE heap_profile (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    ts_end INTEGER,
    dur INTEGER,
    upid INTEGER,
    heap_name TEXT
);

CREATE TABLE heap_profile_allocation (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    upid INTEGER,
    heap_name TEXT,
    callsite_id INTEGER,
    count INTEGER,
    size INTEGER
);

CREATE TABLE memory_snapshot (
    id INTEGER PRIMARY KEY,
    timestamp INTEGER,
    track_id INTEGER,
    detail_level TEXT
);

CREATE TABLE memory_snapshot_edge (
    id INTEGER PRIMARY KEY,
    source_node_id INTEGER,
    target_node_id INTEGER,
    importance INTEGER
);

CREATE TABLE memory_snapshot_node (
    id INTEGER PRIMARY KEY,
    process_snapshot_id INTEGER,
    parent_node_id INTEGER,
    path TEXT,
    size INTEGER,
    effective_size INTEGER,
    arg_set_id INTEGER
);

CREATE TABLE perf_sample (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    utid INTEGER,
    cpu INTEGER,
    cpu_mode TEXT,
    callsite_id INTEGER,
    unwind_error TEXT,
    perf_session_id INTEGER
);

CREATE TABLE perf_session (
    id INTEGER PRIMARY KEY,
    perf_session_id INTEGER,
    cmdline TEXT
);

CREATE TABLE process_memory_mappings (
    id INTEGER PRIMARY KEY,
    upid INTEGER,
    ts INTEGER,
    path TEXT,
    aggregate_count INTEGER,
    is_deleted INTEGER,
    size_kb INTEGER,
    rss_kb INTEGER,
    anonymous_kb INTEGER,
    swap_kb INTEGER,
    shared_clean_kb INTEGER,
    shared_dirty_kb INTEGER,
    private_clean_kb INTEGER,
    private_dirty_kb INTEGER,
    locked_kb INTEGER,
    pss_kb INTEGER,
    pss_dirty_kb INTEGER,
    swap_pss_kb INTEGER
);

CREATE TABLE process_memory_snapshot (
    id INTEGER PRIMARY KEY,
    snapshot_id INTEGER,
    upid INTEGER
);

CREATE TABLE profiler_smaps (
    id INTEGER PRIMARY KEY,
    upid INTEGER,
    ts INTEGER,
    path TEXT,
    path_trimmed TEXT,
    aggregate_count INTEGER,
    is_deleted INTEGER,
    size_kb INTEGER,
    private_dirty_kb INTEGER,
    swap_kb INTEGER,
    file_name TEXT,
    start_address INTEGER,
    module_timestamp INTEGER,
    module_debugid TEXT,
    module_debug_path TEXT,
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

CREATE TABLE stack_profile_callsite (
    id INTEGER PRIMARY KEY,
    depth INTEGER,
    parent_id INTEGER,
    frame_id INTEGER
);

CREATE TABLE stack_profile_frame (
    id INTEGER PRIMARY KEY,
    name TEXT,
    mapping INTEGER,
    rel_pc INTEGER,
    symbol_set_id INTEGER,
    deobfuscated_name TEXT,
    type TEXT
);

CREATE TABLE stack_profile_mapping (
    id INTEGER PRIMARY KEY,
    build_id TEXT,
    exact_offset INTEGER,
    start_offset INTEGER,
    start INTEGER,
    "end" INTEGER,
    load_bias INTEGER,
    name TEXT
);

CREATE TABLE stack_profile_symbol (
    id INTEGER PRIMARY KEY,
    symbol_set_id INTEGER,
    name TEXT,
    source_file TEXT,
    line_number INTEGER,
    inlined INTEGER
);

CREATE TABLE stack_sample (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    source TEXT,
    task_context_id INTEGER,
    execution_context_id INTEGER,
    callsite_id INTEGER,
    session_id INTEGER
);

CREATE TABLE stack_sample_async_context (
    id INTEGER PRIMARY KEY,
    name TEXT,
    kind TEXT,
    parent_id INTEGER
);

CREATE TABLE stack_sample_counter (
    id INTEGER PRIMARY KEY,
    stack_sample_id INTEGER,
    track_id INTEGER,
    value REAL
);

CREATE TABLE stack_sample_execution_context (
    id INTEGER PRIMARY KEY,
    ucpu INTEGER,
    cpu_mode TEXT
);

CREATE TABLE stack_sample_session (
    id INTEGER PRIMARY KEY,
    source TEXT,
    timebase_unit TEXT,
    cmdline TEXT
);

CREATE TABLE stack_sample_task_context (
    id INTEGER PRIMARY KEY,
    upid INTEGER,
    utid INTEGER,
    async_context_id INTEGER
);
