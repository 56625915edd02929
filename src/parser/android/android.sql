CREATE TABLE android_game_intervention_list (
    id INTEGER PRIMARY KEY,
    package_name TEXT,
    uid INTEGER,
    current_mode INTEGER,
    standard_mode_supported INTEGER,
    standard_mode_downscale REAL,
    standard_mode_use_angle INTEGER,
    standard_mode_fps REAL,
    perf_mode_supported INTEGER,
    perf_mode_downscale REAL,
    perf_mode_use_angle INTEGER,
    perf_mode_fps REAL,
    battery_mode_supported INTEGER,
    battery_mode_downscale REAL,
    battery_mode_use_angle INTEGER,
    battery_mode_fps REAL
);

CREATE TABLE android_user_list (
    id INTEGER PRIMARY KEY,
    android_user_id INTEGER,
    type TEXT
);

-- For the module android.aflags.
CREATE TABLE _feature_flag (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    package TEXT,
    name TEXT,
    flag_namespace TEXT,
    container TEXT,
    value TEXT,
    staged_value TEXT,
    permission TEXT,
    value_picked_from TEXT,
    storage_backend TEXT,
    type TEXT
);
