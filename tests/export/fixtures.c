#include "export/fixtures.h"

#include "base/vec.h"

void make_archive_to_export(void)
{
    enter_test_folder();
    make_trace("in/old/a", 1);
    make_trace("in/old/b", 2);
    make_trace("in/young/c", 3);
    run_ok(BATCH);
}

void load_from_lake(const char *table)
{
    bool has_labels =
        strcmp(table, "trace") != 0 && strcmp(table, "tag") != 0 && strcmp(table, "metric") != 0;
    struct buffer pattern = {0};
    buffer_printf(&pattern, "lake/%s/%s*", table, has_labels ? "*/" : "");
    parquet_load("got.db", table, pattern.items);
}

const char *slices_in_lake(void)
{
    load_from_lake("slice");
    return query("got.db",
                 "SELECT trace_id, substr(parquet_file, 18, instr(parquet_file, '/part-') "
                 "- 18) AS folder, count(*) FROM slice GROUP BY trace_id, folder");
}

const char *files_in_lake(void)
{
    return run_ok("find lake -name 'part-*' -printf '%%p %%i\\n' | sort");
}

void expect_same_rows(const char *table, int trace_id, const char *database)
{
    load_from_lake(table);
    const char *faults =
        query("got.db",
              "PRAGMA synchronous = OFF; ATTACH '%s' AS stored;"
              "CREATE TEMP VIEW got AS SELECT * FROM main.%s WHERE trace_id = %d;"
              "CREATE TEMP VIEW wanted AS SELECT %d, * FROM stored.%s;"
              "ALTER TABLE main.%s DROP COLUMN parquet_file;"
              "SELECT 'count' WHERE (SELECT count(*) FROM got) != (SELECT count(*) FROM wanted);"
              "SELECT * FROM wanted EXCEPT SELECT * FROM got LIMIT 3",
              database, table, trace_id, trace_id, table, table);
    cr_expect_str_empty(faults, "%s of %s: %s", table, database, faults);
}
