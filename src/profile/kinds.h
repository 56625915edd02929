/* What a trace can be profiled by, and how each is put into a call tree. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "sql/functions/call_tree.h"
#include "sql/session.h"

#include <math.h>

/* Units have the names that pprof gives them. */
#define UNIT_COUNT "count"
#define UNIT_BYTES "bytes"
#define UNIT_NANOSECONDS "nanoseconds"

struct profile_measure {
    const char *name;
    const char *title; /* "bytes allocated". NULL if the source says it all. */
    const char *unit;
    const char *sql; /* For the kind's own use. */

    /* For one whose unit depends on the source, and that therefore counts one at a time: selects
     * each source's name and unit, the likeliest to be wanted first. */
    const char *sources;
    const char *default_if; /* Optional: a query that gives a row if this should be the default. */
    const char *fractions;  /* Optional: one that gives a row if the values are not all whole. */
};

/* In pool memory. */
struct profile_source {
    const char *name, *unit;
};

struct profile_sources {
    struct profile_source *items;
    size_t count, capacity;
};

struct gathering;

struct profile_kind {
    const char *name;
    const char *title; /* "CPU samples" */
    const char *table; /* It has rows if the trace has this kind. */
    bool has_threads, has_sources;
    bool is_timeless; /* It has neither times nor processes. */

    /* Selects source, upid, utid, lane, item and value, with the measure's SQL for a %s.
     * `add` gets each row that is picked, and its group's node. */
    const char *rows;
    void (*add)(struct gathering *gathering, uint32_t group, int64_t item, int64_t value);
    void (*finish)(struct gathering *gathering); /* May be NULL. */

    const struct profile_measure *measures; /* The default first, and last one with no name. */
};

/* The likeliest to be wanted first, and last one with no name. */
extern const struct profile_kind profile_kinds[];

enum profile_grouping { GROUP_BY_NOTHING, GROUP_BY_PROCESS, GROUP_BY_THREAD };

struct profile_choice {
    const struct profile_kind *kind;
    const struct profile_measure *measure;
    const char *process, *thread, *source; /* Globs, or NULL. */
    struct profile_source counted;         /* If the measure has `sources`. */
    double from, to;                       /* Seconds into the trace. */
    enum profile_grouping grouping;
};

static inline bool profile_has_range(const struct profile_choice *choice)
{
    return choice->from > 0 || isfinite(choice->to);
}

static inline const char *profile_unit(const struct profile_choice *choice)
{
    return choice->counted.name ? choice->counted.unit : choice->measure->unit;
}

/* NULL if the kind has no such measure. A null name gives its first. */
const struct profile_measure *profile_measure_named(const struct profile_kind *kind,
                                                    const char *name);

/* What one trace has. */
bool profile_kind_is_in(const struct profile_kind *kind, struct sql_session *session);
const struct profile_measure *profile_default_measure(const struct profile_kind *kind,
                                                      struct sql_session *session);
struct profile_sources profile_sources_in(struct sql_session *session,
                                          const struct profile_measure *measure);

/* Sums are whole numbers, so values with fractions are multiplied by this. */
enum { FRACTION_SCALE = 1000000 };

#define PROFILE_SUM_MAX 0x1p62
#define PROFILE_TOO_LARGE "the values add up to more than 2^62"

/* FRACTION_SCALE, or 1. */
int64_t profile_scale_in(struct sql_session *session, const struct profile_measure *measure);

/* Starts the tree, which must be freed in any case. The measure is its first sum, and the
 * root's name lists the sampled events or heaps, if there are any. */
bool profile_gather(struct sql_session *session, const struct profile_choice *choice, int64_t scale,
                    struct call_tree *tree, struct error *error);
