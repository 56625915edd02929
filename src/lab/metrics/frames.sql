-- frames.*: how many frames each process drew, how many were janky, how long they took, and how
-- far they ran past their deadlines. Unfinished frames are counted, but have no duration.
INCLUDE PERFETTO MODULE _machines;
INCLUDE PERFETTO MODULE android.frames.jank_type;
INCLUDE PERFETTO MODULE android.frames.timeline;

WITH named AS MATERIALIZED (
  SELECT upid, _named_on!(coalesce(name, 'pid ' || pid), machine_id) AS subject FROM process
),
-- Before Android 12 there is no frame timeline, and so neither jank types nor deadlines.
frame AS (
  SELECT upid, dur, jank_type, true AS is_judged FROM actual_frame_timeline_slice
  UNION ALL
  SELECT upid, dur, NULL, false FROM android_frames
  WHERE NOT EXISTS (SELECT 1 FROM actual_frame_timeline_slice)
  GROUP BY do_frame_id
),
summary AS MATERIALIZED (
  SELECT subject,
         count(*) AS frames,
         sum(jank_type IS NOT NULL AND jank_type != 'None') FILTER (WHERE is_judged) AS janky,
         sum(android_is_app_jank_type(ifnull(jank_type, ''))) FILTER (WHERE is_judged) AS app_janky,
         sum(android_is_missed_frame_type(ifnull(jank_type, ''))) FILTER (WHERE is_judged) AS missed,
         percentile(dur, 50) FILTER (WHERE dur >= 0) AS p50,
         percentile(dur, 95) FILTER (WHERE dur >= 0) AS p95,
         percentile(dur, 99) FILTER (WHERE dur >= 0) AS p99
  FROM frame JOIN named USING (upid) GROUP BY subject
),
-- android_frames_overrun would mix up the processes that drew for the same vsync.
lateness AS (
  SELECT f.upid, f.ts + f.dur - expected.ts - expected.dur AS overrun
  FROM android_frames f CROSS JOIN slice expected ON expected.id = f.expected_frame_timeline_id
  WHERE f.actual_frame_timeline_id NOT NULL AND f.dur >= 0 AND expected.dur >= 0
),
overrun AS MATERIALIZED (
  SELECT subject,
         percentile(overrun, 50) AS p50, percentile(overrun, 90) AS p90,
         percentile(overrun, 95) AS p95, percentile(overrun, 99) AS p99
  FROM lateness JOIN named USING (upid) GROUP BY subject
)
SELECT 'frames.count' AS name, subject, frames AS value, 'count' AS unit, 'neither' AS better
FROM summary
UNION ALL SELECT 'frames.janky', subject, janky, 'count', 'lower' FROM summary
UNION ALL SELECT 'frames.missed', subject, missed, 'count', 'lower' FROM summary
UNION ALL SELECT 'frames.app_janky', subject, app_janky, 'count', 'lower' FROM summary
UNION ALL SELECT 'frames.duration_p50', subject, p50, 'ns', 'lower' FROM summary
UNION ALL SELECT 'frames.duration_p95', subject, p95, 'ns', 'lower' FROM summary
UNION ALL SELECT 'frames.duration_p99', subject, p99, 'ns', 'lower' FROM summary
UNION ALL SELECT 'frames.overrun_p50', subject, p50, 'ns', 'lower' FROM overrun
UNION ALL SELECT 'frames.overrun_p90', subject, p90, 'ns', 'lower' FROM overrun
UNION ALL SELECT 'frames.overrun_p95', subject, p95, 'ns', 'lower' FROM overrun
UNION ALL SELECT 'frames.overrun_p99', subject, p99, 'ns', 'lower' FROM overrun;
