#include "export/fixtures.h"

TestSuite(export_reruns, .init = make_archive_to_export);

static const char *traces_in_lake(const char *columns)
{
    load_from_lake("trace");
    return query("got.db", "SELECT trace_id, %s FROM trace ORDER BY trace_id", columns);
}

Test(export_reruns, only_what_is_new_is_exported)
{
    expect_contains(run_ok(SLICES), "3 exported");
    const char *files = files_in_lake();
    expect_contains(run_ok(BATCH " && " SLICES), "0 exported, 0 relabelled, 3 up to date");
    cr_expect_str_eq(files_in_lake(), files);
    expect_contains(run_ok("tracemill index out && " SLICES), "3 up to date");
    const char *of_slice = run_ok("ls -i lake/slice/label=old");
    make_trace("in/old/0", 4);
    expect_contains(run_ok(BATCH " && " SLICES), "1 exported, 0 relabelled, 3 up to date");
    expect_contains(run_ok("ls -i lake/slice/label=old"), of_slice);
    cr_expect_str_eq(slices_in_lake(), AT_FIRST "\n4|old|4");
}

Test(export_reruns, a_source_that_changed_is_a_new_trace_as_in_the_catalog)
{
    run_ok(SLICES);
    make_trace("in/old/a", 5);
    run_ok(BATCH " && " SLICES);
    cr_expect_str_eq(slices_in_lake(), AT_FIRST "\n4|old|5");
    cr_expect_str_eq(traces_in_lake("superseded"), "1|1\n2|0\n3|0\n4|0");
}

Test(export_reruns, a_trace_that_was_converted_again_is_replaced_in_every_table_it_had)
{
    run_ok("cp '%s' in/old/demo && " BATCH, source_path("examples/demo.pftrace"));
    run_ok(EXPORT " --tables slice,raw --module slices.self_dur");
    load_from_lake("raw");
    expect_rows("got.db", "SELECT DISTINCT trace_id FROM raw", "4");
    const char *slices = slices_in_lake();
    struct run result = run(BATCH " --no-ftrace-raw >log 2>&1 && " SLICES " --where 'id = 1'");
    expect_contains(result.out, "4 exported");
    expect_contains(result.err, "slice_self_dur holds only 0 of the lake's 4 traces");
    cr_expect_str_eq(slices_in_lake(), slices);
    load_from_lake("raw");
    expect_rows("got.db", "SELECT count(*) FROM raw", "0");
    cr_expect_null(strstr(run(SLICES " --module slices.self_dur").err, "warning"));
}

Test(export_reruns, pruned_traces_stay_also_when_their_files_are_rewritten)
{
    run_ok(SLICES);
    query(CATALOG, "UPDATE trace SET recorded_at = '2001-01-01' WHERE id = 1");
    run_ok("tracemill prune out --older-than 1000 && rm out/traces/b-* && " BATCH);
    expect_contains(run_ok(SLICES), "1 exported, 0 relabelled, 2 up to date");
    cr_expect_str_eq(slices_in_lake(), AT_FIRST);
    cr_expect_str_eq(traces_in_lake("pruned"), "1|1\n2|0\n3|0");
    expect_contains(run("rm -r lake; " SLICES).err, "1 traces were pruned");
    cr_expect_str_eq(slices_in_lake(), "2|old|2\n3|young|3");
}

Test(export_reruns, relabelled_rows_move_without_their_databases)
{
    run_ok(SLICES " && rm out/traces/*");
    expect_contains(run_ok("tracemill tag out --where 'id > 1' label=new >log && " SLICES),
                    "0 exported, 2 relabelled, 1 up to date");
    cr_expect_str_eq(slices_in_lake(), "1|old|1\n2|new|2\n3|new|3");
    cr_expect_str_eq(run_ok("ls lake/slice"), "label=__EMPTY__\nlabel=new\nlabel=old\n");
    run_ok("tracemill tag out --where 'id = 2' label= && " SLICES);
    cr_expect_str_eq(slices_in_lake(), "1|old|1\n2|__HIVE_DEFAULT_PARTITION__|2\n3|new|3");
    cr_expect_str_eq(traces_in_lake("label"), "1|old\n2|NULL\n3|new");
}

Test(export_reruns, a_file_whose_traces_part_in_turn_is_packed_like_a_new_one)
{
    const char *sizes = "cat lake/slice/label=odd/* | wc -c; cat lake/slice/label=0/* | wc -c";
    run_ok("rm -r in out && '%s' 8 in && " BATCH " && " SLICES " -j 1",
           source_path("tests/batch/small-traces.sh"));
    run_ok("tracemill tag out --where 'id & 1' label=odd && " SLICES);
    const char *rewritten = run_ok("%s", sizes);
    run_ok("rm -r lake && " SLICES " -j 1");
    cr_expect_str_eq(rewritten, run_ok("%s", sizes));
}

Test(export_reruns, metrics_and_tags_follow_the_catalog)
{
    run_ok(SLICES " && tracemill metrics out && tracemill tag out --where 'id = 2' device=p8");
    run_ok(SLICES);
    query(CATALOG, "DELETE FROM metric WHERE trace_id = 1");
    expect_contains(run_ok(SLICES), "3 up to date");
    load_from_lake("metric");
    load_from_lake("tag");
    const char *counts = "SELECT trace_id, count(*) FROM metric GROUP BY 1 "
                         "UNION ALL SELECT trace_id, value FROM tag WHERE key = 'device'";
    expect_rows("got.db", counts, query(CATALOG, "%s", counts));
}

Test(export_reruns, other_options_add_what_is_missing_and_tell_of_gaps)
{
    run_ok(SLICES " --where \"label = 'young'\"");
    cr_expect_str_eq(slices_in_lake(), "3|young|3");
    expect_contains(run(EXPORT " --tables thread --where 'id < 3'").err,
                    "slice holds only 1 of the lake's 3 traces, and 1 more tables lack some");
    cr_expect_null(strstr(run(SLICES " --tables thread").err, "warning"));
    cr_expect_str_eq(slices_in_lake(), AT_FIRST);
    cr_expect_str_eq(traces_in_lake("id"), "1|1\n2|2\n3|3");
    expect_contains(run(SLICES " --where 0").err, "picks no trace");
}

Test(export_reruns, traces_keep_their_ids_through_other_archives_and_merges)
{
    make_trace("more/x/d", 4);
    run_ok(SLICES " && tracemill batch more -o second --no-sync --tag label=x");
    expect_contains(run("tracemill export second -o lake --tables slice").err, "another trace_id");
    cr_expect_str_eq(slices_in_lake(), AT_FIRST "\n4|x|4");
    expect_contains(run_ok("tracemill merge second out -o both && "
                           "tracemill export both -o lake --tables slice"),
                    "0 exported, 0 relabelled, 4 up to date");
    cr_expect_str_eq(slices_in_lake(), AT_FIRST "\n4|x|4");
    cr_expect_str_eq(traces_in_lake("id, substr(source, -1)"), "1|1|a\n2|2|b\n3|3|c\n4|4|d");
}

#define ONE(file) "tracemill export " file " -o lake --no-sync --tables slice"
#define NONE "__HIVE_DEFAULT_PARTITION__"

Test(export_reruns, a_database_is_one_trace_however_it_is_named)
{
    run_ok(ONE("out/traces/b-*"));
    cr_expect_str_eq(slices_in_lake(), "2|old|2");
    expect_contains(run_ok(SLICES), "2 exported");

    run_ok("tracemill convert in/old/a -o t.db && " ONE("t.db"));
    expect_contains(run_ok("cp t.db copy.db && " ONE("copy.db")), "1 up to date");
    expect_contains(run_ok("sqlite3 t.db 'DELETE FROM stats' && " ONE("./t.db")), "1 exported");
    cr_expect_str_eq(slices_in_lake(), AT_FIRST "\n4|" NONE "|1");
    run_ok("tracemill convert in/old/b -o t.db && " ONE("t.db"));
    cr_expect_str_eq(slices_in_lake(), AT_FIRST "\n4|" NONE "|1\n5|" NONE "|2");
    cr_expect_str_eq(traces_in_lake("superseded"), "1|0\n2|0\n3|0\n4|1\n5|0");
    run_ok("mv t.db u.db && " ONE("u.db") " && tracemill index u.db && " ONE("u.db"));
    cr_expect_str_eq(slices_in_lake(), AT_FIRST "\n4|" NONE "|1\n5|" NONE "|2");
}

Test(export_reruns, a_lake_of_format_1_goes_on)
{
    run_ok("rm -r out && zstd -d <'%s' | tar x && zstd -d <'%s' | tar x && mv archive out",
           source_path("tests/query/archive-v1.tar.zst"),
           source_path("tests/export/lake-v1.tar.zst"));
    expect_contains(run_ok(SLICES),
                    "0 exported, 0 relabelled, 1 up to date, 0 failed; wrote 0 rows");
    expect_contains(run_ok("tracemill tag out --where 1 label=new && " SLICES), "1 relabelled");
    expect_same_rows("slice", 1, query(CATALOG, "SELECT 'out/' || path FROM trace"));
}

Test(export_reruns, the_row_of_a_file_that_could_not_be_read_gives_way)
{
    run_ok("ln -s ../../later in/old/d");
    run("echo in/old/d >list; tracemill batch @list -o out --no-sync; " SLICES);
    cr_expect_str_eq(traces_in_lake("status"), "1|ok\n2|ok\n3|ok\n4|failed");
    run_ok("rm in/old/d");
    make_trace("in/old/d", 4);
    run_ok(BATCH " && " SLICES);
    cr_expect_str_eq(traces_in_lake("status"), query(CATALOG, "SELECT id, status FROM trace"));
}

Test(export_reruns, so_does_that_of_a_cut_archive_or_an_absent_folder)
{
    run("tar c -C in old >whole; head -c 1100 whole >a.tar;"
        "tracemill batch a.tar later -o out --no-sync; " SLICES);
    load_from_lake("trace");
    expect_rows("got.db",
                "SELECT count(*) FROM trace WHERE content_hash IS NULL AND member IS NULL", "2");
    make_trace("later/e", 5);
    run_ok("mv whole a.tar && tracemill batch a.tar later -o out --no-sync && " SLICES);
    expect_rows(CATALOG, "SELECT source FROM trace WHERE content_hash IS NULL", "");
    cr_expect_str_eq(traces_in_lake("source"),
                     query(CATALOG, "SELECT id, source FROM trace ORDER BY id"));
}

Test(export_reruns, traces_whose_ids_may_still_change_wait)
{
    query(CATALOG, "UPDATE _numbering SET last_final_id = 2");
    struct run result = run(SLICES);
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "left out 1 traces of a batch that has not ended");
    run_ok(BATCH " && " SLICES);
    cr_expect_str_eq(slices_in_lake(), AT_FIRST);
}
