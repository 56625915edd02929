/* The call tree of a V8 profile. It is either a list of nodes that name their children by id, or,
 * under "head", one node that holds its children. */
#pragma once

#include "parser/v8_samples.h"

/* A node's hitCount, or in a heap profile its selfSize. */
struct node_sum {
    int64_t node;
    double value;
};

struct node_sums {
    struct node_sum *items;
    size_t count, capacity;
};

/* Adds the nodes to the profile, and returns the sums that are not 0. */
struct node_sums cpuprofile_read_nodes(struct import *import, struct v8_profile *profile,
                                       struct bytes tree);
