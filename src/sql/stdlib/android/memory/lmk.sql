-- The processes that the low-memory killer (lmkd) ended, and why.

INCLUDE PERFETTO MODULE android.oom_adjuster;

-- lmkd has reported kills in three ways: by a counter that holds the pid, then by a slice
-- "lmk,PID,REASON,SCORE,…", and now by an instant of that name on a track of its own.
CREATE PERFETTO TABLE _lmk_report AS
SELECT 1 AS generation, k.machine_id, c.ts, cast_int!(c.value) AS pid, NULL AS reason,
  (
    SELECT o.score FROM android_oom_adj_intervals o
    WHERE o.ts <= c.ts AND c.ts < o.ts + o.dur AND o.upid = (
      SELECT max(id) FROM process
      WHERE pid = c.value AND machine_id = k.machine_id AND ifnull(start_ts, c.ts) <= c.ts
    )
    ORDER BY o.ts DESC LIMIT 1
  ) AS score
FROM counter_track k CROSS JOIN counter c ON c.track_id = k.id
WHERE k.name = 'kill_one_process' AND c.value > 0
UNION ALL
SELECT iif(dur > 0, 2, 3), (SELECT machine_id FROM track WHERE track.id = track_id), ts,
  cast_int!(str_split(name, ',', 1)), cast_int!(str_split(name, ',', 2)),
  cast_int!(str_split(name, ',', 3))
FROM slice
WHERE name GLOB 'lmk,*' AND (
  dur > 0 OR dur = 0 AND track_id IN (SELECT id FROM process_track WHERE name = 'lowmemorykiller')
);

-- Each kill, by the newest kind of report that the trace has.
CREATE PERFETTO TABLE android_lmk_events(
  -- When lmkd asked for it.
  ts TIMESTAMP,
  -- The victim, if the trace knows it.
  upid JOINID(process.upid),
  -- The system's id for the victim.
  pid LONG,
  -- Its name.
  process_name STRING,
  -- Its oom_score_adj then.
  oom_score_adj LONG,
  -- lmkd's reason, such as 'LOW_MEM', or 'UNKNOWN'.
  kill_reason STRING,
  -- lmkd's number for the reason.
  kill_reason_raw LONG
) AS
WITH known(reason, name) AS (VALUES
  (0, 'PRESSURE_AFTER_KILL'), (1, 'NOT_RESPONDING'), (2, 'LOW_SWAP_AND_THRASHING'),
  (3, 'LOW_MEM_AND_SWAP'), (4, 'LOW_MEM_AND_THRASHING'), (5, 'DIRECT_RECL_AND_THRASHING'),
  (6, 'LOW_MEM_AND_SWAP_UTIL'), (7, 'LOW_FILECACHE_AFTER_THRASHING'), (8, 'LOW_MEM'),
  (9, 'DIRECT_RECL_STUCK')
)
SELECT r.ts, p.upid, r.pid, p.name AS process_name, r.score AS oom_score_adj,
  ifnull(known.name, iif(r.reason / 1000 = 1, 'VENDOR_REASON', 'UNKNOWN')) AS kill_reason,
  r.reason AS kill_reason_raw
FROM _lmk_report r
LEFT JOIN known ON known.reason = r.reason
LEFT JOIN process p
  ON p.pid = r.pid AND +p.machine_id = r.machine_id
  AND r.ts BETWEEN ifnull(p.start_ts, r.ts) AND ifnull(p.end_ts, r.ts)
WHERE r.generation = (SELECT max(generation) FROM _lmk_report WHERE machine_id = r.machine_id);
