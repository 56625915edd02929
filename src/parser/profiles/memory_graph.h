/* The sizes in one of Chrome's memory snapshots.
 *
 * Each process is a tree of named nodes. An edge says that its owner and its target are the same
 * memory, as a cache's entries also lie in an allocator's pages. A node's size is at least that of
 * its children and of each owner. Its effective size counts every byte once: shared bytes go to the
 * most important owners, in equal parts.
 *
 * Nodes are named by their index, and a parent comes before its children. */
#pragma once

#include "model/model.h"

/* It bounds the cost of an edge, and of the paths that one name can imply. */
enum { MEMORY_DEPTH_MAX = 64 };

struct memory_node {
    uint32_t parent; /* NO_ID for a root. */
    uint32_t depth;
    bool has_children;
    bool names_its_rest; /* It has a child of its own for what the others leave unexplained. */
    bool has_size;       /* These two are given, and then completed. */
    uint64_t size;

    bool states_effective_size; /* Then it is taken as it is. */
    uint64_t effective_size;
    uint64_t rest, effective_rest; /* What its children leave unexplained. */
};

struct memory_edge {
    uint32_t owner, target;
    int32_t importance;
};

struct memory_graph {
    VEC(struct memory_node) nodes;
    VEC(struct memory_edge) edges;
};

/* False if ownership is circular. The nodes concerned then get sizes that may miss a part. */
bool memory_graph_compute_sizes(struct memory_graph *graph);
