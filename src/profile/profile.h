/* One call tree summed over many traces, or over two sets of them for a comparison. Each trace is
 * read in a worker process. */
#pragma once

#include "base/vec.h"
#include "profile/kinds.h"

/* The tree's sums. Without a comparison, BASE is 0. */
enum profile_side { SIDE_NEW, SIDE_BASE, SIDES };

struct profile_request {
    const char *target; /* A trace, a database or a batch's folder. */
    const char *where;
    const char *labels[SIDES]; /* Both or neither. */
    unsigned jobs;

    /* With no kind, it is the first that has `measure_name`, if any, and that a trace has. */
    struct profile_choice choice;
    const char *measure_name;
};

struct profile {
    struct profile_request request; /* With its choice complete. */
    struct call_tree tree;          /* BASE is scaled to as many traces as NEW has. */
    int64_t scale;                  /* What a sum is divided by to give the unit. */
    int64_t *totals;                /* See call_tree_totals(). */
    VEC(uint32_t) order;  /* The nodes that count, each before those below it, and else by name. */
    size_t traces[SIDES]; /* Those that have the kind. */
    uint32_t sources;     /* A text of the tree: the sampled events or heaps of the first trace. */
    bool sources_differ;
    size_t failures; /* Traces that could not be read. Each is told on standard error. */
};

/* False too if there is nothing to show. profile_free() must follow in any case. */
bool profile_build(struct profile *profile, const struct profile_request *request,
                   struct error *error);
void profile_free(struct profile *profile);

static inline bool profile_is_comparison(const struct profile *profile)
{
    return profile->request.labels[SIDE_BASE];
}

static inline int64_t profile_total(const struct profile *profile, size_t node,
                                    enum profile_side side)
{
    return profile->totals[node * SIDES + side];
}

/* Of both sides, so that what has gone has a width too. */
static inline double profile_weight(const struct profile *profile, size_t node)
{
    return (double)profile_total(profile, node, SIDE_NEW) +
           (double)profile_total(profile, node, SIDE_BASE);
}

static inline struct bytes profile_text(const struct profile *profile, uint32_t text)
{
    return bytes_of(profile->tree.texts.items[text]);
}
