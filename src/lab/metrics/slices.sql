-- slice.total and slice.count: the time in slices of each name, and their number. A trailing
-- number is folded, so "doFrame 17" counts as "doFrame #". Unfinished slices have no duration.
INCLUDE PERFETTO MODULE _machines;

WITH named AS MATERIALIZED (
  SELECT name, rtrim(name, '0123456789') AS stem, track_id, count(*) AS slices,
         sum(nullif(dur, -1)) AS dur
  FROM slice GROUP BY name, track_id
),
folded AS MATERIALIZED (
  SELECT _named_on!(iif(stem = named.name, stem, stem || '#'), machine_id) AS subject,
         sum(slices) AS slices, sum(dur) AS dur
  FROM named LEFT JOIN track ON track.id = named.track_id
  WHERE named.name NOT NULL GROUP BY subject
)
SELECT 'slice.total' AS name, subject, dur AS value, 'ns' AS unit, 'lower' AS better FROM folded
UNION ALL
SELECT 'slice.count', subject, slices, 'count', 'neither' FROM folded;
