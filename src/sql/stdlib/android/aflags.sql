-- The platform's feature flags.

-- Each flag, each time that the device listed them.
CREATE PERFETTO VIEW android_aflags(
  -- When it was listed.
  ts TIMESTAMP,
  -- The package that declares it.
  package STRING,
  -- Its name in that package.
  name STRING,
  -- The group of flags that it is managed with.
  flag_namespace STRING,
  -- The partition or module that it ships in.
  container STRING,
  -- What it is now.
  value STRING,
  -- What it becomes at the next boot, if that differs.
  staged_value STRING,
  -- 'read-only' or 'read-write'.
  permission STRING,
  -- Who set it: 'default', 'server' or 'local'.
  value_picked_from STRING,
  -- What keeps it: 'aconfigd', 'device_config' or 'none'.
  storage_backend STRING,
  -- 'boolean' or 'integer'.
  type STRING
) AS
SELECT ts, package, name, flag_namespace, container, value, staged_value, permission,
  value_picked_from, storage_backend, type
FROM _feature_flag;
