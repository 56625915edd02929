/* Seeded random numbers for simulated runs. */
#pragma once

#include "support/support.h"

#include <math.h>

/* Between 0 and 1, and neither. */
static inline double random_share(uint64_t *seed)
{
    return ((double)(random_next(seed) >> 12) + 0.5) / 0x1p52;
}

static inline double random_normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(random_share(seed)));
    return radius * cos(2 * M_PI * random_share(seed));
}
