/* A thread's samples and markers, from its tables to the merge. */
#pragma once

#include "parser/gecko/stacks.h"

struct gecko_id {
    int64_t number;
    uint64_t reuse; /* Not 0 for a later holder of the number, which samply calls "123.1". */
};

/* It must last to the end of the conversion. */
struct gecko_thread {
    struct gecko_id pid, tid;
    string_id name;
    bool has_utid;
    uint32_t utid;
};

struct gecko_categories {
    string_id *items;
    size_t count, capacity;
};

/* What the rows of a thread's tables refer to. */
struct gecko_scope {
    struct import *import;
    uint32_t lane;
    struct gecko_thread *thread;
    double start_ms; /* Of its process, whose times count from there, within the whole profile. */
    const struct gecko_strings *strings;
    const struct gecko_stacks *stacks;
    const struct gecko_categories *categories;
};

uint32_t gecko_add_lane(struct import *import);

void gecko_read_samples(const struct gecko_scope *scope, struct bytes samples);
void gecko_read_markers(const struct gecko_scope *scope, struct bytes markers);
