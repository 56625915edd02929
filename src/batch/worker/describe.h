/* Reads what the catalog keeps about a trace from its tables, before they leave memory. */
#pragma once

#include "base/error.h"
#include "catalog/status.h"

#include <sqlite3.h>
#include <stddef.h>
#include <stdint.h>

struct database;

enum { FACTS_MAX = 500 };

struct description {
    enum status status;
    struct error error;
    int64_t recorded_ms;        /* Since 1970. 0 if the trace does not say. */
    char *facts[2 * FACTS_MAX]; /* Labels that the trace holds: key, value, key, value. */
    size_t fact_count;
};

/* For convert_options.inspect, with a `struct description`. Its status becomes ok or damaged. */
void describe_database(void *context, const struct database *db);

/* The same for a finished database. */
void describe_stored(sqlite3 *db, struct description *description);

/* Adds the facts of a file that is no trace, if it is a sidecar (catalog/layouts.h). */
void describe_other(int fd, const char *source, struct description *description);

void description_free(struct description *description);
