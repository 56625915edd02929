#include "lab/statistics.h"

#include "base/macros.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NORMAL_95 1.959964

/* The exact test runs while the smaller sample's size times the total is at most EXACT_WORK. */
enum { EXACT_SIDE = 20, EXACT_WORK = 2 * EXACT_SIDE * EXACT_SIDE };

/* A larger sample stands in the confidence interval by this many of its quantiles. */
enum { INTERVAL_SIDE = 64 };

static int compare_doubles(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

struct sample sample_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (struct sample){values, count};
}

double sample_median(struct sample sample)
{
    return sample.values[(sample.count - 1) / 2] / 2 + sample.values[sample.count / 2] / 2;
}

bool samples_are_apart(struct sample a, struct sample b)
{
    return a.values[a.count - 1] < b.values[0] || b.values[b.count - 1] < a.values[0];
}

/* Ranks are doubled, so that the mean rank of a tie is a whole number. */
struct ranking {
    size_t chosen, total;       /* The sizes of the smaller sample and of both. */
    unsigned ranks[EXACT_WORK]; /* Of all values, ascending, as far as they fit. */
    size_t chosen_sum;
    double tie_term; /* The sum of t^3 - t over ties of t values. */
};

static void rank_samples(struct sample chosen, struct sample other, struct ranking *ranking)
{
    ranking->chosen = chosen.count;
    ranking->total = chosen.count + other.count;
    ranking->chosen_sum = 0;
    ranking->tie_term = 0;
    for (size_t i = 0, j = 0; i + j < ranking->total;) {
        size_t below = i + j, chosen_below = i;
        double value = fmin(i < chosen.count ? chosen.values[i] : INFINITY,
                            j < other.count ? other.values[j] : INFINITY);
        while (i < chosen.count && chosen.values[i] == value)
            i++;
        while (j < other.count && other.values[j] == value)
            j++;
        size_t rank = below + 1 + i + j;
        double tied = (double)(i + j - below);
        ranking->chosen_sum += rank * (i - chosen_below);
        ranking->tie_term += tied * tied * tied - tied;
        for (size_t at = below; at < MIN(i + j, EXACT_WORK); at++)
            ranking->ranks[at] = (unsigned)rank;
    }
}

/* For each sum, the number of ways to choose ranks that add up to it. The last answer is kept:
 * without ties, all the metrics of a story ask the same question. */
static const double *count_rank_sums(const struct ranking *ranking)
{
    static struct ranking counted;
    static double ways[EXACT_SIDE + 1][2 * EXACT_WORK + 1];
    if (counted.chosen == ranking->chosen && counted.total == ranking->total &&
        memcmp(counted.ranks, ranking->ranks, ranking->total * sizeof *ranking->ranks) == 0)
        return ways[ranking->chosen];
    counted = *ranking;
    for (size_t size = 0; size <= ranking->chosen; size++)
        memset(ways[size], 0, (2 * ranking->total * ranking->chosen + 1) * sizeof(double));
    ways[0][0] = 1;
    for (size_t i = 0; i < ranking->total; i++) {
        size_t rank = ranking->ranks[i];
        for (size_t size = MIN(i + 1, ranking->chosen); size > 0; size--)
            for (size_t sum = rank; sum <= rank * size; sum++)
                ways[size][sum] += ways[size - 1][sum - rank];
    }
    return ways[ranking->chosen];
}

static double exact_p(const struct ranking *ranking)
{
    const double *ways = count_rank_sums(ranking);
    double below = 0, equal = ways[ranking->chosen_sum], above = 0;
    for (size_t sum = 0; sum < ranking->chosen_sum; sum++)
        below += ways[sum];
    for (size_t sum = ranking->chosen_sum + 1; sum <= 2 * ranking->total * ranking->chosen; sum++)
        above += ways[sum];
    return 2 * (fmin(below, above) + equal) / (below + equal + above);
}

static double approximate_p(const struct ranking *ranking)
{
    double chosen = (double)ranking->chosen, total = (double)ranking->total;
    double distance = fabs((double)ranking->chosen_sum - chosen * (total + 1)) / 2 - 0.5;
    double variance =
        chosen * (total - chosen) / 12 * (total + 1 - ranking->tie_term / (total * (total - 1)));
    return distance > 0 ? erfc(distance / sqrt(2 * variance)) : 1;
}

double mann_whitney_p(struct sample a, struct sample b)
{
    struct ranking ranking;
    rank_samples(a.count <= b.count ? a : b, a.count <= b.count ? b : a, &ranking);
    bool exact = ranking.chosen * ranking.total <= EXACT_WORK;
    return fmin(1, exact ? exact_p(&ranking) : approximate_p(&ranking));
}

double mann_whitney_floor(size_t a_count, size_t b_count)
{
    double p = 2;
    for (size_t i = 1; i <= MIN(a_count, b_count); i++)
        p *= (double)i / (double)(MAX(a_count, b_count) + i);
    return fmin(1, p);
}

/* The regularized incomplete beta function, by its continued fraction (DLMF 8.17.22). */
static double incomplete_beta(double x, double a, double b)
{
    enum { DEPTH = 100 };
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(1 - x, b, a);
    double tail = 1;
    for (int level = DEPTH; level >= 0; level--) {
        double m = level;
        double even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2));
        double odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1));
        tail = 1 + odd / (1 + even / tail);
    }
    return exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b)) / (a * tail);
}

struct estimate {
    double mean, variance; /* The variance is that of the mean. */
};

static struct estimate estimate_mean(struct sample sample, bool logarithms)
{
    double count = (double)sample.count, mean = 0, squares = 0;
    bool whole = true;
    for (size_t i = 0; i < sample.count; i++) {
        double value = logarithms ? log(sample.values[i]) : sample.values[i];
        double step = value - mean;
        mean += step / (double)(i + 1);
        squares += step * (value - mean);
        whole = whole && sample.values[i] == floor(sample.values[i]);
    }
    /* Small counts often agree by chance. They are never surer than their rounding allows. */
    double rounding = !whole ? 0 : logarithms ? 1 / sample_median(sample) : 1;
    return (struct estimate){mean, fmax(squares / (count - 1), rounding * rounding / 12) / count};
}

double welch_p(struct sample a, struct sample b)
{
    bool logarithms = a.values[0] > 0 && b.values[0] > 0;
    struct estimate first = estimate_mean(a, logarithms), second = estimate_mean(b, logarithms);
    double variance = first.variance + second.variance, distance = second.mean - first.mean;
    if (variance == 0)
        return distance == 0;
    double share = first.variance / variance;
    double freedom = 1 / (share * share / (double)(a.count - 1) +
                          (1 - share) * (1 - share) / (double)(b.count - 1));
    return incomplete_beta(freedom / (freedom + distance * distance / variance), freedom / 2, 0.5);
}

static double thinned_value(struct sample sample, size_t index, size_t kept)
{
    return sample.values[(2 * index + 1) * sample.count / (2 * kept)];
}

struct interval shift_interval(struct sample a, struct sample b)
{
    static double shifts[INTERVAL_SIDE * INTERVAL_SIDE];
    size_t a_kept = MIN(a.count, INTERVAL_SIDE), b_kept = MIN(b.count, INTERVAL_SIDE), count = 0;
    for (size_t i = 0; i < a_kept; i++)
        for (size_t j = 0; j < b_kept; j++)
            shifts[count++] = thinned_value(b, j, b_kept) - thinned_value(a, i, a_kept);
    struct sample sorted = sample_of(shifts, count);
    double pairs = (double)a.count * (double)b.count;
    double deviation = sqrt(pairs * (double)(a.count + b.count + 1) / 12);
    double outside = fmax(0, pairs / 2 - NORMAL_95 * deviation - 0.5);
    size_t cut = (size_t)(outside * (double)count / pairs);
    return (struct interval){sorted.values[cut], sorted.values[count - 1 - cut]};
}
