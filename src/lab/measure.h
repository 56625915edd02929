/* Fills the catalog's table `metric`, for the traces and definitions that it does not cover yet. */
#pragma once

#include "batch/catalog.h"
#include "lab/definition.h"

struct measurement {
    definitions definitions;
    const char *labels[2]; /* If the first is set, only traces with these labels. */
    unsigned jobs;         /* 0: one for each core. */
    void (*on_failure)(const struct error *error); /* One trace could not be measured. */

    size_t measured, failed; /* The results, in traces. */
};

/* Opens a folder's catalog with its metrics up to date. It takes the writer's lock only if there
 * is work to do. */
struct catalog *measure_archive(const char *folder, struct measurement *measurement,
                                struct error *error);

/* The same for one trace database, with a catalog that exists only in memory. */
struct catalog *measure_database(const char *path, struct measurement *measurement,
                                 struct error *error);
