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

CREATE TABLE _heap_object ( -- streamed
    upid INTEGER,
    graph_sample_ts INTEGER,
    self_size INTEGER,
    native_size INTEGER,
    type_id INTEGER,
    root_distance INTEGER,
    reference_set_id INTEGER,
    heap_type INTEGER REFERENCES _string,
    root_type INTEGER REFERENCES _string,
    object_data_id INTEGER,
    id INTEGER PRIMARY KEY
);

CREATE VIEW heap_graph_object AS
SELECT id, upid, graph_sample_ts, self_size, native_size, reference_set_id,
    CAST(root_distance >= 0 AS BIGINT) AS reachable,
    (SELECT text FROM _string s WHERE s.id = o.heap_type) AS heap_type,
    type_id,
    (SELECT text FROM _string s WHERE s.id = o.root_type) AS root_type,
    root_distance, object_data_id
FROM _heap_object o;

CREATE TABLE _heap_field (
    id INTEGER PRIMARY KEY,
    name TEXT,
    type_name TEXT,
    deobfuscated_name TEXT
);

CREATE TABLE _heap_reference ( -- streamed
    reference_set_id INTEGER NOT NULL,
    owner_id INTEGER NOT NULL,
    owned_id INTEGER,
    field_id INTEGER, -- For an array's element, -1 less its index.
    type_name_id INTEGER REFERENCES _string,
    id INTEGER PRIMARY KEY
);

CREATE VIEW heap_graph_reference AS
SELECT id, reference_set_id, owner_id, owned_id,
    CAST(CASE WHEN field_id < 0 THEN '[' || CAST(-1 - field_id AS TEXT) || ']'
        ELSE (SELECT name FROM _heap_field f WHERE f.id = field_id)
    END AS TEXT) AS field_name,
    (SELECT text FROM _string s WHERE s.id = type_name_id) AS field_type_name,
    (SELECT deobfuscated_name FROM _heap_field f WHERE f.id = field_id) AS deobfuscated_field_name
FROM _heap_reference;

CREATE TABLE _heap_object_data ( -- streamed
    field_set_id INTEGER,
    text_id INTEGER REFERENCES _string,
    element_type_id INTEGER REFERENCES _string,
    array_element_count INTEGER,
    array_data_id INTEGER,
    array_data_hash INTEGER,
    id INTEGER PRIMARY KEY
);

CREATE VIEW heap_graph_object_data AS
SELECT id, field_set_id,
    (SELECT text FROM _string s WHERE s.id = text_id) AS value_string,
    (SELECT text FROM _string s WHERE s.id = element_type_id) AS array_element_type,
    array_element_count, array_data_id, array_data_hash
FROM _heap_object_data;

-- The commonest types come first, since trailing NULLs take no room.
CREATE TABLE _heap_primitive ( -- streamed
    field_set_id INTEGER NOT NULL,
    field_id INTEGER NOT NULL,
    int_value INTEGER,
    bool_value INTEGER,
    byte_value INTEGER,
    long_value INTEGER,
    float_value REAL,
    double_value REAL,
    char_value INTEGER,
    short_value INTEGER,
    static_value INTEGER,
    id INTEGER PRIMARY KEY
);

CREATE VIEW heap_graph_primitive AS
SELECT id, field_set_id,
    (SELECT name FROM _heap_field f WHERE f.id = field_id) AS field_name,
    (SELECT type_name FROM _heap_field f WHERE f.id = field_id) AS field_type,
    bool_value, byte_value, char_value, short_value, int_value, long_value, float_value,
    double_value, static_value
FROM _heap_primitive;

CREATE TABLE heap_graph_thread_callsite (
    id INTEGER PRIMARY KEY,
    heap_graph_id INTEGER,
    utid INTEGER,
    callsite_id INTEGER
);

CREATE TABLE _out_of_memory (
    id INTEGER PRIMARY KEY,
    heap_graph_id INTEGER,
    allocation_size_bytes INTEGER,
    total_bytes_free INTEGER,
    free_bytes_until_oom INTEGER,
    error_msg TEXT
);
