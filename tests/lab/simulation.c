/* Simulated nights. TRACEMILL_NIGHTS=N runs N of each kind and prints the rates. */
#include "base/pool.h"
#include "lab/noise.h"
#include "lab/verdict.h"

#include <stdio.h>
#include <stdlib.h>

struct scenario {
    size_t metrics, family_size, runs;
    size_t planted;    /* The first metrics regress, */
    double growth;     /* by this share. */
    double slow_share; /* Of the runs, each of which is half as slow again. */
    size_t nights;
};

struct rates {
    double found, unknown; /* Of the planted regressions. */
    double alarms;         /* Of the nights: another metric regressed or improved. */
};

static struct sample simulate_runs(const struct scenario *scenario, double level, uint64_t *seed)
{
    double *values = pool_alloc(scenario->runs * sizeof *values);
    for (size_t i = 0; i < scenario->runs; i++) {
        values[i] = level * (1 + 0.02 * random_normal(seed));
        values[i] *= random_share(seed) < scenario->slow_share ? 1.5 : 1;
    }
    return sample_of(values, scenario->runs);
}

static void simulate_night(const struct scenario *scenario, uint64_t *seed, struct rates *rates)
{
    struct difference *differences = pool_alloc(scenario->metrics * sizeof *differences);
    for (size_t i = 0; i < scenario->metrics; i++) {
        differences[i].base = simulate_runs(scenario, 1e6, seed);
        differences[i].new =
            simulate_runs(scenario, 1e6 * (i < scenario->planted ? 1 + scenario->growth : 1), seed);
        differences[i].family = i / scenario->family_size;
    }
    judge_differences(differences, scenario->metrics, DEFAULT_THRESHOLD);
    double night = 1 / (double)scenario->nights;
    bool alarm = false;
    for (size_t i = 0; i < scenario->metrics; i++) {
        enum verdict verdict = differences[i].verdict;
        if (i >= scenario->planted)
            alarm |= verdict == VERDICT_REGRESSED || verdict == VERDICT_IMPROVED;
        else if (verdict == VERDICT_REGRESSED)
            rates->found += night / (double)scenario->planted;
        else if (verdict == VERDICT_UNKNOWN)
            rates->unknown += night / (double)scenario->planted;
    }
    rates->alarms += alarm ? night : 0;
}

static struct rates simulate(struct scenario scenario)
{
    const char *nights = getenv("TRACEMILL_NIGHTS");
    scenario.nights = nights ? strtoul(nights, NULL, 10) : scenario.nights;
    struct rates rates = {0};
    uint64_t seed = 2024;
    for (size_t night = 0; night < scenario.nights; night++) {
        pool_begin(SIZE_MAX, ".");
        simulate_night(&scenario, &seed, &rates);
        pool_end();
    }
    if (nights)
        printf("%zu metrics in families of %zu, %zu runs (%g%% slow), %zu up %g%%: found %.1f%%, "
               "unknown %.1f%%, nights with a false alarm %.1f%%\n",
               scenario.metrics, scenario.family_size, scenario.runs, 100 * scenario.slow_share,
               scenario.planted, 100 * scenario.growth, 100 * rates.found, 100 * rates.unknown,
               100 * rates.alarms);
    return rates;
}

Test(lab_simulation, ten_percent_regressions_are_found)
{
    cr_expect_geq(simulate((struct scenario){200, 200, 10, 1, 0.1, .nights = 60}).found, 0.95);
    cr_expect_geq(simulate((struct scenario){200, 200, 10, 10, 0.1, .nights = 20}).found, 0.95);
}

Test(lab_simulation, nights_with_no_change_are_quiet)
{
    cr_expect_leq(simulate((struct scenario){200, 200, 10, .nights = 200}).alarms, 0.05);
    cr_expect_leq(simulate((struct scenario){200, 1, 10, .nights = 200}).alarms, 0.05);
    cr_expect_leq(simulate((struct scenario){200, 200, 5, .nights = 200}).alarms, 0.05);
}

Test(lab_simulation, stray_slow_runs_raise_no_alarm)
{
    struct scenario scenario = {200, 200, 10, .slow_share = 0.05, .nights = 200};
    cr_expect_leq(simulate(scenario).alarms, 0.05);
}

Test(lab_simulation, a_lone_regression_among_thousands_is_never_called_the_same)
{
    struct rates five = simulate((struct scenario){5000, 5000, 5, 1, 0.2, .nights = 12});
    cr_expect_geq(five.found, 0.5);
    cr_expect_float_eq(five.found + five.unknown, 1, 1e-9);
    cr_expect_geq(simulate((struct scenario){5000, 5000, 10, 1, 0.2, .nights = 6}).found, 0.95);
}
