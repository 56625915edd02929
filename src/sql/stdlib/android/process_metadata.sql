-- Which package and which Android user each process belongs to.

INCLUDE PERFETTO MODULE android.user_list;

-- Whether a process is the idle task, one of its children, or a child of kthreadd.
CREATE PERFETTO FUNCTION android_is_kernel_task(
  -- The process.
  upid LONG
)
-- 1 for a part of the kernel, else 0.
RETURNS BOOL AS
SELECT count() FROM process p LEFT JOIN process parent ON parent.id = p.parent_upid
WHERE p.id = $upid AND (0 IN (p.pid, parent.pid) OR parent.name = 'kthreadd');

CREATE PERFETTO TABLE _android_package AS
SELECT min(k.id) AS id, package_name, uid, version_code, debuggable,
  ifnull(g.machine_id, 0) AS machine_id, count() OVER (PARTITION BY uid, g.machine_id) AS sharers
FROM package_list k LEFT JOIN _guest_package g ON g.package_id = k.id
GROUP BY g.machine_id, uid, package_name;

-- Where several packages could have started a process, the longest name that fits wins.
CREATE PERFETTO FUNCTION _android_package_of(machine LONG, app_id LONG, process_name STRING)
RETURNS LONG AS
SELECT id FROM (
  SELECT id, package_name FROM _android_package
  WHERE uid = $app_id AND +machine_id = $machine
    AND (sharers = 1 OR $process_name GLOB package_name || '*')
  UNION ALL
  -- An isolated process has a uid of its own, so there is only its name to go by.
  SELECT id, package_name FROM _android_package
  WHERE $app_id / 10000 = 9 AND +machine_id = $machine AND $process_name GLOB package_name || '*'
)
ORDER BY length(package_name) DESC, id LIMIT 1;

-- Each process with its package.
CREATE PERFETTO TABLE android_process_metadata(
  -- The process.
  upid JOINID(process.id),
  -- The system's id for it.
  pid LONG,
  -- Its name, or its command line where the kernel cut the name short.
  process_name STRING,
  -- Its app id: the Linux uid without the Android user.
  uid LONG,
  -- 1 if several packages have that id, else NULL.
  shared_uid BOOL,
  -- The Android user that it runs for.
  user_id LONG,
  -- That user's kind, such as GUEST.
  user_type STRING,
  -- The package that it runs.
  package_name STRING,
  -- The package's version.
  version_code LONG,
  -- Whether the package allows a debugger.
  debuggable LONG,
  -- See android_is_kernel_task.
  is_kernel_task BOOL
) AS
WITH app AS (
  SELECT *,
    -- An app's sandboxes have its id plus 10,000 or 20,000.
    iif(android_appid / 10000 IN (2, 3), android_appid % 10000 + 10000, android_appid) AS owner,
    length(name) = 15 AS may_be_cut
  FROM process
)
SELECT app.upid, app.pid,
  iif(
    may_be_cut
      AND (cmdline GLOB '*' || name OR cmdline IN ('<pre-initialized>', 'zygote', 'zygote64')),
    cmdline, name
  ) AS process_name,
  android_appid AS uid, app.android_user_id AS user_id,
  (SELECT type FROM android_user_list u WHERE u.android_user_id = app.android_user_id) AS user_type,
  (SELECT 1 FROM _android_package WHERE uid = owner AND +machine_id = app.machine_id AND sharers > 1)
    AS shared_uid,
  k.package_name, k.version_code, k.debuggable, android_is_kernel_task(app.upid) AS is_kernel_task
FROM app
LEFT JOIN _android_package k ON k.id = _android_package_of(app.machine_id, owner, name)
ORDER BY app.upid;
