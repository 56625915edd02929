/* A row of numbers that finds the first one not above a limit, in logarithmic time. A zeroed struct
 * is an empty row. */
#pragma once

#include "base/vec.h"

struct first_fit {
    int64_t
        *minima; /* A binary tree: node n has children 2n and 2n + 1, and the row is its leaves. */
    size_t leaf_count;
};

/* Places that were never set hold INT64_MAX, which no search finds. */
void first_fit_set(struct first_fit *row, size_t place, int64_t value);

/* SIZE_MAX if there is none. */
size_t first_fit_find(const struct first_fit *row, int64_t limit);

/* The first place of the least number, or SIZE_MAX. */
size_t first_fit_find_least(const struct first_fit *row);
