/* Converts any number of traces into one folder of databases with a catalog.
 *
 *   inputs     finds the files, and queues those that the ledger does not already have
 *   scheduler  gives them to worker processes, largest first, and watches those
 *   worker     unpacks an archive, or hashes, converts and describes a trace
 *   ledger     writes what became of each into the catalog */
#pragma once

#include "batch/inputs/inputs.h"
#include "catalog/labels.h"
#include "catalog/side_files.h"
#include "catalog/status.h"

struct batch_options {
    struct inputs inputs;
    const char *folder;
    unsigned jobs;  /* 0: one for each core. */
    size_t memory;  /* For all conversions together. 0: by the jobs and the machine. */
    double timeout; /* Seconds for one attempt at one trace. 0: by its size. */
    struct labels labels;
    bool sync, no_ftrace_raw;
};

/* Counts cover every input of this run, whether or not it needed work. */
struct batch_summary {
    int64_t by_status[STATUS_COUNT];
    int64_t by_kind[FILE_KINDS]; /* Of those that were converted. */
    int64_t up_to_date;
    int signal; /* What stopped the run early, or 0. */
};

/* False if the run could not start. A trace that fails is a row of the catalog, not an error. */
bool batch_run(const struct batch_options *options, struct batch_summary *summary,
               struct error *error);
