-- The CPU time of each Android uid on each cluster of CPUs, from the kernel's own accounts.

INCLUDE PERFETTO MODULE counters.intervals;

CREATE PERFETTO TABLE _uid_cpu_step AS
SELECT id, ts, dur, track_id, cast_int!(next_value - value) AS millis
FROM counter_leading_intervals!((
  SELECT id, ts, track_id, value
  FROM counter
  WHERE track_id IN (SELECT id FROM track WHERE type = 'android_cpu_per_uid')
));

-- One row for each uid and cluster.
CREATE PERFETTO TABLE android_cpu_per_uid_track(
  -- The track.
  id LONG,
  -- The uid. Isolated and shared ones are merged into the first of their range.
  uid LONG,
  -- The cluster's number.
  cluster LONG,
  -- The CPU time during the trace, in milliseconds.
  total_cpu_millis LONG,
  -- A package of that uid, if it is an app's.
  package_name STRING
) AS
WITH account AS (
  SELECT
    id, machine_id, extract_arg(dimension_arg_set_id, 'uid') AS uid,
    extract_arg(dimension_arg_set_id, 'cluster') AS cluster
  FROM track
  WHERE type = 'android_cpu_per_uid'
)
SELECT
  id, uid, cluster,
  (SELECT ifnull(sum(millis), 0) FROM _uid_cpu_step WHERE track_id = account.id AND millis > 0)
    AS total_cpu_millis,
  (SELECT app.package_name FROM package_list AS app
   LEFT JOIN _guest_package AS guest ON guest.package_id = app.id
   WHERE app.uid = account.uid % 100000 AND app.uid >= 10000
     AND ifnull(guest.machine_id, 0) = account.machine_id) AS package_name
FROM account;

-- One row for each span between two different readings of a track.
CREATE PERFETTO VIEW android_cpu_per_uid_counter(
  -- The row of counter that began it.
  id LONG,
  -- When it began.
  ts LONG,
  -- How long it lasted.
  dur LONG,
  -- The track.
  track_id LONG,
  -- The CPU time within it, in milliseconds.
  diff_ms LONG,
  -- That as a share of one CPU.
  cpu_ratio DOUBLE
) AS
SELECT id, ts, dur, track_id, millis AS diff_ms, 1e6 * millis / dur AS cpu_ratio
FROM _uid_cpu_step
WHERE millis IS NOT NULL;
