-- What the other modules of linux.cpu.utilization share. It has no public objects.

INCLUDE PERFETTO MODULE linux.cpu.frequency;
INCLUDE PERFETTO MODULE time._window;

CREATE PERFETTO VIEW _busy_run AS
SELECT ts, dur, ucpu, utid FROM sched WHERE utid NOT IN (SELECT id FROM thread WHERE is_idle);

CREATE PERFETTO VIEW _finished_run AS
SELECT * FROM _busy_run WHERE dur != -1;

CREATE PERFETTO VIEW _known_frequency AS
SELECT ts, dur, ucpu, cpu, freq FROM cpu_frequency_counters WHERE freq IS NOT NULL;

CREATE VIRTUAL TABLE _run_by_frequency
USING SPAN_LEFT_JOIN(_finished_run PARTITIONED ucpu, _known_frequency PARTITIONED ucpu);

-- Runs, cut wherever the frequency changes. Before a CPU's first one, freq and cpu are NULL.
CREATE PERFETTO TABLE _clocked_run AS
SELECT ts, dur, ucpu, cpu, utid, freq FROM _run_by_frequency;

-- It bounds how far before an interval a search must start.
CREATE PERFETTO TABLE _longest_clocked_run AS
SELECT max(dur) AS dur FROM _clocked_run;

CREATE PERFETTO MACRO _clocked_runs_within(start Expr, length Expr)
RETURNS TableOrSubquery AS (
  SELECT
    max(run.ts, $start) AS ts, _time_within!(run, $start, $length) AS dur, ucpu, cpu, utid, freq
  FROM _clocked_run AS run
  WHERE _meets!(run, $start, $length) AND run.ts >= $start - (SELECT dur FROM _longest_clocked_run)
);

CREATE PERFETTO MACRO _megacycles(millicycles Expr)
RETURNS Expr AS ($millicycles / 1000000000);

-- The next six aggregate rows with a ts, a dur and a freq. Nanoseconds times kHz are millionths of
-- a cycle.
CREATE PERFETTO MACRO _millicycles()
RETURNS Expr AS sum(dur * freq / 1000);

CREATE PERFETTO MACRO _awake_time()
RETURNS Expr AS sum(to_monotonic(ts + dur) - to_monotonic(ts));

CREATE PERFETTO MACRO _awake_percentage(start Expr, length Expr)
RETURNS Expr AS 100.0 * _awake_time!() / (to_monotonic($start + $length) - to_monotonic($start));

CREATE PERFETTO MACRO _cycles()
RETURNS _ProjectionFragment AS
_millicycles!() AS millicycles, _megacycles!(_millicycles!()) AS megacycles, sum(dur) AS runtime;

CREATE PERFETTO MACRO _frequencies()
RETURNS _ProjectionFragment AS
min(freq) AS min_freq,
max(freq) AS max_freq,
_millicycles!() / (sum(dur) FILTER (WHERE freq IS NOT NULL) / 1000) AS avg_freq;

-- Of all machines together.
CREATE PERFETTO VIEW _listed_cpus AS
SELECT sum(count) AS count FROM (SELECT 1 + max(cpu) AS count FROM cpu GROUP BY machine_id);

CREATE PERFETTO MACRO _awake_load(start Expr, length Expr, decimals Expr)
RETURNS _ProjectionFragment AS
_awake_time!() AS awake_dur,
round(_awake_percentage!($start, $length) / (SELECT count FROM _listed_cpus), $decimals)
  AS awake_utilization,
round(_awake_percentage!($start, $length), $decimals) AS awake_unnormalized_utilization;

-- Once, for the functions that are called for each thread or process.
CREATE PERFETTO TABLE _scheduled_cpus AS
SELECT sum(count) AS count
FROM (SELECT 1 + max(ucpu) % 4096 AS count FROM (SELECT DISTINCT ucpu FROM sched) GROUP BY ucpu / 4096);

-- As in Perfetto, a run counts in the period in which it begins, and only until that ends.
CREATE PERFETTO MACRO _utilization_by_period(runs TableOrSubquery, period Expr)
RETURNS TableOrSubquery AS (
  SELECT
    start AS ts,
    busy / (cast_double!($period) * (SELECT count FROM _scheduled_cpus)) AS utilization,
    busy / cast_double!($period) AS unnormalized_utilization
  FROM (
    SELECT ts - ts % $period AS start, sum(min(dur, $period - ts % $period)) AS busy
    FROM $runs
    WHERE $period > 0
    GROUP BY start
  )
);
