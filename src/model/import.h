/* The conversion of what one file says of one machine, as the importers see it. A database may be
 * made of several (model/imports.h), which go through three phases together:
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

#include "model/time_span.h"
#include "sorter/clocks.h"
#include "sorter/sorter.h"
#include "storage/database.h"
#include "storage/stats.h"

struct descriptor_pool;
struct import;
struct imports;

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

/* Which imports share a piece of state. */
enum import_scope {
    SCOPE_IMPORT,   /* None. What a file's ids mean, and what pairs its events, is its own. */
    SCOPE_FILE,     /* Those of one file. */
    SCOPE_MACHINE,  /* Those of one machine: what its tids, pids, uids and devices are. */
    SCOPE_DATABASE, /* All. For what is kept by a row's id, or numbers a table's rows. */
    SCOPE_COUNT
};

enum { IMPORT_STATES_MAX = 256 };

struct import {
    struct database *db;
    struct stats *stats;
    struct sorter *sorter;
    struct event_store *store;           /* For events that the scan itself emits. */
    struct clock_graph *clocks;          /* The file's. */
    struct descriptor_pool *descriptors; /* Shared by all files. */
    struct bytes trace;
    const struct scan_host *host;
    struct imports *imports;
    struct import *owners[SCOPE_COUNT]; /* The first import of each scope that this one is in. */
    uint32_t number;                    /* Among all imports. */
    uint32_t file_id, machine_id;       /* What rows have as trace_id and machine_id. */
    uint32_t idle_utid, idle_upid;      /* The machine's. */
    bool omits_ftrace_rows;
    /* Nearly every event needs these: see model/bounds.h and model/origin.h. */
    struct time_span covered;
    int64_t origin_ts;
    bool has_origin;
    VEC(struct task) tasks;
    VEC(import_callback *) hooks[HOOK_COUNT];
    size_t hooks_run[HOOK_COUNT];
    void *states[IMPORT_STATES_MAX];
};

static inline bool import_owns(const struct import *import, enum import_scope scope)
{
    return import->owners[scope] == import;
}

/* The key of one of the machine's own clocks, by its number in the trace format. */
static inline clock_key machine_clock(const struct import *import, uint32_t clock)
{
    return clock_key_of(clock, import->machine_id);
}

/* How a trace is cut into tasks must not depend on the number of workers or on memory. */
static inline void import_add_task(struct import *import, struct task task)
{
    VEC_PUSH(&import->tasks, task);
}

/* Callbacks run in the order they were added, each once however often it was added. To have one run
 * once for state that is shared, add it to the owner of that scope. */
void import_on(struct import *import, enum import_hook hook, import_callback *callback);

static inline void import_count(struct import *import, enum stat_name name)
{
    stats_raise(import->stats, name);
}

/* Counts bytes of the trace that were unreadable, under their offset. Workers may call it too. */
void import_count_corrupt(const struct import *import, struct stats *stats, struct bytes skipped);

/* Counts a failed conversion of a time. Workers may call it too. */
void import_count_clock_fault(struct stats *stats, enum clock_fault fault);

COLD void *import_find_state(struct import *import, enum import_scope scope, unsigned *slot,
                             size_t size);

/* Defines `static type *name(struct import *)`, which gives this source file's state, zeroed at
 * first. Each import remembers where it is, so all scopes cost the same. A task reaches such state
 * through its argument. */
#define SCOPED_STATE(scope, name, type)                                                       \
    static inline type *name(struct import *import) /* NOLINT(bugprone-macro-parentheses) */  \
    {                                                                                         \
        static unsigned slot;                                                                 \
        void *state = import->states[slot];                                                   \
        return LIKELY(state) ? state : import_find_state(import, scope, &slot, sizeof(type)); \
    }

#define IMPORT_STATE(name, type) SCOPED_STATE(SCOPE_IMPORT, name, type)
#define FILE_STATE(name, type) SCOPED_STATE(SCOPE_FILE, name, type)
#define MACHINE_STATE(name, type) SCOPED_STATE(SCOPE_MACHINE, name, type)
#define DATABASE_STATE(name, type) SCOPED_STATE(SCOPE_DATABASE, name, type)
