-- frames.*: how many frames each process drew, how many were janky, and how long they took.
-- Unfinished frames are counted, but have no duration.
WITH frame AS (
  SELECT coalesce(process.name, 'pid ' || process.pid) AS subject,
         nullif(dur, -1) AS dur,
         jank_type
  FROM actual_frame_timeline_slice AS actual JOIN process ON process.id = actual.upid
),
summary AS MATERIALIZED (
  SELECT subject,
         count(*) AS frames,
         count(*) FILTER (WHERE jank_type != 'None') AS janky,
         percentile(dur, 50) AS p50,
         percentile(dur, 95) AS p95,
         percentile(dur, 99) AS p99
  FROM frame GROUP BY subject
)
SELECT 'frames.count' AS name, subject, frames AS value, 'count' AS unit, 'neither' AS better
FROM summary
UNION ALL SELECT 'frames.janky', subject, janky, 'count', 'lower' FROM summary
UNION ALL SELECT 'frames.duration_p50', subject, p50, 'ns', 'lower' FROM summary
UNION ALL SELECT 'frames.duration_p95', subject, p95, 'ns', 'lower' FROM summary
UNION ALL SELECT 'frames.duration_p99', subject, p99, 'ns', 'lower' FROM summary;
