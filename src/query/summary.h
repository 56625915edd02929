/* A trace database in plain words. They print nothing that could drive a terminal. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>

/* What the trace is, and the rows of each public table. False if the database cannot be read. */
bool summary_print_contents(sqlite3 *db, FILE *out);

/* One line that names the files, if several were merged. */
void summary_print_files(sqlite3 *db, FILE *out);

/* One line for each error, each data loss, and whatever else was left out. Returns how many
 * counters of the first two kinds are set. `out` may be NULL. */
int summary_print_problems(sqlite3 *db, FILE *out);
