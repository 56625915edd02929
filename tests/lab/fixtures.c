#include "lab/fixtures.h"

#include "batch/catalog.h"

void enter_empty_archive(void)
{
    enter_test_folder();
    struct error error;
    struct catalog *catalog = catalog_open("lab", CATALOG_CREATE, &error);
    cr_assert_not_null(catalog, "%s", error.message);
    catalog_close(catalog);
    run_ok("tracemill metrics lab");
}

static const char *quoted(const char *text)
{
    char *literal = sqlite3_mprintf("%Q", text);
    const char *kept = pool_copy(bytes_of(literal)).data;
    sqlite3_free(literal);
    return kept;
}

void add_runs(const char *label, const char *story, int count)
{
    query(
        LAB_CATALOG,
        "PRAGMA synchronous = OFF;"
        "WITH run(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM run LIMIT %d),"
        "     name(label, story) AS (SELECT %s, %s) "
        "INSERT INTO trace (source, file, status, benchmark, story, label, run_index, recorded_at) "
        "SELECT printf('%%s/%%s/%%d', label, story, n), '', 'ok', 'suite', story, label, n,"
        "       datetime('2024-01-01', (SELECT count(*) FROM trace) || ' hours') FROM run, name",
        count, quoted(label), quoted(story));
}

void add_metric(const char *label, const char *name, const char *subject, double value)
{
    query(
        LAB_CATALOG,
        "PRAGMA synchronous = OFF; INSERT INTO metric "
        "SELECT id, %s, %s, %.17g * (1000 + run_index) / 1000.0, 'ns' FROM trace WHERE label = %s",
        quoted(name), quoted(subject), value, quoted(label));
}

const char *query_json(const char *json, const char *columns)
{
    return query(":memory:", "SELECT %s FROM json_each(%s)", columns, quoted(json));
}
