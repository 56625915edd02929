#include "batch/worker/describe.h"

#include "base/alloc.h"
#include "batch/worker/damage.h"
#include "catalog/layouts.h"
#include "sql/statement.h"
#include "storage/open.h"

enum { FACTS_MAX = 1000, FACT_SIZE_MAX = 1024 };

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
    if (description->facts.count / 2 == FACTS_MAX)
        return;
    VEC_PUSH(&description->facts, xstrdup(key));
    VEC_PUSH(&description->facts, xasprintf("%.*s", FACT_SIZE_MAX, value));
}

static bool read_facts(sqlite3 *db, struct description *description)
{
    static const char sql[] = "SELECT name, coalesce(str_value, int_value) AS value FROM metadata "
                              "WHERE name GLOB 'benchmark_*' AND value != '' "
                              "ORDER BY name = 'benchmark_story_tags'";
    sqlite3_stmt *row = statement_prepare(db, sql);
    while (statement_next(row))
        for (size_t i = 0; i < COUNT_OF(fact_keys); i++)
            if (strcmp(column_text(row, 0), fact_keys[i].metadata) == 0)
                add_fact(description, fact_keys[i].key, column_text(row, 1));
    return row && sqlite3_finalize(row) == SQLITE_OK;
}

static bool read_time(sqlite3 *db, struct description *description)
{
    /* From the most telling to the least. Clock 1 is REALTIME. */
    static const char sql[] =
        "SELECT int_value / 1000 FROM metadata WHERE name = 'benchmark_story_run_time_us' "
        "UNION ALL SELECT int_value / 1000 FROM metadata WHERE name = 'benchmark_start_time_us' "
        "UNION ALL SELECT clock_value / 1000000 FROM clock_snapshot WHERE clock_id = 1";
    sqlite3_stmt *row = statement_prepare(db, sql);
    while (!description->recorded_ms && statement_next(row))
        if (sqlite3_column_int64(row, 0) > PLAUSIBLE_MS)
            description->recorded_ms = sqlite3_column_int64(row, 0);
    return row && sqlite3_finalize(row) == SQLITE_OK;
}

void describe_database(const char *path, struct description *description)
{
    sqlite3 *db = database_open_readonly(path, &description->error);
    description->status = STATUS_FAILED;
    if (db && read_facts(db, description) && read_time(db, description))
        description->status = damage_find(db, &description->error) ? STATUS_DAMAGED : STATUS_OK;
    else if (db)
        fail(&description->error, "cannot read %s: %s", path, sqlite3_errmsg(db));
    sqlite3_close(db);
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
    VEC_FOR_EACH (fact, &description->facts)
        free(*fact);
    VEC_FREE(&description->facts);
}
