#include "batch/worker/describe.h"

#include "base/alloc.h"
#include "batch/worker/damage.h"
#include "catalog/layouts.h"
#include "generated/tables/clocks.h"
#include "generated/tables/metadata.h"
#include "sql/statement.h"

#include <stdio.h>

enum { FACT_SIZE_MAX = 1024, REALTIME_CLOCK = 1 };

/* A "real time" before the year 2000 comes from a clock that was never set. */
#define PLAUSIBLE_MS INT64_C(946684800000)

static const struct {
    const char *metadata, *key;
} fact_keys[] = {
    {"benchmark_name", "benchmark"},
    {"benchmark_description", "benchmark_description"},
    {"benchmark_story_name", "story"},
    {"benchmark_label", "label"},
    {"benchmark_story_run_index", "run_index"},
    {"benchmark_had_failures", "had_failures"},
    {"benchmark_story_tags", "story_tag"},
};

static void add_fact(struct description *description, const char *key, const char *value)
{
    if (description->fact_count == COUNT_OF(description->facts))
        return;
    description->facts[description->fact_count++] = xstrdup(key);
    description->facts[description->fact_count++] = xasprintf("%.*s", FACT_SIZE_MAX, value);
}

/* The next row of that name from `*id` on, or NULL. */
static const struct metadata_row *next_named(const struct database *db, const char *name,
                                             int64_t *id)
{
    while (*id < metadata_row_count(db)) {
        const struct metadata_row *row = metadata_row_at(db, (*id)++);
        if (bytes_equal(text_of(db, row->name), bytes_of(name)))
            return row;
    }
    return NULL;
}

static void read_fact(const struct database *db, const char *name, const char *key,
                      struct description *description)
{
    const struct metadata_row *row = NULL;
    for (int64_t id = 0; (row = next_named(db, name, &id));) {
        char digits[24] = "";
        if (row->int_value != NULL_CELL)
            snprintf(digits, sizeof digits, "%lld", (long long)row->int_value);
        const char *value = row->str_value ? text_of(db, row->str_value).data : digits;
        if (*value)
            add_fact(description, key, value);
    }
}

static int64_t recorded_ms(const struct database *db)
{
    /* From the most telling to the least. */
    static const char *const names[] = {"benchmark_story_run_time_us", "benchmark_start_time_us"};
    const struct metadata_row *row = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (int64_t id = 0; (row = next_named(db, names[i], &id));)
            if (row->int_value / 1000 > PLAUSIBLE_MS)
                return row->int_value / 1000;
    for (int64_t id = 0; id < clock_snapshot_row_count(db); id++) {
        const struct clock_snapshot_row *clock = clock_snapshot_row_at(db, id);
        if (clock->clock_id == REALTIME_CLOCK && clock->clock_value / 1000000 > PLAUSIBLE_MS)
            return clock->clock_value / 1000000;
    }
    return 0;
}

void describe_database(void *context, const struct database *db)
{
    struct description *description = context;
    for (size_t i = 0; i < COUNT_OF(fact_keys); i++)
        read_fact(db, fact_keys[i].metadata, fact_keys[i].key, description);
    description->recorded_ms = recorded_ms(db);
    description->status = damage_find(db, &description->error) ? STATUS_DAMAGED : STATUS_OK;
}

void describe_stored(sqlite3 *db, struct description *description)
{
    sqlite3_stmt *row =
        statement_prepare(db, "SELECT name, coalesce(str_value, int_value) AS value "
                              "FROM metadata WHERE value != ''");
    while (statement_next(row))
        for (size_t i = 0; i < COUNT_OF(fact_keys); i++)
            if (bytes_equal(column_bytes(row, 0), bytes_of(fact_keys[i].metadata)))
                add_fact(description, fact_keys[i].key, column_text(row, 1));
    sqlite3_finalize(row);
    row = statement_prepare(
        db,
        "SELECT int_value / 1000 FROM metadata WHERE name = 'benchmark_story_run_time_us' "
        "UNION ALL SELECT int_value / 1000 FROM metadata WHERE name = 'benchmark_start_time_us' "
        "UNION ALL SELECT clock_value / 1000000 FROM clock_snapshot WHERE clock_id = 1");
    while (!description->recorded_ms && statement_next(row))
        if (sqlite3_column_int64(row, 0) > PLAUSIBLE_MS)
            description->recorded_ms = sqlite3_column_int64(row, 0);
    sqlite3_finalize(row);
    description->status = damage_find_stored(db, &description->error) ? STATUS_DAMAGED : STATUS_OK;
}

void describe_other(int fd, const char *source, struct description *description)
{
    tag_list tags = {0};
    if (layout_is_sidecar(source))
        layout_read_sidecar(fd, &tags);
    VEC_FOR_EACH (tag, &tags)
        add_fact(description, tag->key.data, tag->value.data);
    VEC_FREE(&tags);
}

void description_free(struct description *description)
{
    while (description->fact_count)
        free(description->facts[--description->fact_count]);
}
