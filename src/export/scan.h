/* Reads a trace's tables into row groups. A table that is made row by row from a stored one comes
 * straight from its pages, as a frame. Any other is stepped through. */
#pragma once

#include "export/draft.h"
#include "export/tables.h"
#include "parquet/frame_copy.h"

/* One thread's, in its pool scope. Set `group` and `copier` to zero at first. */
struct scan {
    const struct export_table *table;
    int64_t trace_id;
    struct parquet_rows *rows; /* They go to the draft whenever they are full. */
    struct draft *draft;
    int64_t added; /* Counts the rows. */

    struct parquet_group group;
    struct frame_copier copier;
};

/* A session on a trace's database, which nobody can change until it is closed. */
struct sql_session *scan_open(const char *path, const struct sql_options *options,
                              struct error *error);

/* After a failure the rows are uneven, and the draft is of no use. A table that the database lacks
 * has no rows, and a column that it lacks is NULL. */
bool scan_table(struct scan *scan, struct sql_session *session, struct error *error);

/* For rows that have all their columns but trace_id. Gives whether the row group was full, and has
 * been written. */
bool scan_end_rows(struct scan *scan, size_t count);

/* Columns are found by name. The statement is stepped to its end or its failure, but not reset. */
bool scan_statement(struct scan *scan, sqlite3_stmt *statement, struct error *error);
