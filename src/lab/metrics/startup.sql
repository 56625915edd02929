-- startup.duration: one row for each launch of an Android app. What marks a launch depends on the
-- SDK version; a trace that does not state it is judged by the marks it has.
WITH mark AS MATERIALIZED (
  SELECT id, ts, dur, name, track_id FROM slice WHERE instr(name, 'launch')
),
sdk(version) AS (
  SELECT coalesce(
    (SELECT int_value FROM metadata WHERE name = 'android_sdk_version'),
    (SELECT 33 FROM mark WHERE name GLOB 'launchingActivity#*:*'),
    (SELECT 29 FROM mark WHERE name GLOB 'MetricsLogger:*'),
    28)
),
-- From SDK 33: the slice "launchingActivity#N" and the instant
-- "launchingActivity#N:completed-TYPE:PACKAGE". "same-process" is a new activity, not a launch.
completion AS (
  SELECT DISTINCT substr(name, 1, instr(name, ':') - 1) AS activity,
                  substr(name, instr(name, ':') + 1) AS outcome
  FROM mark
  WHERE dur = 0 AND name GLOB 'launchingActivity#*:completed*:*'
    AND name NOT GLOB '*:completed-same-process:*'
),
by_activity AS (
  SELECT substr(outcome, instr(outcome, ':') + 1) AS package, dur
  FROM mark JOIN completion ON activity = mark.name
  WHERE dur > 0
),
-- Before SDK 29: the system server's slice "launching: PACKAGE".
launching AS MATERIALIZED (
  SELECT mark.id, ts, dur, substr(mark.name, length('launching: ') + 1) AS package
  FROM mark
  JOIN process_track ON process_track.id = mark.track_id
  JOIN process ON process.id = process_track.upid
  WHERE mark.name GLOB 'launching: *' AND coalesce(process.name, 'system_server') = 'system_server'
),
-- SDK 29 to 32: from an intent to the end of the only such slice before the next intent.
timeline AS (
  SELECT ts, dur, package, name,
         max(iif(name GLOB '*IntentStarted', ts, NULL)) OVER (ORDER BY ts) AS intent_ts
  FROM mark LEFT JOIN launching USING (id, ts, dur)
),
intent AS (
  SELECT intent_ts,
         lead(intent_ts) OVER (ORDER BY intent_ts) AS next_intent_ts,
         count(package) AS launches,
         max(package) AS package,
         max(iif(package NOT NULL AND dur >= 0, ts + dur, NULL)) AS end_ts,
         max(name GLOB '*ActivityLaunchFinished') AS finished
  FROM timeline WHERE intent_ts NOT NULL GROUP BY intent_ts
),
by_intent AS (
  SELECT package, end_ts - intent_ts AS dur FROM intent
  WHERE launches = 1 AND finished AND end_ts <= coalesce(next_intent_ts, end_ts)
),
startup AS (
  SELECT package, dur FROM sdk, by_activity WHERE version >= 33
  UNION ALL
  SELECT package, dur FROM sdk, by_intent WHERE version BETWEEN 29 AND 32
  UNION ALL
  SELECT package, dur FROM sdk, launching WHERE version < 29 AND dur >= 0
)
SELECT 'startup.duration' AS name, package AS subject, dur AS value, 'ns' AS unit FROM startup;
