/* Decides from a database's `stats` whether its trace is truncated, corrupt, or missing events that
 * the recorder lost. docs/catalog.md lists the rules. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

/* True if it is, or if `stats` cannot be read. `what` then names the counters. */
bool damage_find(sqlite3 *db, struct error *what);
