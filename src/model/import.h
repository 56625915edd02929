/* One conversion, as the importers see it. It has three phases:
 *
 *   scan     The coordinator reads the file in order. It handles what is rare, and divides what is
 *            plentiful into tasks.
 *   decode   Workers run the tasks, in any order, each filling an event store. They get the import
 *            as const and must change nothing that the scan made, since -j 1 runs them in the
 *            coordinator's own process and -j 8 does not.
 *   merge    The coordinator applies all events in time order, which adds the rows.
 *
 * Everything is in pool memory, so importers free nothing at the end. */
#pragma once

#include "sorter/clocks.h"
#include "sorter/sorter.h"
#include "storage/database.h"
#include "storage/stats.h"

struct descriptor_pool;
struct import;

/* A worker's side of the import. Its counters are added to the import's. */
struct decoder {
    const struct import *import;
    struct event_store *store;
    struct stats *stats;
};

struct task {
    void (*decode)(struct decoder *decoder, const void *argument);
    const void *argument;
    size_t bytes;      /* How much input it covers. */
    uint32_t position; /* Optional: rises with the place in the file where that input begins. */
};

/* What the pipeline lends to the scan. */
struct scan_host {
    struct uv_loop_s *loop;
    struct helpers *helpers;
    size_t memory;           /* For decompressed packets. */
    uint64_t expansion_left; /* See tokenizer/limits.h. */
    void (*progress)(void *context, double share);
    void *context;
};

enum import_hook {
    HOOK_SCANNED, /* The last chance to add lanes and tasks. */
    HOOK_DECODED, /* The last chance to emit events. */
    HOOK_MERGED,  /* All events are applied; model_finish() comes after. */
    HOOK_COUNT
};

typedef void import_callback(struct import *import);

enum { IMPORT_STATES_MAX = 256 };

struct import {
    struct database *db;
    struct stats *stats;
    struct sorter *sorter;
    struct event_store *store; /* For events that the scan itself emits. */
    struct clock_graph *clocks;
    struct descriptor_pool *descriptors;
    struct bytes trace;
    const struct scan_host *host;
    bool omits_ftrace_rows;
    /* Nearly every event needs these: see model/bounds.h and model/origin.h. */
    int64_t first_ts, last_ts, origin_ts;
    bool has_origin;
    VEC(struct task) tasks;
    VEC(import_callback *) hooks[HOOK_COUNT];
    void *states[IMPORT_STATES_MAX];
};

/* An import with nothing in it yet. Its own store may keep `store_memory` bytes in memory. */
struct import import_new(struct database *db, struct bytes trace, size_t store_memory);

/* Runs HOOK_DECODED and gives the import's own store to the sorter. The merge can then start. */
void import_end_decoding(struct import *import);

/* Closes the store's last runs, and counts the events that it dropped. */
void decoder_finish(struct decoder *decoder);

/* How a trace is cut into tasks must not depend on the number of workers or on memory. */
static inline void import_add_task(struct import *import, struct task task)
{
    VEC_PUSH(&import->tasks, task);
}

/* Callbacks run in the order they were added, each once however often it was added. */
void import_on(struct import *import, enum import_hook hook, import_callback *callback);
void import_run_hook(struct import *import, enum import_hook hook);

static inline void import_count(struct import *import, enum stat_name name)
{
    stats_raise(import->stats, name);
}

/* Counts bytes of the trace that were unreadable, under their offset. Workers may call it too. */
void import_count_corrupt(const struct import *import, struct stats *stats, struct bytes skipped);

COLD void *import_new_state(struct import *import, unsigned *slot, size_t size);

/* Defines `static type *name(struct import *)`, which gives this file's state for the conversion,
 * zeroed at first. A task reaches such state through its argument. */
#define IMPORT_STATE(name, type)                                                             \
    static inline type *name(struct import *import) /* NOLINT(bugprone-macro-parentheses) */ \
    {                                                                                        \
        static unsigned slot;                                                                \
        void *state = import->states[slot];                                                  \
        return LIKELY(state) ? state : import_new_state(import, &slot, sizeof(type));        \
    }
