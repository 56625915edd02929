/* A story's metrics, each with one value for every run that has it. In pool memory. */
#pragma once

#include "lab/runs.h"
#include "lab/verdict.h"

#include <yajl/yajl_gen.h>

struct label_sample {
    size_t label;
    struct sample runs;
};

struct series {
    const struct story *story;
    const char *metric, *subject, *unit;
    enum better better;
    VEC(struct label_sample) samples; /* By label. Never empty. */
};

typedef VEC(struct series) series_list;

/* By metric and subject, from the runs that count under two labels, or all if `labels` is NULL.
 * A run with several values, such as two launches of one app, gives their median. */
series_list series_load(const struct runs *runs, const struct story *story, const size_t labels[2]);

/* Empty if the label has no value. */
struct sample series_at(const struct series *series, size_t label);

/* Writes the fields that name the series into an open JSON object. */
void series_write_name(yajl_gen json, const struct series *series);
