-- Dumps of the state of text input, from each side that takes part in it.

-- The apps that take text.
CREATE PERFETTO VIEW android_inputmethod_clients(
  -- The dump.
  id LONG,
  -- When it was made.
  ts TIMESTAMP,
  -- All its fields.
  arg_set_id ARGSETID
) AS
SELECT id, ts, arg_set_id FROM _winscope_dump WHERE source = 1;

-- The keyboard.
CREATE PERFETTO VIEW android_inputmethod_service(
  -- The dump.
  id LONG,
  -- When it was made.
  ts TIMESTAMP,
  -- All its fields.
  arg_set_id ARGSETID
) AS
SELECT id, ts, arg_set_id FROM _winscope_dump WHERE source = 2;

-- The system's service between apps and keyboards.
CREATE PERFETTO VIEW android_inputmethod_manager_service(
  -- The dump.
  id LONG,
  -- When it was made.
  ts TIMESTAMP,
  -- All its fields.
  arg_set_id ARGSETID
) AS
SELECT id, ts, arg_set_id FROM _winscope_dump WHERE source = 3;
