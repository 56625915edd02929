#include "lab/fixtures.h"

#include "catalog/catalog.h"
#include "lab/noise.h"
#include "lab/phrases.h"

void make_empty_archive(void)
{
    struct error error;
    struct catalog *catalog = catalog_open("lab", CATALOG_CREATE, &error);
    cr_assert_not_null(catalog, "%s", error.message);
    catalog_close(catalog);
    run_ok("tracemill metrics lab");
}

void enter_empty_archive(void)
{
    enter_test_folder();
    make_empty_archive();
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

static void append_mark(struct buffer *text, double ms, const char *name)
{
    buffer_printf(text, " main-7 (7) [000] ...1 %.6f: tracing_mark_write: %s|7|%s\n", ms / 1000,
                  name ? "B" : "E", name ? name : "");
}

void record_runs(const char *folder, int count, const struct step *steps)
{
    static uint64_t seed = 1;
    run_ok("mkdir -p '%s'", folder);
    for (int index = 0; index < count; index++) {
        struct buffer text = {0};
        buffer_printf(&text, "# tracer: nop\n");
        double now = 1000 + 1000 * random_share(&seed);
        for (const struct step *step = steps; step->name; step++) {
            append_mark(&text, now, step->name);
            now += step->self_ms * (0.99 + 0.02 * random_share(&seed));
            for (int depth = step->depth; depth >= step[1].depth; depth--)
                append_mark(&text, now, NULL);
        }
        write_file(pool_printf("%s/%d", folder, index), buffer_bytes(&text));
    }
}

const char *report_data(const char *options, const char *columns)
{
    const char *page = run_ok("tracemill report lab -o page.html %s && cat page.html", options);
    const char *start = strchr(strstr(page, "<script id=\"data\""), '>') + 1;
    struct buffer array = {0};
    buffer_printf(&array, "[%.*s]", (int)(strstr(start, "</script>") - start), start);
    return query_json(array.items, columns);
}
