/* Decides from a database's `stats` whether its trace is truncated, corrupt, or missing events that
 * the recorder lost. docs/catalog.md lists the rules. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

struct database;

/* True if it is. `what` then names the counters. It works in the conversion's pool scope. */
bool damage_find(const struct database *db, struct error *what);

/* The same for a finished database, in the caller's scope. */
bool damage_find_stored(sqlite3 *db, struct error *what);
