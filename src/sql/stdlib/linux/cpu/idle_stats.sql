-- How often and how long each CPU was in each idle state.

INCLUDE PERFETTO MODULE linux.cpu.idle;

-- One row for each CPU and each idle state that it entered.
CREATE PERFETTO TABLE cpu_idle_stats(
  -- The number of the CPU. For a guest's it is the ucpu, as in sched.
  cpu LONG,
  -- The state, from 1 for the lightest.
  state LONG,
  -- How often the CPU entered it.
  count LONG,
  -- The time in it.
  dur DURATION,
  -- The mean length of a stay.
  avg_dur DURATION,
  -- The time in it, as a percentage of the time since the CPU's first idle event.
  idle_percent DOUBLE
) AS
WITH stays AS (
  SELECT
    k.machine_id, c.cpu, idle, count(*) AS n, sum(dur) AS spent,
    sum(sum(dur)) OVER (PARTITION BY k.machine_id, c.cpu) AS observed
  FROM cpu_idle_counters AS c
  CROSS JOIN track AS k ON k.id = c.track_id
  GROUP BY k.machine_id, c.cpu, idle
)
SELECT
  ifnull(cpu.ucpu, s.cpu) AS cpu, idle + 1 AS state, n AS count, spent AS dur, spent / n AS avg_dur,
  100.0 * spent / observed AS idle_percent
FROM stays AS s
LEFT JOIN cpu ON cpu.cpu = s.cpu AND cpu.machine_id IS s.machine_id
WHERE idle >= 0;
