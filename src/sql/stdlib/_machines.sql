-- What tells a guest's process, slice, counter or rail from the host's of the same name.
CREATE PERFETTO MACRO _named_on(name Expr, machine_id Expr)
RETURNS Expr AS ($name || iif($machine_id, ' on machine ' || $machine_id, ''));
