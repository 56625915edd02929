/* Writes the report: the files of page/ around one JSON value, which page/data.d.ts describes. */
#pragma once

#include "lab/comparison.h"

#include <stdio.h>

/* `comparison` is NULL if there is nothing to compare. It holds one story's history in memory at
 * a time. */
void report_write(FILE *out, const struct runs *runs, const struct comparison *comparison,
                  double threshold);
