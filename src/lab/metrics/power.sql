-- power.energy: what each power rail used. A rail counts energy since boot.
INCLUDE PERFETTO MODULE _machines;
INCLUDE PERFETTO MODULE android.power_rails;

WITH rail AS MATERIALIZED (
  SELECT track_id AS id, _named_on!(power_rail_name, machine_id) AS name
  FROM android_power_rails_metadata
),
reading AS (
  SELECT DISTINCT track_id, last_value(value) OVER samples - first_value(value) OVER samples AS used
  FROM counter
  WHERE EXISTS (SELECT 1 FROM rail) AND track_id IN (SELECT id FROM rail)
  WINDOW samples AS (PARTITION BY track_id ORDER BY ts, id
                     ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
)
SELECT 'power.energy' AS name, rail.name AS subject, sum(used) AS value, 'uJ' AS unit
FROM reading JOIN rail ON rail.id = reading.track_id
GROUP BY subject;
