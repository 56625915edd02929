/* Divides the pieces that are due. Traces of one label form packs, and a pack gets one file in each
 * table. A task is some of a pack's traces, or some tables of a large one. */
#pragma once

#include "export/draft.h"
#include "export/run.h"

enum packs_content { PACKS_OF_DATABASES, PACKS_OF_CATALOG };

struct pack {
    struct export_trace **traces;
    size_t count;
    atomic_size_t tasks_left;
    atomic_bool is_spoilt;
    struct draft *drafts; /* For each table. */
    bool *has_rows;       /* For each trace, for each table. */
};

struct task {
    size_t pack, first, end;
    size_t tables;   /* Which it takes: see packing_task_has(). */
    size_t siblings; /* How many tasks share its traces. */
};

struct packing {
    struct export_run *run;
    enum packs_content content;
    VEC(struct export_trace *) traces;
    VEC(struct pack) packs;
    VEC(struct task) tasks;
};

/* In pool memory. */
struct packing packing_plan(struct export_run *run, enum packs_content content, unsigned jobs);

/* Tables are given by their place in the run's. */
bool packing_has(const struct packing *packing, const struct export_trace *trace, size_t table);
bool packing_task_has(const struct packing *packing, const struct task *task, size_t table);
