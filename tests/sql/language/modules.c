#include "base/vec.h"
#include "sql/language/outline.h"
#include "sql/language/script.h"

#include <stdio.h>

static struct sql_library *library;
static struct buffer warnings;

static void note_warning(void *context, const char *message)
{
    buffer_printf(context, "%s\n", message);
}

static void end(void)
{
    end_session();
    sql_library_free(library);
}

TestSuite(sql_modules, .init = start_session, .fini = end);

static void write_module(const char *path, const char *sql)
{
    run_ok("mkdir -p \"$(dirname %s)\"", path);
    write_file(path, bytes_of(sql));
}

static void use_folders(const char *package, const char *standard)
{
    struct error error;
    library = sql_library_new();
    cr_assert((!package || sql_library_add_package(library, package, false, &error)) &&
                  (!standard || sql_library_override(library, standard, &error)),
              "%s", error.message);
    restart_session(&(struct sql_options){library, .warn = note_warning, .context = &warnings});
}

Test(sql_modules, a_misspelt_module_is_an_error_and_one_that_we_lack_a_warning)
{
    use_folders(NULL, NULL);
    expect_mistake("INCLUDE PERFETTO MODULE time.conversoin; SELECT 1",
                   "q.sql:1:25: no such module: time.conversoin; did you mean time.conversion?");
    expect_mistake("INCLUDE PERFETTO MODULE android.startups", "mean android.startup.startups?");
    expect_mistake("INCLUDE PERFETTO MODULE tim.*", "no such module");
    expect_result("include perfetto module time.*; SELECT time_from_us(2); INCLUDE PERFETTO MODULE "
                  "time.conversion;",
                  "2000");
    cr_expect_eq(warnings.count, 0);
    expect_result("INCLUDE PERFETTO MODULE android.freezer; SELECT 1", "1");
    expect_contains(warnings.items,
                    "q.sql:1:25: warning: Perfetto's module android.freezer is not built in");
}

Test(sql_modules, a_package_is_named_by_its_folder_or_by_the_user)
{
    write_module("lab/a/one.sql", "\xef\xbb\xbfINCLUDE PERFETTO MODULE my.two;\r\nCREATE PERFETTO "
                                  "VIEW one AS SELECT two() - 1;");
    write_module("lab/two.sql", "CREATE PERFETTO FUNCTION two() RETURNS LONG AS SELECT 2");
    use_folders("lab/@my", NULL);
    expect_result("INCLUDE PERFETTO MODULE my.a.one; SELECT * FROM one", "1");
    expect_contains(run_ok("tracemill query demo.db 'INCLUDE PERFETTO MODULE lab.two; SELECT two() "
                           "* 21' --add-sql-package lab/"),
                    "42");
    write_module("time/conversion.sql", "CREATE PERFETTO VIEW v AS SELECT 43");
    expect_contains(run("tracemill query demo.db 'SELECT 1' --add-sql-package time").err,
                    "already a module time.conversion");
    expect_contains(run_ok("tracemill query demo.db 'INCLUDE PERFETTO MODULE time.*; SELECT * FROM "
                           "v' --override-sql-package time"),
                    "43");
    expect_contains(run("tracemill query demo.db 'SELECT 1' --add-sql-package absent").err,
                    "absent: No such file");
}

Test(sql_modules, a_table_is_computed_when_read_and_as_if_at_the_include)
{
    write_module(
        "p/m.sql",
        "CREATE PERFETTO TABLE broken AS SELECT abs(-9223372036854775807 - 1) AS x;\n"
        "CREATE TABLE input (x); INSERT INTO input VALUES (1);\n"
        "CREATE PERFETTO FUNCTION f() RETURNS LONG AS SELECT x FROM input;\n"
        "CREATE PERFETTO VIEW v AS SELECT 10 AS x;\n"
        "CREATE PERFETTO TABLE a AS SELECT f() AS x; CREATE PERFETTO TABLE b AS SELECT x FROM v;\n"
        "CREATE PERFETTO TABLE c AS SELECT count(*) AS x FROM slice;");
    use_folders("p", NULL);
    expect_result("INCLUDE PERFETTO MODULE p.m; UPDATE input SET x = 2; DROP VIEW v; CREATE VIEW "
                  "slice AS SELECT 1; SELECT * FROM a, b, c",
                  "1|10|3");
    const char *story = run_script("SELECT 1;\nSELECT x FROM broken");
    expect_contains(story, "p/m.sql:1:33: integer overflow");
    expect_contains(story, "in table broken, read at q.sql:2:15");
}

Test(sql_modules, cycles_and_depth_are_refused_and_a_failed_module_leaves_nothing)
{
    write_module("p/a.sql", "CREATE PERFETTO VIEW v AS SELECT 1;\nINCLUDE PERFETTO MODULE p.b");
    write_module("p/b.sql", "INCLUDE PERFETTO MODULE p.a");
    write_module(
        "p/c.sql",
        "CREATE PERFETTO TABLE t AS SELECT * FROM u; CREATE PERFETTO TABLE u AS SELECT * FROM t");
    run_ok("for i in $(seq 0 63); do echo \"INCLUDE PERFETTO MODULE p.n$((i + 1))\" >p/n$i.sql; "
           "done; : >p/n64.sql");
    use_folders("p", NULL);
    const char *story = run_script("INCLUDE PERFETTO MODULE p.a");
    expect_contains(story, "p/b.sql:1:25: the module p.a includes itself");
    expect_contains(story, "in module p.b, included at p/a.sql:2:25");
    expect_mistake("SELECT * FROM v", "no such table: v");
    expect_mistake("INCLUDE PERFETTO MODULE p.c; SELECT * FROM t", "p/c.sql:1:");
    expect_mistake("INCLUDE PERFETTO MODULE p.n0", "nested more than 64 deep");
    expect_result("INCLUDE PERFETTO MODULE p.n1; SELECT 1", "1");
}

Test(sql_modules, a_copy_of_the_library_wins_unless_it_needs_internals)
{
    write_module("copy/time/conversion.sql", "CREATE PERFETTO FUNCTION time_to_ms(x LONG) RETURNS "
                                             "STRING AS SELECT __intrinsic_stringify!(theirs)");
    write_module("copy/slices/self_dur.sql",
                 "CREATE PERFETTO TABLE slice_self_dur AS SELECT * FROM __intrinsic_x");
    write_module("copy/android/freezer.sql",
                 "CREATE PERFETTO VIEW android_freezer_events AS SELECT 7 AS x; "
                 "CREATE PERFETTO VIEW _flag AS SELECT 1");
    write_module("copy/prelude/before.sql", "not SQL");
    use_folders(NULL, "copy");
    expect_result("INCLUDE PERFETTO MODULE time.conversion; INCLUDE PERFETTO MODULE "
                  "slices.self_dur; INCLUDE PERFETTO MODULE android.freezer;"
                  "SELECT time_to_ms(1), count(*), x FROM slice_self_dur, android_freezer_events",
                  "theirs|3|7");
    cr_expect_eq(warnings.count, 0);
    expect_result("CREATE PERFETTO VIEW android_freezer_events AS SELECT 8; SELECT * FROM "
                  "android_freezer_events",
                  "8");
    expect_mistake("CREATE VIEW _flag AS SELECT 2",
                   "It was defined at copy/android/freezer.sql:1:");
}

static void expect_described(const struct outline *object, const struct fields *fields)
{
    LIST_FOR_EACH (field, fields)
        cr_expect(outline_field_comment(object, field).size, "%s: %.*s has no comment",
                  object->module->name, BYTES_FORMAT(field->name.text));
}

/* The library's own views are not checked when they are included. */
static void expect_declared_columns(const struct outline *object)
{
    const struct statement *head = &object->head;
    const char *result =
        run_script("CREATE OR REPLACE PERFETTO VIEW checked %.*s SELECT * FROM %.*s; SELECT * FROM "
                   "checked; SELECT 'sound'",
                   (int)(head->body - head->name.end), object->sql.data + head->name.end,
                   BYTES_FORMAT(head->name.text));
    cr_expect_str_eq(result, "sound", "%s", result);
}

Test(sql_modules, every_built_in_module_stands_alone_and_is_as_it_says)
{
    use_folders(NULL, NULL);
    LIST_FOR_EACH (module, &library->modules) {
        restart_session(&(struct sql_options){library, .warn = note_warning, .context = &warnings});
        cr_expect_str_empty(run_script("INCLUDE PERFETTO MODULE %s", module->name), "%s",
                            module->name);
        cr_expect(outline_module_comment(module).size, "%s does not say what it answers",
                  module->name);
        for (struct outline object = {module}; outline_next(&object);) {
            if (!outline_is_public(&object))
                continue;
            cr_expect(object.comment.size, "%.*s has no comment",
                      BYTES_FORMAT(object.head.name.text));
            expect_described(&object, &object.head.arguments);
            expect_described(&object, &object.head.columns);
            if (object.head.kind == STATEMENT_TABLE || object.head.kind == STATEMENT_VIEW)
                expect_declared_columns(&object);
        }
    }
    cr_expect_str_empty(buffer_bytes(&warnings).data, "%s", warnings.items);
    expect_result("INCLUDE PERFETTO MODULE *; SELECT 1", "1");
}
