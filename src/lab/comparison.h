/* Two labels compared, story by story. In pool memory. */
#pragma once

#include "lab/series.h"

struct finding {
    const struct series *series;
    const struct difference *difference;
};

/* A story about which nothing can be said. */
struct gap {
    const struct story *story;
    const char *problem;
};

struct comparison {
    const char *base, *new;
    double threshold;
    VEC(struct finding) findings; /* Worst first. */
    size_t verdict_counts[VERDICT_COUNT];
    VEC(struct gap) gaps;
    VEC(const struct story_run *) left_out;
};

struct comparison comparison_of(const struct runs *runs, size_t base, size_t new, double threshold);

/* What the verdict alone does not say, or NULL. */
const char *finding_note(const struct finding *finding);

/* An array with an object for each finding. */
void comparison_write_findings(yajl_gen json, const struct comparison *comparison);
