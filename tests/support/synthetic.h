/* Large made-up traces, for tests and benchmarks. It needs no test framework.
 *
 * A trace is a row of windows of 10 ms, each of which depends only on its number. So the same
 * events can be written in any order and at any length, in constant memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum synthetic_shape {
    SYNTHETIC_LINUX,   /* Scheduling, interrupts and atrace on 8 CPUs. */
    SYNTHETIC_CHROME,  /* Nested track events with arguments and thread time on 12 sequences. */
    SYNTHETIC_STRINGS, /* Like LINUX, but no two slices share a name. */
    SYNTHETIC_JSON,    /* Chrome JSON. */
};

struct synthetic {
    enum synthetic_shape shape;
    size_t bytes;  /* Roughly. */
    bool reversed; /* The latest window comes first. */
};

bool synthetic_write(struct synthetic trace, FILE *out);
