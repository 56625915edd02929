CREATE TABLE package_list (
    id INTEGER PRIMARY KEY,
    package_name TEXT,
    uid INTEGER,
    debuggable INTEGER,
    profileable_from_shell INTEGER,
    version_code INTEGER
);

-- The rows of package_list that are not of machine 0.
CREATE TABLE _guest_package (
    package_id INTEGER,
    machine_id INTEGER
);
