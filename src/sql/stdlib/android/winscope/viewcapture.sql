-- The hierarchies of views in the windows of apps.

-- The captures, each of one window.
CREATE PERFETTO VIEW android_viewcapture(
  -- The capture.
  id LONG,
  -- When it was made.
  ts TIMESTAMP,
  -- All its fields.
  arg_set_id ARGSETID,
  -- The app.
  package_name STRING,
  -- The window.
  window_name STRING
) AS
SELECT id, ts, arg_set_id, extract_arg(arg_set_id, 'package_name') AS package_name,
  extract_arg(arg_set_id, 'window_name') AS window_name
FROM _winscope_dump
WHERE source = 4;

-- The views in each capture.
CREATE PERFETTO VIEW android_viewcapture_view(
  -- The row.
  id LONG,
  -- The id in android_viewcapture.
  snapshot_id LONG,
  -- All its fields.
  arg_set_id ARGSETID,
  -- Its number within the capture.
  node_id LONG,
  -- What tells the same view in other captures.
  hashcode LONG,
  -- Whether it has a size, and neither it nor a view around it is hidden.
  is_visible LONG,
  -- The node_id of the view around it, or 4294967295.
  parent_id LONG,
  -- Its id in the app's resources.
  view_id STRING,
  -- Its class.
  class_name STRING
) AS
SELECT id, snapshot_id, arg_set_id,
  ifnull(extract_arg(arg_set_id, 'id'), 0) & 4294967295 AS node_id,
  ifnull(extract_arg(arg_set_id, 'hashcode'), 0) & 4294967295 AS hashcode,
  is_visible,
  ifnull(extract_arg(arg_set_id, 'parent_id'), 0) & 4294967295 AS parent_id,
  extract_arg(arg_set_id, 'view_id') AS view_id,
  extract_arg(arg_set_id, 'class_name') AS class_name
FROM _captured_view;
