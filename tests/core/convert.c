/* The convert and info commands, and the promise that the rows depend on the trace alone. */
#include "core/fixtures.h"

TestSuite(core_convert, .init = enter_test_folder);

static void expect_same_rows_however_it_runs(enum synthetic_shape shape)
{
    static const char *const ways[] = {"-j 2", "-j 8", "-j 1 --memory 64K", "-j 3 --memory 1M"};
    write_synthetic("t", (struct synthetic){shape, 4 * MIB});
    run_ok("tracemill convert t -o one.db -j 1 --strict");
    expect_rows("one.db", "PRAGMA integrity_check", "ok");
    cr_assert_gt(query_number("one.db", "SELECT count(*) FROM slice WHERE dur > 0"), 20000);
    uint64_t digest = database_digest("one.db");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        run_ok("tracemill convert t -o other.db %s", ways[i]);
        expect_rows("other.db", "PRAGMA integrity_check", "ok");
        cr_expect_eq(database_digest("other.db"), digest, "%s", ways[i]);
    }
    run_ok("TRACEMILL_PORTABLE=1 tracemill convert t -o other.db -j 1 && cmp one.db other.db");
    cr_expect_str_eq(folder_listing(), "one.db other.db t");
}

Test(core_convert, ftrace_rows_and_ids_depend_on_neither_workers_nor_memory)
{
    expect_same_rows_however_it_runs(SYNTHETIC_LINUX);
}

Test(core_convert, track_event_rows_and_ids_depend_on_neither_workers_nor_memory)
{
    expect_same_rows_however_it_runs(SYNTHETIC_CHROME);
}

Test(core_convert, distinct_strings_depend_on_neither_workers_nor_memory)
{
    expect_same_rows_however_it_runs(SYNTHETIC_STRINGS);
}

Test(core_convert, ids_stay_the_same_when_old_argument_sets_are_forgotten)
{
    write_synthetic("t", (struct synthetic){SYNTHETIC_STRINGS, 32 * MIB});
    run_ok(
        "tracemill convert t -o one.db -j 1 && tracemill convert t -o other.db -j 4 --memory 8M");
    cr_assert_gt(query_number("one.db", "SELECT max(arg_set_id) FROM ftrace_event"), 200000);
    cr_expect_eq(database_digest("other.db"), database_digest("one.db"));
}

Test(core_convert, bundles_in_reverse_order_give_the_same_rows)
{
    static const char *const questions[] = {
        "SELECT count(*), total(ts % 9973 * id), total(dur * utid) FROM sched",
        "SELECT state, count(*), total(dur * id), total(waker_id) FROM thread_state GROUP BY 1",
        "SELECT count(*), total(dur * id), total(length(name) * track_id) FROM slice",
        "SELECT name, count(*), total(arg_set_id * id) FROM ftrace_event GROUP BY 1",
    };
    write_synthetic("forward", (struct synthetic){SYNTHETIC_LINUX, 2 * MIB, false});
    write_synthetic("reversed", (struct synthetic){SYNTHETIC_LINUX, 2 * MIB, true});
    run_ok("tracemill convert forward -o f.db && tracemill convert reversed -o r.db -j 3 --memory "
           "1M --strict");
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        expect_rows("r.db", questions[i], query("f.db", "%s", questions[i]));
}

Test(core_convert, every_wrapping_reads_like_the_plain_file)
{
    static const char *const wrappings[] = {
        "gzip <t >w",
        "zstd -q <t >w",
        "xz -1 <t >w",
        "bzip2 <t >w",
        "lz4 -q <t >w",
        "zstd -q --long=30 <t >w",
        "(printf '\\137*M\\30\\2\\0\\0\\0hi'; zstd -q <t) >w",
        "(printf 'X*M\\30\\2\\0\\0\\0hi'; lz4 -q <t) >w",
        "(head -c 70001 t | xz -1; head -c 8 /dev/zero; tail -c +70002 t | xz -1) >w",
        "(head -c 70001 t | bzip2; tail -c +70002 t | bzip2) >w",
        "(head -c 70001 t | lz4 -q; tail -c +70002 t | lz4 -q) >w",
        "gzip <t | zstd -q >w",
        "(head -c 70001 t | gzip; tail -c +70002 t | gzip; head -c 100 /dev/zero) >w",
        "(head -c 70001 t | zstd -q; tail -c +70002 t | zstd -q) >w",
    };
    write_synthetic("t", (struct synthetic){SYNTHETIC_LINUX, 300 * KIB});
    run_ok("tracemill convert t -o plain.db && cat t | tracemill convert - -o piped.db");
    uint64_t digest = database_digest("plain.db");
    cr_expect_eq(database_digest("piped.db"), digest);
    for (size_t i = 0; i < COUNT_OF(wrappings); i++) {
        run_ok("%s && cat w | tracemill convert %s -o w.db --strict --memory 1M", wrappings[i],
               i % 2 ? "-" : "w");
        cr_expect_eq(database_digest("w.db"), digest, "%s", wrappings[i]);
    }
    /* These also differ in their list of files. */
    static const char *const archives[] = {"echo hello >README && tar cz README t", "zip -q - t"};
    static const char sums[] = "SELECT count(*), sum(ts + dur + utid) FROM thread_state";
    for (size_t i = 0; i < COUNT_OF(archives); i++) {
        run_ok("%s | tracemill convert - -o w.db --strict --memory 1M", archives[i]);
        expect_rows("w.db", sums, query("plain.db", sums));
    }
}

Test(core_convert, compressed_packets_read_like_plain_ones)
{
    enum { DEFLATE_FIELD = 50, ZSTD_FIELD = 133 };
    struct buffer plain = {0}, packed = {0};
    for (int i = 0; i < 20; i++) {
        struct buffer text = {0}, packet = {0};
        buffer_printf(&text,
                      "packet { ftrace_events { cpu: 0 event { timestamp: %d pid: 1 print { buf: "
                      "'C|1|n|%d' } } } }",
                      100 - i, i);
        write_file("piece", text_trace(text.items));
        buffer_append(&plain, read_file("piece"));
        run_ok("%s <piece >packed", i % 2 ? "zstd -q" : "gzip");
        put_bytes_field(&packet, i % 2 ? ZSTD_FIELD : DEFLATE_FIELD, read_file("packed"));
        if (i % 7 == 6)
            buffer_append(&packed, read_file("piece"));
        else
            put_bytes_field(&packed, 1, buffer_bytes(&packet));
    }
    const char *sql = "SELECT count(*), group_concat(ts || '=' || value) FROM counter";
    const char *rows = query(convert_bytes(buffer_bytes(&plain)), "%s", sql);
    expect_contains(rows, "20|81=19.0,82=18.0");
    expect_rows(convert_bytes(buffer_bytes(&packed)), sql, rows);
    write_file("t", buffer_bytes(&packed));
    run_ok("tracemill convert t -o spilled.db --memory 1K");
    expect_rows("spilled.db", sql, rows);
}

Test(core_convert, what_is_no_trace_is_refused_by_name_and_the_old_output_stays)
{
    static const struct {
        const char *make, *cause;
    } inputs[] = {
        {": >in", "in: the file is empty"},
        {"gzip </dev/null >in", "in: the file is empty"},
        {"printf '\\nhello\\n' >in", "in: not a trace"},
        {"head -c 5000 /dev/zero >in", "in: not a trace"},
        {"seq 100 | gzip | head -c 12 >in", "in: its compressed data is cut off"},
        {"echo a >a && tar cf in a", "in: the archive holds no trace"},
        {"rm in", "in: No such file"},
        {"mkdir in", "in: it is a folder"},
    };
    write_synthetic("t", (struct synthetic){SYNTHETIC_LINUX});
    write_file("out.db", BYTES("old"));
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        struct run result = run("%s; tracemill convert in -o out.db", inputs[i].make);
        cr_expect_eq(result.status, 1, "%s", inputs[i].make);
        expect_contains(result.err, inputs[i].cause);
    }
    cr_expect_str_eq(read_file("out.db").data, "old");
    cr_expect_str_eq(folder_listing(), "a in out.db t");
}

Test(core_convert, bad_usage_exits_with_2)
{
    static const char *const usages[] = {"",
                                         "frob",
                                         "convert",
                                         "convert t",
                                         "convert - - -o x",
                                         "convert t -o",
                                         "convert t -o -",
                                         "convert t -o x -j 0",
                                         "convert t -o x --memory lots",
                                         "convert t -o x --frob",
                                         "info"};
    for (size_t i = 0; i < COUNT_OF(usages); i++) {
        struct run result = run("tracemill %s", usages[i]);
        cr_expect(result.status == 2 && *result.err && !*result.out, "tracemill %s", usages[i]);
    }
    expect_contains(run_ok("tracemill --version"), "tracemill 0.");
}

Test(core_convert, every_command_has_help_with_examples)
{
    struct bytes names = bytes_of(run_ok("tracemill --help | sed -n 's/^  \\([a-z]*\\) .*/\\1/p'"));
    cr_assert_geq(names.size, sizeof "convert\ninfo");
    for (struct bytes name; (name = bytes_split(&names, '\n')).size;)
        expect_contains(run_ok("tracemill %.*s --help", BYTES_FORMAT(name)),
                        "\n\nExamples:\n  tracemill ");
}

Test(core_convert, the_summary_tells_of_losses_and_strict_fails_on_them)
{
    write_file("t", text_trace("packet { trace_stats { buffer_stats { patches_failed: 3 "
                               "bytes_written: 9000 bytes_overwritten: 2000 } } }"
                               "packet { 777 {} }"));
    struct run result = run("tracemill convert t -o t.db");
    cr_expect_eq(result.status, 0);
    expect_contains(result.err, "Wrote t.db: ");
    expect_contains(result.err, "data loss: ");
    expect_contains(result.err, "(traced_buf_patches_failed: [0] = 3)");
    expect_contains(result.err, "overwrote the oldest 2.0 kB of the 9.0 kB");
    expect_contains(result.err, "(tracemill_packets_not_imported: [777] = 1)");
    expect_contains(run_ok("tracemill info t.db"), "traced_buf_patches_failed");
    cr_expect_str_empty(run("tracemill convert t -o t.db --quiet").err);
    cr_expect_eq(run("tracemill convert t -o strict.db --strict --quiet").status, 1);
    expect_rows("strict.db", "PRAGMA integrity_check", "ok");
}

Test(core_convert, a_terminal_gets_progress_and_timings_name_each_stage)
{
    write_synthetic("t", (struct synthetic){SYNTHETIC_LINUX, MIB});
    const char *shown = run_ok(
        "script -qec '(cat t; sleep 0.3) | tracemill convert - -o t.db --timings' /dev/null");
    expect_contains(shown, "\r\033[K");
    expect_contains(shown, "\ndecode ");
    expect_contains(shown, "\nserial ");
}

Test(core_convert, the_bundled_example_is_its_text_and_converts_cleanly)
{
    const char *example = source_path("examples/demo.pftrace");
    cr_expect(bytes_equal(text_trace(read_file(source_path("examples/demo.txtpb")).data),
                          read_file(example)));
    run_ok("tracemill convert '%s' -o demo.db --strict", example);
    const char *info = run_ok("tracemill info demo.db");
    expect_contains(info, "benchmark  startup\n");
    expect_contains(info, " 6  sched\n");
    expect_contains(info, "No errors and no data loss.");
}

Test(core_convert, every_view_works_in_stock_sqlite_and_look_ups_do_not_scan)
{
    static const char *const look_ups[] = {
        "slice WHERE id = 1",
        "sched WHERE id = 1",
        "thread_state WHERE id = 1",
        "counter WHERE id = 1",
        "flow WHERE id = 1",
        "ftrace_event WHERE id = 1",
        "thread WHERE utid = 1",
        "track WHERE id = 1",
        "args WHERE arg_set_id = 1",
        "slice s LEFT JOIN args USING (arg_set_id) WHERE s.id = 1",
        "slice s LEFT JOIN slice p ON p.id = s.parent_id WHERE s.id = 1",
    };
    run_ok("tracemill convert '%s' -o t.db", source_path("examples/demo.pftrace"));
    cr_expect_geq(
        query_number("t.db", "SELECT count(*) FROM sqlite_master WHERE name NOT GLOB '_*'"), 87);
    cr_expect_str_not_empty(query(
        "t.db", "%s", query("t.db", "SELECT 'SELECT * FROM ' || name || ';' FROM sqlite_master")));
    for (size_t i = 0; i < COUNT_OF(look_ups); i++)
        cr_expect_null(
            strstr(query("t.db", "EXPLAIN QUERY PLAN SELECT * FROM %s", look_ups[i]), "SCAN"), "%s",
            look_ups[i]);
}

/* DuckDB runs the views' SQL itself, and its INTEGER has 32 bits. .ci/duckdb checks the rest. */
Test(core_convert, views_cast_to_no_narrow_integer)
{
    run_ok("tracemill convert '%s' -o t.db", source_path("examples/demo.pftrace"));
    expect_rows("t.db", "SELECT name FROM sqlite_master WHERE sql GLOB '* AS INT*)*'", "");
}

Test(core_convert, a_newer_or_foreign_database_is_refused)
{
    const char *db = convert_text("packet { timestamp: 1 trigger { trigger_name: 'x' } }");
    query(db, "PRAGMA user_version = 2");
    expect_contains(run("tracemill info %s", db).err, "format version is 2");
    query(db, "PRAGMA application_id = 0");
    expect_contains(run("tracemill info %s", db).err, "not a trace database");
}

/* The file is never remade: it stands for the databases that users already have. */
Test(core_convert, a_stored_database_of_version_1_opens_whole)
{
    run_ok("gzip -d <'%s' >old.db", source_path("tests/core/trace-v1.db.gz"));
    expect_rows("old.db", "PRAGMA user_version; PRAGMA integrity_check", "1\nok");
    expect_contains(run_ok("tracemill info old.db"), " 6  sched\n");
    cr_expect_str_eq(
        run_ok("tracemill query old.db --format csv \"SELECT name, dur, extract_arg(arg_set_id, "
               "'debug.layers') AS n"
               " FROM thread_slice WHERE thread_name = 'RenderThread'\" | tr -d '\\r'"),
        "name,dur,n\nDrawFrame,7900000,3\n");
    expect_contains(run_ok("tracemill metrics old.db --metric process.cpu_time"),
                    "com.example.notes");
}
