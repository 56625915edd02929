/* Archives to export, and what a reader's glob finds in the folder "lake". */
#pragma once

#include "batch/fixtures.h"
#include "parquet/fixtures.h"

#define BATCH "tracemill batch in -o out --no-sync --path-pattern '{label}/*'"
#define EXPORT "tracemill export out -o lake --no-sync"
#define SLICES EXPORT " --tables slice"

/* Enters a test's folder, and makes the archive "out" of in/old/a, in/old/b and in/young/c. They
 * have 1, 2 and 3 slices, and those ids. */
void make_archive_to_export(void);

/* Makes a table of the lake a table of "got.db". */
void load_from_lake(const char *table);

/* For each trace in `slice`: "id|folder|slices". */
const char *slices_in_lake(void);
#define AT_FIRST "1|old|1\n2|old|2\n3|young|3"

/* Its files that have rows, with their inodes. */
const char *files_in_lake(void);

/* The lake's table has just the database's rows under that trace_id. */
void expect_same_rows(const char *table, int trace_id, const char *database);
