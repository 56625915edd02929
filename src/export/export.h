/* `tracemill export`: brings a lake of Parquet files up to date with an archive or one database.
 * docs/export.md has the rules. */
#pragma once

#include "base/vec.h"
#include "catalog/input_share.h"
#include "sql/library.h"
#include "sql/session.h"

struct export_options {
    const char *target, *lake;
    VEC(const char *) table_patterns; /* None: all of Perfetto's. */
    VEC(const char *) module_patterns;
    struct sql_options sql;
    const char *where;
    struct input_share share;
    unsigned jobs; /* These two may be 0, */
    size_t memory; /* to go by the machine. */
    bool sync;
};

/* The first four count traces that have, or had, a database. */
struct export_summary {
    int64_t exported, relabelled, up_to_date, failed;
    int64_t unfinished; /* Those that were left out, as their batch has not ended. */
    int64_t rows, files, bytes;
};

/* A trace that fails is named on standard error and counted, and the others go on. */
bool export_run(const struct export_options *options, struct export_summary *summary,
                struct error *error);
