-- The times that Android found an app not responding (ANRs), and why.

-- A kind of ANR is known by the name of its timer, or else by the first pattern that its subject
-- line matches. `component` is an expression that finds the culprit in that line.
CREATE PERFETTO TABLE _anr_kind AS
SELECT column1 AS anr_type, column2 AS timer, column3 AS timeout_ms, column4 AS subject,
  column5 AS component
FROM (VALUES
  ('BIND_APPLICATION', NULL, 15000, 'Process ProcessRecord{*} failed to complete startup', NULL),
  ('BROADCAST_OF_INTENT', 'BROADCAST_TIMEOUT', 10000, 'Broadcast of*', ' cmp=([^ ]+)'),
  ('CONTENT_PROVIDER_NOT_RESPONDING', NULL, NULL, 'ContentProvider not responding*', NULL),
  ('EXECUTING_SERVICE', 'SERVICE_TIMEOUT', 20000,
    'executing service*', 'executing service ([^,]+)'),
  ('FOREGROUND_SERVICE_TIMEOUT', 'SERVICE_FOREGROUND_TIMEOUT', 30000,
    'A foreground service of type*', 'ComponentInfo\{([^}]+)'),
  ('FOREGROUND_SHORT_SERVICE_TIMEOUT', 'SHORT_FGS_TIMEOUT', 180000,
    'A foreground service of FOREGROUND_SERVICE_TYPE_SHORT_SERVICE did not stop within a timeout*',
    'ComponentInfo\{([^}]+)'),
  ('GPU_HANG', NULL, NULL,
    'App requested: Buffer processing hung up due to stuck fence. Indicates GPU hang', NULL),
  ('APP_TRIGGERED', NULL, NULL, 'App requested: *', '(?s)App requested: (.+)'),
  ('INPUT_DISPATCHING_TIMEOUT_NO_FOCUSED_WINDOW', NULL, 5000,
    'Input dispatching timed out*does not have a focused window*', NULL),
  ('INPUT_DISPATCHING_TIMEOUT_NO_FOCUSED_WINDOW', NULL, 5000,
    'Input dispatching timed out*no window has focus but there is a focused application*', NULL),
  ('INPUT_DISPATCHING_TIMEOUT', NULL, 5000, 'Input dispatching timed out*', '\([^ ]* ([^ ]+)'),
  ('JOB_SERVICE_BIND', NULL, 8000, 'Timed out while trying to bind*', NULL),
  ('JOB_SERVICE_NOTIFICATION_NOT_PROVIDED', NULL, 8000,
    'required notification not provided*', NULL),
  ('JOB_SERVICE_START', NULL, 8000, 'No response to onStartJob*', NULL),
  ('JOB_SERVICE_STOP', NULL, 8000, 'No response to onStopJob*', NULL),
  ('START_FOREGROUND_SERVICE', NULL, 30000,
    'Context.startForegroundService() did not then call Service.startForeground()*',
    ' u[^ ]* ([^ ]+)')
);

-- system_server reports an ANR in the names of two counters: "ErrorId:PROCESS PID#ID", in which
-- older versions leave out the PID, and "Subject(for ErrorId ID):SUBJECT".
CREATE PERFETTO VIEW _anr_track AS
SELECT k.id, k.name, p.machine_id
FROM process p CROSS JOIN process_counter_track k ON k.upid = p.id
WHERE p.name = 'system_server';

CREATE PERFETTO TABLE _anr_report AS
SELECT c.ts, k.machine_id, error_id, str_split(culprit, ' ', 0) AS process_name,
  cast_int!(str_split(culprit, ' ', 1)) AS pid
FROM (
  SELECT id, machine_id, substr(str_split(name, '#', 0), length('ErrorId:') + 1) AS culprit,
    str_split(name, '#', 1) AS error_id
  FROM _anr_track WHERE name GLOB 'ErrorId:*'
) k
CROSS JOIN counter c ON c.track_id = k.id;

CREATE PERFETTO TABLE _anr_subject AS
SELECT regexp_extract(name, 'ErrorId ([^)]+)') AS error_id,
  substr(name, instr(name, ')') + 2) AS subject
FROM _anr_track WHERE name GLOB 'Subject(for ErrorId *)*';

-- "expired(ID,PID,UID,TIMER,MILLISECONDS)". JobScheduler has one timer for several kinds.
CREATE PERFETTO TABLE _anr_timer AS
SELECT id, ts, cast_int!(str_split(name, ',', 1)) AS pid,
  nullif(str_split(name, ',', 3), 'JobScheduler') AS timer,
  cast_int!(str_split(name, ',', 4)) AS dur_ms,
  (SELECT machine_id FROM track WHERE track.id = track_id) AS machine_id
FROM slice WHERE name GLOB 'expired(*,*,*,*,*)';

CREATE PERFETTO TABLE _anr AS
SELECT r.*, s.subject, r.ts - t.ts AS timer_delay, t.dur_ms,
  unhex(regexp_extract(s.subject, '^Broadcast of Intent.*? flg=(0x[[:xdigit:]]{1,8})')) AS flags,
  coalesce(
    (SELECT k.anr_type FROM _anr_kind k WHERE k.timer = t.timer),
    t.timer,
    (SELECT k.anr_type FROM _anr_kind k WHERE s.subject GLOB k.subject ORDER BY k._auto_id),
    CASE
      WHEN s.subject IS NULL THEN NULL
      WHEN r.process_name = 'system_server' THEN 'SYSTEM_SERVER_WATCHDOG_TIMEOUT'
      ELSE 'UNKNOWN_ANR_TYPE'
    END
  ) AS anr_type
FROM _anr_report r
LEFT JOIN _anr_subject s ON s.error_id = r.error_id
LEFT JOIN _anr_timer t ON t.id = (
  SELECT id FROM _anr_timer WHERE pid = r.pid AND +machine_id = r.machine_id AND ts <= r.ts
  ORDER BY ts DESC LIMIT 1
);

-- Each ANR.
CREATE PERFETTO TABLE android_anrs(
  -- The name of the process that did not respond.
  process_name STRING,
  -- The system's id for it. Older versions of Android do not give it.
  pid LONG,
  -- The process.
  upid JOINID(process.id),
  -- Android's UUID for the ANR.
  error_id STRING,
  -- When it was reported.
  ts TIMESTAMP,
  -- Android's one-line description.
  subject STRING,
  -- For a broadcast, its action.
  intent STRING,
  -- The receiver, service or window at fault, if the subject names one.
  component STRING,
  -- Nanoseconds from the end of the process's last ANR timer to the report.
  timer_delay LONG,
  -- The kind, such as 'EXECUTING_SERVICE'.
  anr_type STRING,
  -- How long Android waited, by the timer or else by the subject.
  anr_dur_ms LONG,
  -- How long stock Android waits for this kind. A device may differ.
  default_anr_dur_ms LONG
) AS
SELECT a.process_name, a.pid, p.upid, a.error_id, a.ts, a.anr_type, a.subject,
  CASE
    WHEN a.anr_type != 'BROADCAST_OF_INTENT' THEN NULL
    WHEN a.subject GLOB 'Broadcast of Intent *act=*' THEN regexp_extract(a.subject, 'act=([^ ]+)')
    ELSE regexp_extract(a.subject, '^Broadcast of (.+?)/u')
  END AS intent,
  iif(k.component IS NULL, NULL, regexp_extract(a.subject, k.component)) AS component,
  a.timer_delay,
  ifnull(a.dur_ms, 1000 * regexp_extract(a.subject, 'Blocked in.*? for (\d+)s')) AS anr_dur_ms,
  -- A broadcast without FLAG_RECEIVER_FOREGROUND is given a minute.
  iif(a.anr_type = 'BROADCAST_OF_INTENT' AND NOT a.flags & 0x10000000, 60000, k.timeout_ms)
    AS default_anr_dur_ms
FROM _anr a
LEFT JOIN (SELECT DISTINCT anr_type, timeout_ms, component FROM _anr_kind) k
  ON k.anr_type = a.anr_type
LEFT JOIN process p ON p.pid = a.pid AND +p.machine_id = a.machine_id;
