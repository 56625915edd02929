/* How the catalog keeps metrics, and what becomes of those that format 1 kept. */
#include "catalog/metric_reader.h"
#include "lab/fixtures.h"

#include <sys/stat.h>

#define ALL_ROWS                                                                      \
    "SELECT trace_id, name, quote(subject), hex(subject), quote(value), quote(unit) " \
    "FROM metric ORDER BY 1, 2, 3, 4, 5, 6"

/* Two nights of four runs, measured and pruned by the release that had format 1. */
static void enter_old_archive(void)
{
    enter_test_folder();
    run_ok("mkdir lab && cat '%s' >" LAB_CATALOG, source_path("tests/lab/measured-v1.db"));
}

TestSuite(lab_storage, .init = enter_old_archive);

static void add_awkward_rows(void)
{
    query(LAB_CATALOG,
          "INSERT INTO metric SELECT 1, 'odd', column1, column2, column3 FROM (VALUES"
          "('', 0, ''), (NULL, 1, 'ns'), ('a', 2, NULL), ('a', NULL, 'ns'), ('a', 0.1, 'ns'),"
          "('100%% %%s 007 of 12', -9223372036854775807, '%%'), ('a', 3, 'ns'), ('a', 3, 'ns'),"
          "('11 22 33 44 55 66', 4, 'ns'), ('\"[@9e3779b]\\ 123456789012345678901', 5, 'ns'),"
          "(CAST(x'ff3132' AS TEXT), 6, 'ns'), (CAST(x'610062' AS TEXT), 7, 'ns'));"
          "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 40) "
          "INSERT INTO metric SELECT 2, 'launch', 'app', i, 'ns' FROM n");
}

Test(lab_storage, a_format_1_catalog_migrates_with_every_row_and_its_verdicts)
{
    add_awkward_rows();
    query(LAB_CATALOG, "CREATE VIEW mine AS SELECT count(*) FROM metric;"
                       "CREATE TABLE note AS SELECT 3 AS trace_id, 'hot day' AS text");
    const char *rows = query(LAB_CATALOG, ALL_ROWS),
               *count = query(LAB_CATALOG, "SELECT * FROM mine");
    run_ok("cp " LAB_CATALOG " before && tracemill info lab && tracemill prune lab --older-than 1 "
           "--dry-run && cmp before " LAB_CATALOG);
    struct run result = run("tracemill compare lab --base night-4 --new night-5");
    cr_expect_eq(result.status, 3, "%s", result.err);
    expect_rows(LAB_CATALOG, "PRAGMA user_version", "2");
    expect_rows(LAB_CATALOG, "PRAGMA integrity_check", "ok");
    expect_rows(LAB_CATALOG, ALL_ROWS, rows);
    expect_rows(LAB_CATALOG, "SELECT * FROM mine", count);
    expect_rows(LAB_CATALOG, "SELECT * FROM note", "3|hot day");
    expect_rows(LAB_CATALOG, "SELECT count(*) FROM _metric_row", "5");
}

static void list_value(void *list, const struct metric_value *metric)
{
    if (strcmp(metric->name, "odd") == 0 && metric->value < 6 && strlen(metric->subject) > 1)
        buffer_printf(list, "%s=%g %s;", metric->subject, metric->value, metric->unit);
}

Test(lab_storage, the_reader_spells_subjects_as_the_view_does)
{
    add_awkward_rows();
    struct error error;
    struct catalog *catalog = catalog_open("lab", CATALOG_WRITE, &error);
    struct metric_reader *reader = metric_reader_open(catalog);
    struct buffer list = {0};
    metric_reader_visit(reader, 1, list_value, &list);
    expect_contains(list.items, "100% %s 007 of 12=-9.22337e+18 %;");
    expect_contains(list.items, "11 22 33 44 55 66=4 ns;");
    expect_contains(list.items, "\"[@9e3779b]\\ 123456789012345678901=5 ns;");
    metric_reader_close(reader);
    catalog_close(catalog);
}

Test(lab_storage, parts_of_either_format_merge_and_are_left_alone)
{
    add_awkward_rows();
    const char *rows = query(LAB_CATALOG, ALL_ROWS);
    run_ok("cp " LAB_CATALOG " before && tracemill merge lab -o once && cmp before " LAB_CATALOG);
    run_ok("tracemill merge once lab -o twice && tracemill merge once -o twice");
    expect_rows("once/catalog.db", ALL_ROWS, rows);
    expect_rows("twice/catalog.db", ALL_ROWS, rows);
}

Test(lab_storage, the_view_can_be_written_to)
{
    static const char edits[] = "UPDATE metric SET value = value * 2 WHERE subject = 'paint';"
                                "DELETE FROM metric WHERE name = 'slice.count' AND trace_id > 4;"
                                "INSERT INTO metric VALUES (2, 'score', 'run 17', '5', 'points')";
    run_ok("cp " LAB_CATALOG " plain.db && tracemill metrics lab -q");
    query("plain.db", edits);
    query(LAB_CATALOG, edits);
    expect_rows(LAB_CATALOG, ALL_ROWS, query("plain.db", ALL_ROWS));
    run_ok("tracemill prune lab --older-than 1");
    expect_rows(LAB_CATALOG, ALL_ROWS, query("plain.db", ALL_ROWS));
    expect_rows(LAB_CATALOG, "SELECT count(*) FROM _metric_row", "0");
}

Test(lab_storage, a_read_only_archive_is_compared_and_left_alone)
{
    /* Root may write to anything, unless it gives that up. */
    struct run result = run("cp " LAB_CATALOG " before; chmod -R a-w lab;"
                            "[ $(id -u) != 0 ] || plain='setpriv --bounding-set -dac_override';"
                            "$plain tracemill compare lab --base night-4 --new night-5;"
                            "echo status $?; chmod -R u+w lab; cmp before " LAB_CATALOG);
    cr_expect_eq(result.status, 0);
    expect_contains(result.out, "status 3");
    expect_contains(result.err, "lab is read-only");
}

Test(lab_storage, subjects_that_differ_only_in_numbers_take_little_room)
{
    enum { TRACES = 8, SUBJECTS = 1000, BYTES_A_VALUE_MAX = 16 };
    query(LAB_CATALOG,
          "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d) INSERT INTO metric "
          "SELECT id, column1, printf('HWC release fence %%d has signaled', id * 9999 + i),"
          "  column2, column3 FROM trace, n,"
          "  (VALUES ('slice.total', 123456, 'ns'), ('slice.count', 1, 'count'))",
          SUBJECTS);
    run_ok("tracemill prune lab --older-than 1");
    struct stat status;
    stat(LAB_CATALOG, &status);
    cr_expect_lt(status.st_size, TRACES * SUBJECTS * 2 * BYTES_A_VALUE_MAX);
}
