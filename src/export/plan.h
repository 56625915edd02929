/* Compares the lake with the source. What is stale leaves the lake, whichever shard it belongs to,
 * so that a file is rewritten once. What is missing is marked as due. */
#pragma once

#include "export/run.h"

/* Gives tables and traces their ids in the lake, and sets each trace's `is_due`. */
bool plan_export(struct export_run *run, struct error *error);

/* Warns of tables that only some of the lake's traces are in. */
bool plan_check_evenness(struct export_run *run, struct error *error);
