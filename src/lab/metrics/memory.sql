-- memory.rss_peak: the most anonymous, file-backed and shared memory that a process held at once.
WITH part AS MATERIALIZED (
  SELECT id, upid, name FROM process_counter_track
  WHERE name IN ('mem.rss.anon', 'mem.rss.file', 'mem.rss.shmem')
),
-- The running sum of the steps is the sum of the parts, each carried forward.
step AS (
  SELECT upid, ts,
         value - lag(value, 1, 0) OVER samples AS growth,
         part.name != 'mem.rss.shmem' AND row_number() OVER samples = 1 AS is_first_needed
  FROM counter JOIN part ON part.id = counter.track_id
  WINDOW samples AS (PARTITION BY upid, part.name ORDER BY ts, counter.id)
),
-- A RANGE frame takes in every update at the timestamp.
moment AS (
  SELECT upid, sum(growth) OVER so_far AS rss, sum(is_first_needed) OVER so_far AS parts_known
  FROM step
  WINDOW so_far AS (PARTITION BY upid ORDER BY ts RANGE UNBOUNDED PRECEDING)
),
peak AS (
  SELECT upid, max(rss) AS rss FROM moment WHERE parts_known = 2 GROUP BY upid
)
SELECT 'memory.rss_peak' AS name,
       coalesce(process.name, 'pid ' || process.pid) AS subject,
       max(rss) AS value,
       'bytes' AS unit
FROM peak JOIN process ON process.id = peak.upid
GROUP BY subject;
