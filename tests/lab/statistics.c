#include "lab/statistics.h"
#include "base/vec.h"
#include "support/support.h"

#include <math.h>

static struct sample parse(const char *text)
{
    VEC(double) values = {0};
    for (char *end = NULL; *text; text = end)
        VEC_PUSH(&values, strtod(text, &end));
    return sample_of(values.items, values.count);
}

static struct sample counting(size_t count, double first)
{
    VEC(double) values = {0};
    while (values.count < count)
        VEC_PUSH(&values, first + (double)values.count);
    return sample_of(values.items, count);
}

/* From SciPy 1.10.1. The last column is ttest_ind(equal_var=False), of the logarithms if all values
 * are positive. */
static const struct {
    const char *a, *b;
    double rank_p, welch_p;
} scipy[] = {
    /* mannwhitneyu(method="exact") */
    {"1.5 2.5 3.5", "4.5 5.5 6.5", 0.1, 0.0600832767063},
    {"100.1 101.3 99.2 98.7 100.6", "120.4 118.9 121.7 119.5 122.3", 0.00793650793651,
     5.70768131891e-09},
    {"19 22 16 29 24", "20 11 17 12", 0.111111111111, 0.0669998397539},
    {"-3.5 0.5 2.5 -1.5", "1.5 4.5 7.5 3.5 9.5 -0.5 6.5", 0.0424242424242, 0.0233145559449},
    {"1.5 44.5 8.5 145.5 152.5 22.5 6.5 3.5 121.5 72.5", "118 161 221 217 89 220 206 253 176 225",
     0.000324752646734, 0.00385824043323},
    {"1.5 44.5 8.5 145.5 152.5 22.5 6.5 3.5 121.5 72.5 58.5 101.5 161.5 157.5 29.5 160.5 146.5 "
     "193.5 116.5 165.5",
     "223 61 215 96 232 144 121 95 76 214 158 45 231 106 181 149 119 82 234 204", 0.0227187279854,
     0.0113317390046},
    {"3.5 7.5", "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30",
     0.145161290323, 0.230162977894},
    /* permutation_test(n_resamples=inf) of the rank sum, since that method ignores ties */
    {"1 2 2 3 3", "3 3 4 4 5", 0.047619047619, 0.0376617513397},
    {"0 0 0 1 0 2", "1 1 0 3 2 2 1 5", 0.0659340659341, 0.0566103540717},
    {"2 1 1 2 2 2 5 5 3", "7 4 3 4 3 7 4 5 4", 0.0215137803373, 0.00899802484357},
    {"1 2 3 4", "1 2 3 4", 1, 1},
    /* mannwhitneyu(method="asymptotic") */
    {"8 2 5 8 5 8 8 7 6 5 5 7 4 8 8 3 4 6 8 1 1 2 4 2 5",
     "7 10 8 5 9 9 8 8 5 8 4 8 10 10 5 5 7 6 8 4 4 3", 0.027889092587, 0.0153065538762},
    {"1.5 44.5 8.5 145.5 152.5 22.5 6.5 3.5 121.5 72.5 58.5 101.5 161.5 157.5 29.5 160.5 146.5 "
     "193.5 116.5 165.5 183.5",
     "171 325 206 342 254 231 205 186 324 268 155 341 216 291 259 229 192 344 314 298 187",
     1.4598745003e-07, 0.000134168867923},
};

Test(lab_statistics, p_values_match_scipy)
{
    for (size_t i = 0; i < COUNT_OF(scipy); i++) {
        struct sample a = parse(scipy[i].a), b = parse(scipy[i].b);
        cr_expect_float_eq(mann_whitney_p(a, b) / scipy[i].rank_p, 1, 1e-9, "case %zu", i);
        cr_expect_float_eq(mann_whitney_p(b, a) / scipy[i].rank_p, 1, 1e-9, "case %zu", i);
        cr_expect_float_eq(welch_p(a, b) / scipy[i].welch_p, 1, 1e-9, "case %zu", i);
    }
}

Test(lab_statistics, samples_that_are_apart_reach_the_floor)
{
    for (size_t a = 1; a <= 20; a++)
        for (size_t b = 1; b <= 20; b++)
            cr_expect_float_eq(mann_whitney_p(counting(a, 0), counting(b, 50)) /
                                   mann_whitney_floor(a, b),
                               1, 1e-9);
    cr_expect_float_eq(mann_whitney_p(counting(1, 0), counting(799, 1)), 2.0 / 800, 1e-12);
}

Test(lab_statistics, identical_values_show_nothing)
{
    static double zeros[900];
    for (size_t count = 2; count <= COUNT_OF(zeros); count *= 3) {
        struct sample same = {zeros, count};
        cr_expect_eq(mann_whitney_p(same, same), 1);
        cr_expect_eq(welch_p(same, same), 1);
    }
}

Test(lab_statistics, counts_are_no_surer_than_their_rounding)
{
    cr_expect_gt(welch_p(parse("0 0 0 0 0"), parse("1 1 1 1 1")), 1e-4);
    cr_expect_lt(welch_p(parse("1000 1000 1000 1000 1000"), parse("1100 1100 1100 1100 1100")),
                 1e-12);
}

Test(lab_statistics, the_interval_covers_the_true_shift)
{
    static const size_t sizes[] = {4, 10, 100};
    enum { TRIALS = 400, SHIFT = 300 };
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t covered = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double a[100], b[100];
            for (size_t run = 0; run < sizes[i]; run++) {
                a[run] = (double)(random_next(&seed) % 1000);
                b[run] = (double)(random_next(&seed) % 1000 + SHIFT);
            }
            struct interval shift = shift_interval(sample_of(a, sizes[i]), sample_of(b, sizes[i]));
            covered += shift.low <= SHIFT && SHIFT <= shift.high;
        }
        cr_expect(covered >= 0.92 * TRIALS && covered <= 0.99 * TRIALS, "%zu runs: %zu", sizes[i],
                  covered);
    }
}
