/* The SQL functions that queries written for Perfetto expect: extract_arg, percentile, trace_start,
 * trace_end, trace_dur, and the table-valued ancestor_slice and descendant_slice. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

#define QUERY_BUSY_MILLISECONDS 600000 /* How long we wait for another process's lock. */

void query_register_functions(sqlite3 *db);

/* Opens a trace's database for reading, with the functions. Close it with sqlite3_close(). */
sqlite3 *query_open_database(const char *path, struct error *error);

/* The same, but it also takes databases that are not of a trace, such as a catalog. */
sqlite3 *query_open_any(const char *path, struct error *error);
