/* SQL as people write and paste it: several statements, of which the last gives the rows. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

/* Runs every statement but the last, and returns that one prepared, or NULL on failure.
 * INCLUDE PERFETTO MODULE is passed over, and CREATE PERFETTO TABLE or VIEW makes a TEMP one. */
sqlite3_stmt *script_prepare(sqlite3 *db, const char *sql, struct error *error);

/* The text of a file ("-" is standard input), from the heap. NULL on failure. */
char *script_read(const char *path, struct error *error);
