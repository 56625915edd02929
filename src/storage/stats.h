/* The counters of the `stats` table: everything that was odd, lost or skipped in a trace.
 * A zeroed struct has none raised. Its maps are in pool memory. */
#pragma once

#include "base/map.h"

struct database;

enum stat_name {
#define STAT(name, kind, severity, source, scope, description) STAT_##name,
#include "storage/stats.def"
#include "storage/stats_own.def"
#undef STAT
    STAT_COUNT
};

struct stats {
    int64_t single[STAT_COUNT];
    struct map indexed[STAT_COUNT];
    const char *descriptions[STAT_COUNT];
};

static inline void stats_add(struct stats *stats, enum stat_name name, int64_t amount)
{
    stats->single[name] += amount;
}

static inline void stats_raise(struct stats *stats, enum stat_name name)
{
    stats_add(stats, name, 1);
}

static inline void stats_set(struct stats *stats, enum stat_name name, int64_t value)
{
    stats->single[name] = value;
}

/* One value of an indexed counter, to read, set or add to. It gets a row once it has been asked
 * for. */
static inline int64_t *stats_at(struct stats *stats, enum stat_name name, int64_t index)
{
    return (int64_t *)map_slot(&stats->indexed[name], (uint64_t)index);
}

/* The same, but NULL if it has no row. */
static inline const int64_t *stats_find(const struct stats *stats, enum stat_name name,
                                        int64_t index)
{
    return (const int64_t *)map_find(&stats->indexed[name], (uint64_t)index);
}

/* Gives a counter a description that is about this trace. For the coordinator; the text must last.
 */
static inline void stats_describe(struct stats *stats, enum stat_name name, const char *text)
{
    stats->descriptions[name] = text;
}

/* Adds the counters that are about a file as a whole, and not about one of its machines. */
void stats_add_those_of_file(struct stats *sum, const struct stats *stats);

struct stats_source {
    int64_t trace_id, machine_id;
    bool speaks_for_file; /* Otherwise only the machine's counters are stored. */
};

/* Adds them to the `stats` table. */
void stats_store(const struct stats *stats, struct database *db, struct stats_source source);
