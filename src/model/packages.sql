CREATE TABLE package_list (
    id INTEGER PRIMARY KEY,
    package_name TEXT,
    uid INTEGER,
    debuggable INTEGER,
    profileable_from_shell INTEGER,
    version_code INTEGER
);
