/* Fills the catalog's table `metric`, for the traces and definitions that it does not cover yet. */
#pragma once

#include "catalog/catalog.h"
#include "lab/definition.h"

struct measurement {
    definitions definitions;
    struct sql_options sql; /* For those of the user. */
    const char *labels[2];  /* If the first is set, only traces with these labels. */
    const char *where;      /* Decides which are side files, which are not measured. */
    unsigned jobs;          /* 0: one for each core. */
    void (*warn)(const struct error *error); /* As when one trace cannot be measured. */

    size_t measured, failed; /* The results, in traces. */
};

/* Opens a folder's catalog with its metrics up to date. It takes the writer's lock only if there
 * is work to do. A read-only catalog is brought up to date in a copy. */
struct catalog *measure_archive(const char *folder, struct measurement *measurement,
                                struct error *error);

struct measured_file {
    const char *source, *database, *label;
};

/* The same for databases of no archive, with a temporary catalog. */
struct catalog *measure_files(const struct measured_file *files, size_t count,
                              struct measurement *measurement, struct error *error);

/* The same for one trace or database, of which only the metrics are kept. */
struct catalog *measure_database(const char *path, struct measurement *measurement,
                                 struct error *error);
