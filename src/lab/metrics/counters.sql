-- counter.mean and counter.max, over all the tracks of each name. A sample holds until the next
-- one on its track, and the last until the trace ends.
INCLUDE PERFETTO MODULE _machines;

WITH held AS (
  SELECT track_id, value,
         lead(ts, 1, (SELECT end_ts FROM trace_bounds))
           OVER (PARTITION BY track_id ORDER BY ts, id) - ts AS dur
  FROM counter
),
per_track AS (
  SELECT track_id, total(value * dur) AS area, total(dur) AS dur, avg(value) AS plain_mean,
         max(value) AS peak
  FROM held GROUP BY track_id
),
per_name AS MATERIALIZED (
  SELECT _named_on!(name, machine_id) AS subject, max(unit) AS unit, max(peak) AS peak,
         coalesce(sum(area) / sum(dur), avg(plain_mean)) AS mean
  FROM per_track JOIN counter_track ON counter_track.id = per_track.track_id
  WHERE name NOT NULL GROUP BY subject
)
SELECT 'counter.mean' AS name, subject, mean AS value, unit, 'neither' AS better FROM per_name
UNION ALL
SELECT 'counter.max', subject, peak, unit, 'neither' FROM per_name;
