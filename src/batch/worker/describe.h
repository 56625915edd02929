/* Reads what the catalog keeps about a trace from its finished database. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "catalog/status.h"

struct description {
    enum status status;
    struct error error;
    int64_t recorded_ms; /* Since 1970. 0 if the trace does not say. */
    VEC(char *) facts;   /* Labels that the trace holds: key, value, key, value. */
};

/* The status becomes ok, damaged, or failed if the database cannot be read. */
void describe_database(const char *path, struct description *description);

/* Adds the facts of a file that is no trace, if it is a sidecar (catalog/layouts.h). */
void describe_other(int fd, const char *source, struct description *description);

void description_free(struct description *description);
