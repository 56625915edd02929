/* Order statistics and two-sample tests. Every p-value is two-sided. One thread only. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* At least one finite value, in ascending order. */
struct sample {
    const double *values;
    size_t count;
};

/* Sorts the values in place. */
struct sample sample_of(double *values, size_t count);

double sample_median(struct sample sample);

/* Whether every value of one sample is above every value of the other. */
bool samples_are_apart(struct sample a, struct sample b);

/* The Mann-Whitney U test. Up to 20 values a side it is exact, ties included; past that it is the
 * normal approximation, corrected for ties and continuity. */
double mann_whitney_p(struct sample a, struct sample b);

/* The least p that the test can give for samples of these sizes. */
double mann_whitney_floor(size_t a_count, size_t b_count);

/* Welch's t-test, on logarithms if all values are positive. Needs two values a side. */
double welch_p(struct sample a, struct sample b);

struct interval {
    double low, high;
};

/* The Hodges-Lehmann 95% confidence interval for how far `b` lies above `a`. */
struct interval shift_interval(struct sample a, struct sample b);
