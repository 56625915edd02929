/* A made-up archive in the folder "lab", whose traces were measured and then pruned. */
#pragma once

#include "support/support.h"

#define LAB_CATALOG "lab/catalog.db"

/* A suite's `.init`. */
void enter_empty_archive(void);

/* Adds runs of a story of the benchmark "suite". Each label is recorded after the one before. */
void add_runs(const char *label, const char *story, int count);

/* Gives each run of the label the value, times 1 + its index / 1000, in nanoseconds. */
void add_metric(const char *label, const char *name, const char *subject, double value);

/* Queries a command's JSON output, which is the table json_each with its column `value`. */
const char *query_json(const char *json, const char *columns);
