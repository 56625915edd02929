-- base64_proto_id and the *_rect_id columns refer to Perfetto's own tables, and are NULL.

CREATE TABLE protolog (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    level TEXT,
    tag TEXT,
    message TEXT,
    stacktrace TEXT,
    location TEXT
);

CREATE TABLE surfaceflinger_layer (
    id INTEGER PRIMARY KEY,
    snapshot_id INTEGER,
    arg_set_id INTEGER,
    base64_proto_id INTEGER,
    layer_id INTEGER,
    layer_name TEXT,
    is_visible INTEGER,
    parent INTEGER,
    corner_radius_tl REAL,
    corner_radius_tr REAL,
    corner_radius_bl REAL,
    corner_radius_br REAL,
    hwc_composition_type INTEGER,
    is_hidden_by_policy INTEGER,
    z_order_relative_of INTEGER,
    is_missing_z_parent INTEGER,
    layer_rect_id INTEGER,
    input_rect_id INTEGER
);

CREATE TABLE surfaceflinger_layers_snapshot (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    arg_set_id INTEGER,
    base64_proto_id INTEGER,
    sequence_id INTEGER,
    has_invalid_elapsed_ts INTEGER
);

CREATE TABLE surfaceflinger_transactions (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    arg_set_id INTEGER,
    base64_proto_id INTEGER,
    vsync_id INTEGER
);

CREATE TABLE window_manager_shell_transition_handlers (
    id INTEGER PRIMARY KEY,
    handler_id INTEGER,
    handler_name TEXT,
    base64_proto_id INTEGER
);

CREATE TABLE window_manager_shell_transitions (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    transition_id INTEGER,
    arg_set_id INTEGER,
    transition_type INTEGER,
    send_time_ns INTEGER,
    dispatch_time_ns INTEGER,
    duration_ns INTEGER,
    finish_time_ns INTEGER,
    shell_abort_time_ns INTEGER,
    wm_abort_time_ns INTEGER,
    merge_time_ns INTEGER,
    create_time_ns INTEGER,
    handler INTEGER,
    status TEXT,
    flags INTEGER,
    start_transaction_id INTEGER,
    finish_transaction_id INTEGER
);

-- For the modules android.winscope.*.
CREATE TABLE _winscope_dump (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    source INTEGER, -- its field in WinscopeExtensions
    arg_set_id INTEGER
);

CREATE TABLE _captured_view (
    id INTEGER PRIMARY KEY,
    snapshot_id INTEGER, -- _winscope_dump.id
    arg_set_id INTEGER,
    is_visible INTEGER
);
