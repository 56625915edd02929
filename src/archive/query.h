/* `tracemill query`: one query on one trace or database, or on every trace of an archive. */
#pragma once

#include "pipeline/convert.h"
#include "query/output.h"
#include "query/parquet_result.h"
#include "sql/session.h"

struct query_options {
    const char *target; /* A trace, a database, or an archive's folder. */
    const char *sql, *sql_name;
    const char *where; /* A condition on the catalog's `trace`, or NULL. */
    const char *then;  /* A query on the combined rows, or NULL. */
    const char *store; /* A database for the rows, or NULL. */
    enum output_format format;
    struct parquet_result *parquet; /* Unless NULL, it takes what would be printed. */
    struct sql_options session;
    struct convert_options conversion; /* For a trace. Its `jobs` also count for a folder. */
};

/* Prints to standard output. A trace on which the query fails is reported on standard error and
 * the others still give their rows, but the result is then false. */
bool query_run(const struct query_options *options, struct error *error);
