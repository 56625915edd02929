-- App startups: when each was, whether it was cold, warm or hot, and what the app did meanwhile.

INCLUDE PERFETTO MODULE android.process_metadata;
INCLUDE PERFETTO MODULE android.startup._launches;

CREATE PERFETTO TABLE _startup_step AS
SELECT s.ts, s.name, s.utid, s.upid, s.pid, p.process_name, p.package_name
FROM thread_slice s JOIN android_process_metadata p ON p.upid = s.upid
WHERE s.name IN ('activityResume', 'activityStart', 'bindApplication') AND s.is_main_thread;

-- The processes that resumed an activity for each startup: one, unless the app died and came back.
CREATE PERFETTO TABLE android_startup_processes(
  -- The startup.
  startup_id JOINID(android_startups.startup_id),
  -- The process.
  upid JOINID(process.id),
  -- The system's id for it.
  pid LONG,
  -- 'cold', 'warm' or 'hot': as Android reported it, or else by the steps that this process took.
  startup_type STRING
) AS
SELECT l.startup_id, step.upid, step.pid,
  CASE
    WHEN l.startup_type IS NOT NULL THEN l.startup_type
    WHEN NOT max(step.name = 'activityStart') THEN 'hot'
    WHEN NOT max(step.name = 'bindApplication') THEN 'warm'
    ELSE 'cold'
  END AS startup_type
FROM _launch l CROSS JOIN _startup_step step ON step.ts >= l.ts AND step.ts < l.ts_end
WHERE iif(
  EXISTS (SELECT 1 FROM package_list),
  step.package_name = l.package,
  step.process_name GLOB l.package || '*'
)
GROUP BY l._auto_id, step.utid
HAVING max(step.name = 'activityResume');

-- Should an id stand for several launches, it is the first.
CREATE PERFETTO TABLE _startup AS
SELECT startup_id, min(ts) AS ts, ts_end, package,
  ifnull(startup_type, (
    SELECT max(p.startup_type) FROM android_startup_processes p WHERE p.startup_id = l.startup_id
  )) AS startup_type
FROM _launch l GROUP BY startup_id;

-- Each launch of an activity.
CREATE PERFETTO VIEW android_startups(
  -- Android's number for the launch from SDK 33. Before that they are counted from 0.
  startup_id ID,
  -- When it began.
  ts TIMESTAMP,
  -- When it ended.
  ts_end TIMESTAMP,
  -- How long it took.
  dur DURATION,
  -- The app.
  package STRING,
  -- 'cold', 'warm' or 'hot', if the trace shows which.
  startup_type STRING
) AS
SELECT startup_id, ts, ts_end, ts_end - ts AS dur, package, startup_type FROM _startup;

-- Every thread of the processes in android_startup_processes.
CREATE PERFETTO VIEW android_startup_threads(
  -- The startup.
  startup_id JOINID(android_startups.startup_id),
  -- When the startup began.
  ts TIMESTAMP,
  -- How long the startup took.
  dur DURATION,
  -- The process.
  upid JOINID(process.id),
  -- The system's id for the process.
  pid LONG,
  -- The thread.
  utid JOINID(thread.id),
  -- The system's id for the thread.
  tid LONG,
  -- The thread's name.
  thread_name STRING,
  -- Whether it is the main thread.
  is_main_thread BOOL
) AS
SELECT s.startup_id, s.ts, s.dur, p.upid, p.pid, t.utid, t.tid, t.name AS thread_name,
  t.is_main_thread
FROM android_startups s
CROSS JOIN android_startup_processes p ON p.startup_id = s.startup_id
CROSS JOIN thread t ON t.upid = p.upid;

-- The slices that those threads began during the startup.
CREATE PERFETTO VIEW android_thread_slices_for_all_startups(
  -- When the startup began.
  startup_ts TIMESTAMP,
  -- When the startup ended.
  startup_ts_end TIMESTAMP,
  -- The startup.
  startup_id JOINID(android_startups.startup_id),
  -- The thread.
  utid JOINID(thread.id),
  -- The system's id for the thread.
  tid LONG,
  -- The thread's name.
  thread_name STRING,
  -- Whether it is the main thread.
  is_main_thread BOOL,
  -- The slice's arguments.
  arg_set_id ARGSETID,
  -- The slice.
  slice_id JOINID(slice.id),
  -- Its name.
  slice_name STRING,
  -- When it began.
  slice_ts TIMESTAMP,
  -- How long it took, which may reach past the startup.
  slice_dur DURATION
) AS
SELECT t.ts AS startup_ts, t.ts + t.dur AS startup_ts_end, t.startup_id,
  t.utid, t.tid, t.thread_name, t.is_main_thread,
  s.arg_set_id, s.id AS slice_id, s.name AS slice_name, s.ts AS slice_ts, s.dur AS slice_dur
FROM android_startup_threads t
CROSS JOIN thread_track k ON k.utid = t.utid
CROSS JOIN slice s ON s.track_id = k.id AND s.ts >= t.ts AND s.ts <= t.ts + t.dur;

-- The slices of one startup whose names match a pattern.
CREATE PERFETTO FUNCTION android_slices_for_startup_and_slice_name(
  -- The startup.
  startup_id JOINID(android_startups.startup_id),
  -- A GLOB pattern.
  slice_name STRING
)
RETURNS TABLE(
  -- The slice.
  slice_id JOINID(slice.id),
  -- Its name.
  slice_name STRING,
  -- When it began.
  slice_ts TIMESTAMP,
  -- How long it took.
  slice_dur DURATION,
  -- Its thread's name.
  thread_name STRING,
  -- The system's id for that thread.
  tid LONG,
  -- Its arguments.
  arg_set_id ARGSETID
) AS
SELECT s.slice_id, s.slice_name, s.slice_ts, s.slice_dur, s.thread_name, s.tid, s.arg_set_id
FROM android_thread_slices_for_all_startups s
WHERE s.slice_name GLOB $slice_name AND s.startup_id = $startup_id;

-- The classes that were loaded during startups.
CREATE PERFETTO VIEW android_class_loading_for_startup(
  -- The slice of the loading.
  slice_id JOINID(slice.id),
  -- The startup.
  startup_id JOINID(android_startups.startup_id),
  -- The class's descriptor, such as "Ljava/util/Map;".
  slice_name STRING,
  -- When the loading began.
  slice_ts TIMESTAMP,
  -- How long it took.
  slice_dur DURATION,
  -- The name of the thread that did it.
  thread_name STRING,
  -- The system's id for that thread.
  tid LONG,
  -- The slice's arguments.
  arg_set_id ARGSETID
) AS
SELECT s.slice_id, s.startup_id, s.slice_name, s.slice_ts, s.slice_dur, s.thread_name, s.tid,
  s.arg_set_id
FROM android_thread_slices_for_all_startups s WHERE s.slice_name GLOB 'L*;';

-- The slow binder calls of one startup.
CREATE PERFETTO FUNCTION android_binder_transaction_slices_for_startup(
  -- The startup.
  startup_id JOINID(android_startups.startup_id),
  -- A call must take more nanoseconds than this.
  threshold DOUBLE
)
RETURNS TABLE(
  -- The slice of the call.
  id LONG,
  -- How long it took.
  slice_dur DURATION,
  -- The name of the calling thread.
  thread_name STRING,
  -- The name of the process that was called.
  process STRING,
  -- The slice's arguments.
  arg_set_id ARGSETID,
  -- Whether the main thread called.
  is_main_thread BOOL
) AS
SELECT s.slice_id AS id, s.slice_dur, s.thread_name, callee.name AS process, s.arg_set_id,
  s.is_main_thread
FROM android_thread_slices_for_all_startups s
CROSS JOIN process callee ON callee.pid = extract_arg(s.arg_set_id, 'destination process')
  AND +callee.machine_id = (SELECT machine_id FROM thread WHERE id = s.utid)
WHERE s.slice_name = 'binder transaction' AND s.slice_dur > $threshold
  AND s.startup_id = $startup_id;

-- The total time of a startup's slices whose names match a pattern.
CREATE PERFETTO FUNCTION android_sum_dur_for_startup_and_slice(
  -- The startup.
  startup_id JOINID(android_startups.startup_id),
  -- A GLOB pattern.
  slice_name STRING
)
-- Nanoseconds, or NULL if none matches.
RETURNS LONG AS
SELECT sum(slice_dur) FROM android_slices_for_startup_and_slice_name($startup_id, $slice_name);

-- Like android_sum_dur_for_startup_and_slice, for the main thread alone.
CREATE PERFETTO FUNCTION android_sum_dur_on_main_thread_for_startup_and_slice(
  -- The startup.
  startup_id JOINID(android_startups.startup_id),
  -- A GLOB pattern.
  slice_name STRING
)
-- Nanoseconds, or NULL if none matches.
RETURNS LONG AS
SELECT sum(s.slice_dur) FROM android_thread_slices_for_all_startups s
WHERE s.is_main_thread AND s.slice_name GLOB $slice_name AND s.startup_id = $startup_id;
