-- memory.rss_peak: the most anonymous, file-backed and shared memory that a process held at once.
INCLUDE PERFETTO MODULE _machines;
INCLUDE PERFETTO MODULE linux.memory.process;

SELECT 'memory.rss_peak' AS name,
       _named_on!(coalesce(process.name, 'pid ' || process.pid), process.machine_id) AS subject,
       max(rss) AS value,
       'bytes' AS unit
FROM (SELECT upid, max(rss) AS rss FROM memory_rss_and_swap_per_process GROUP BY upid)
JOIN process USING (upid)
GROUP BY subject;
