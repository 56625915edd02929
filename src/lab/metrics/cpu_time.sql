-- process.cpu_time: how long the threads of each process ran. Processes of one name add up.
INCLUDE PERFETTO MODULE _machines;

WITH thread_time AS MATERIALIZED (
  SELECT utid, sum(dur) AS dur FROM sched WHERE dur >= 0 GROUP BY utid
)
SELECT 'process.cpu_time' AS name,
       _named_on!(coalesce(process.name, 'pid ' || process.pid), process.machine_id) AS subject,
       sum(thread_time.dur) AS value,
       'ns' AS unit
FROM thread_time
JOIN thread ON thread.id = thread_time.utid
JOIN process ON process.id = thread.upid
WHERE NOT thread.is_idle
GROUP BY subject;
