-- It stays empty. In a small database, each private table with no rows is a view of it.
CREATE TABLE _nothing (
    id INTEGER PRIMARY KEY,
    i INTEGER,
    r REAL,
    t TEXT
);

CREATE TABLE _string (
    id INTEGER PRIMARY KEY,
    text TEXT
);

-- Each block of 2^14 argument sets has keys and texts of its own. Their id is the block's number
-- times 2^32, plus their number within it.
CREATE TABLE _arg_text (
    id INTEGER PRIMARY KEY,
    text TEXT
);

CREATE TABLE _arg_key (
    id INTEGER PRIMARY KEY,
    flat_key TEXT,
    "key" TEXT
);

CREATE TABLE _arg ( -- streamed
    arg_set_id INTEGER,
    position INTEGER,
    typed_key INTEGER NOT NULL, -- the number of its key * 8 + the type, numbered as in the args view
    whole INTEGER, -- the value; for text, its number
    real REAL,
    PRIMARY KEY (arg_set_id, position)
) WITHOUT ROWID;

-- The condition always holds. With no column to read, as for count(*), DuckDB would ask for a rowid.
CREATE VIEW args AS
SELECT
    CAST((arg_set_id << 24) + position AS BIGINT) AS id,
    arg_set_id,
    (SELECT flat_key FROM _arg_key k WHERE k.id = (arg_set_id >> 14 << 32) + (typed_key >> 3))
        AS flat_key,
    (SELECT "key" FROM _arg_key k WHERE k.id = (arg_set_id >> 14 << 32) + (typed_key >> 3))
        AS "key",
    CAST(CASE WHEN typed_key & 7 < 4 THEN whole END AS BIGINT) AS int_value,
    (SELECT text FROM _arg_text t
        WHERE typed_key & 6 = 4 AND t.id = (arg_set_id >> 14 << 32) + whole) AS string_value,
    real AS real_value,
    CAST(CASE typed_key & 7
        WHEN 0 THEN 'int' WHEN 1 THEN 'uint' WHEN 2 THEN 'pointer' WHEN 3 THEN 'bool'
        WHEN 4 THEN 'string' WHEN 5 THEN 'json' WHEN 6 THEN 'real' ELSE 'null'
    END AS TEXT) AS value_type,
    CAST(CASE typed_key & 7
        WHEN 0 THEN CAST(whole AS TEXT)
        WHEN 1 THEN printf('%u', whole)
        WHEN 2 THEN printf('0x%x', whole)
        WHEN 3 THEN CASE WHEN whole THEN 'true' ELSE 'false' END
        WHEN 6 THEN CAST(real AS TEXT)
        WHEN 7 THEN NULL
        ELSE (SELECT text FROM _arg_text t WHERE t.id = (arg_set_id >> 14 << 32) + whole)
    END AS TEXT) AS display_value
FROM _arg WHERE typed_key IS NOT NULL;

CREATE TABLE stats (
    id INTEGER PRIMARY KEY,
    name TEXT,
    "key" INTEGER,
    idx INTEGER,
    severity TEXT,
    source TEXT,
    value INTEGER,
    description TEXT,
    machine_id INTEGER,
    trace_id INTEGER
);
