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

-- Each block of argument sets has keys and texts of its own. Their id is the block's number, and
-- below it their number within the block.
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
    typed_key INTEGER NOT NULL, -- the number of its key, and below it an enum arg_type
    whole INTEGER, -- the value; for text, its number
    real REAL,
    PRIMARY KEY (arg_set_id, position)
) WITHOUT ROWID;

-- The condition always holds. With no column to read, as for count(*), DuckDB would ask for a rowid.
CREATE VIEW args AS
SELECT
    CAST((arg_set_id << $ARG_POSITION_BITS) + position AS BIGINT) AS id,
    arg_set_id,
    (SELECT flat_key FROM _arg_key k WHERE k.id =
        (arg_set_id >> $ARG_BLOCK_SHIFT << $ARG_NUMBER_BITS) + (typed_key >> $ARG_TYPE_BITS))
        AS flat_key,
    (SELECT "key" FROM _arg_key k WHERE k.id =
        (arg_set_id >> $ARG_BLOCK_SHIFT << $ARG_NUMBER_BITS) + (typed_key >> $ARG_TYPE_BITS))
        AS "key",
    CAST(CASE WHEN typed_key & $ARG_TYPE_MASK < $ARG_STRING THEN whole END AS BIGINT) AS int_value,
    (SELECT text FROM _arg_text t WHERE typed_key & $ARG_TEXT_MASK = $ARG_STRING
        AND t.id = (arg_set_id >> $ARG_BLOCK_SHIFT << $ARG_NUMBER_BITS) + whole) AS string_value,
    real AS real_value,
    CAST(CASE typed_key & $ARG_TYPE_MASK
        WHEN $ARG_INT THEN 'int' WHEN $ARG_UINT THEN 'uint' WHEN $ARG_POINTER THEN 'pointer'
        WHEN $ARG_BOOL THEN 'bool' WHEN $ARG_STRING THEN 'string' WHEN $ARG_JSON THEN 'json'
        WHEN $ARG_REAL THEN 'real' ELSE 'null'
    END AS TEXT) AS value_type,
    CAST(CASE typed_key & $ARG_TYPE_MASK
        WHEN $ARG_INT THEN CAST(whole AS TEXT)
        WHEN $ARG_UINT THEN printf('%u', whole)
        WHEN $ARG_POINTER THEN printf('0x%x', whole)
        WHEN $ARG_BOOL THEN CASE WHEN whole THEN 'true' ELSE 'false' END
        WHEN $ARG_REAL THEN CAST(real AS TEXT)
        WHEN $ARG_NULL THEN NULL
        ELSE (SELECT text FROM _arg_text t
            WHERE t.id = (arg_set_id >> $ARG_BLOCK_SHIFT << $ARG_NUMBER_BITS) + whole)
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
