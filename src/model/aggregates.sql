-- Profiles that hold a sum for each stack, and no times.

CREATE TABLE aggregate_profile (
    id INTEGER PRIMARY KEY,
    scope TEXT,
    name TEXT,
    sample_type_type TEXT,
    sample_type_unit TEXT,
    is_default INTEGER,
    arg_set_id INTEGER
);

CREATE TABLE _aggregate_sample ( -- streamed
    aggregate_profile_id INTEGER,
    value REAL,
    callsite_id INTEGER,
    arg_set_id INTEGER,
    id INTEGER PRIMARY KEY
);

CREATE VIEW aggregate_sample AS
SELECT id, aggregate_profile_id, callsite_id, value, arg_set_id FROM _aggregate_sample;

-- The names, rows and columns that Perfetto has.

CREATE VIEW __intrinsic_aggregate_profile AS
SELECT id, scope, name, sample_type_type, sample_type_unit FROM aggregate_profile;

CREATE VIEW __intrinsic_aggregate_sample AS
SELECT id, aggregate_profile_id, callsite_id, value FROM _aggregate_sample
WHERE callsite_id IS NOT NULL;
