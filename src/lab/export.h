/* One label's metrics in the formats that other tools read. */
#pragma once

#include "lab/runs.h"

#include <stdio.h>

typedef void exporter(FILE *out, const struct runs *runs, size_t label);

/* The Go benchmark data format, with a line for each run. Several labels can follow each other. */
void export_benchstat(FILE *out, const struct runs *runs, size_t label);

/* Bencher Metric Format: the median, least and greatest value of the runs. */
void export_bencher(FILE *out, const struct runs *runs, size_t label);

/* github-action-benchmark's customSmallerIsBetter, so only metrics of which that is true. */
void export_github(FILE *out, const struct runs *runs, size_t label);
