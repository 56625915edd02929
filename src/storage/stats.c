#include "storage/stats.h"

#include "generated/tables/core.h"

enum { KIND_SINGLE, KIND_INDEXED };
enum counter_scope { OF_FILE, OF_HOST, OF_MACHINE };
#define SEVERITY_INFO "info"
#define SEVERITY_NOTICE "notice"
#define SEVERITY_ERROR "error"
#define SEVERITY_DATA_LOSS "data_loss"
#define SOURCE_TRACE "trace"
#define SOURCE_ANALYSIS "analysis"

static const struct {
    const char *name, *severity, *source, *description;
    bool indexed;
    enum counter_scope scope;
} counters[STAT_COUNT] = {
#define STAT(name, kind, severity, source, scope, description) \
    {#name, SEVERITY_##severity, SOURCE_##source, description, KIND_##kind, OF_##scope},
#include "storage/stats.def"
#include "storage/stats_own.def"
#undef STAT
};

void stats_add_those_of_file(struct stats *sum, const struct stats *stats)
{
    for (size_t counter = 0; counter < STAT_COUNT; counter++) {
        if (counters[counter].scope == OF_MACHINE)
            continue;
        sum->single[counter] += stats->single[counter];
        MAP_FOR_EACH (entry, &stats->indexed[counter])
            *stats_at(sum, counter, (int64_t)entry->key) += (int64_t)entry->value;
    }
}

static void add_row(const struct stats *stats, struct database *db, struct stats_source source,
                    size_t counter, int64_t index, int64_t value)
{
    struct stats_row *row = stats_row_add(db);
    row->name = strings_add_inline(&db->strings, counters[counter].name);
    row->key = (int64_t)counter;
    row->idx = index;
    row->severity = strings_add_inline(&db->strings, counters[counter].severity);
    row->source = strings_add_inline(&db->strings, counters[counter].source);
    row->value = value;
    row->description = stats->descriptions[counter]
                           ? intern_c(db, stats->descriptions[counter])
                           : strings_add_inline(&db->strings, counters[counter].description);
    row->machine_id = counters[counter].scope == OF_FILE ? NULL_CELL : source.machine_id;
    row->trace_id = source.trace_id;
}

static int by_index(const void *a, const void *b)
{
    return COMPARE((int64_t)((const struct map_entry *)a)->key,
                   (int64_t)((const struct map_entry *)b)->key);
}

void stats_store(const struct stats *stats, struct database *db, struct stats_source source)
{
    VEC(struct map_entry) values = {0};
    for (size_t counter = 0; counter < STAT_COUNT; counter++) {
        if (counters[counter].scope != OF_MACHINE && !source.speaks_for_file)
            continue;
        values.count = 0;
        MAP_FOR_EACH (entry, &stats->indexed[counter])
            VEC_PUSH(&values, *entry);
        VEC_SORT(&values, by_index);
        VEC_FOR_EACH (value, &values)
            add_row(stats, db, source, counter, (int64_t)value->key, (int64_t)value->value);
        /* An indexed counter with no values still gets a row, so that the table lists them all. */
        if (!counters[counter].indexed || !values.count)
            add_row(stats, db, source, counter, NULL_CELL, stats->single[counter]);
    }
    VEC_FREE(&values);
}
