-- memory.allocated: the bytes that heapprofd saw each process allocate, freed again or not. A row
-- with a negative size is a free.
INCLUDE PERFETTO MODULE _machines;

SELECT 'memory.allocated' AS name,
       _named_on!(coalesce(process.name, 'pid ' || process.pid), process.machine_id) AS subject,
       sum(max(size, 0)) AS value,
       'bytes' AS unit
FROM heap_profile_allocation JOIN process USING (upid)
GROUP BY subject;
