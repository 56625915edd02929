/* A comparison as people read it, on a terminal or in Markdown. Names stay text in both. */
#pragma once

#include "lab/comparison.h"

#include <stdio.h>

enum text_style { TEXT_PLAIN, TEXT_MARKDOWN };

/* Every regression and improvement, and the first of the other findings unless `all` is set. */
void print_findings(FILE *out, const struct comparison *comparison, enum text_style style,
                    bool all);

/* The runs that were left out, the stories that could not be judged, and the totals. */
void print_outcome(FILE *out, const struct comparison *comparison, enum text_style style);
