/* Profiles that hold a sum for each stack, and no times. A file has a row of aggregate_profile for
 * each thing that it counts. Ids are those of rows, or NULL_CELL. */
#pragma once

#include "model/import.h"

struct aggregate_type {
    const char *format;      /* Its trace_type. */
    struct bytes type, unit; /* "alloc_space", "bytes" */
    bool is_default;         /* The one of its file that a viewer starts with. */
    int64_t arg_set;
};

int64_t aggregate_profile_add(struct import *import, const struct aggregate_type *type);

void aggregate_add(struct import *import, int64_t profile, int64_t callsite, double value,
                   int64_t arg_set);
