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

CREATE TABLE stack_profile_frame (
    id INTEGER PRIMARY KEY,
    name TEXT,
    mapping INTEGER,
    rel_pc INTEGER,
    symbol_set_id INTEGER,
    deobfuscated_name TEXT,
    type TEXT
);

CREATE TABLE stack_profile_symbol (
    id INTEGER PRIMARY KEY,
    symbol_set_id INTEGER,
    name TEXT,
    source_file TEXT,
    line_number INTEGER,
    inlined INTEGER
);

CREATE TABLE stack_profile_callsite (
    id INTEGER PRIMARY KEY,
    depth INTEGER,
    parent_id INTEGER,
    frame_id INTEGER
);
