#include "merging/fixtures.h"

TestSuite(merging_files, .init = enter_test_folder);

#define FILES                                                                                 \
    "SELECT f.name, f.trace_type, p.name FROM trace_file f LEFT JOIN trace_file p ON p.id = " \
    "f.parent_id ORDER BY f.id"

static void write_three(void)
{
    write_trace("trace", PHONE INSTANT(1001, "proto", ""));
    write_file("kernel", KERNEL_TEXT);
    write_file("json", JSON_TEXT);
}

Test(merging_files, neither_order_nor_jobs_nor_packing_changes_the_timeline)
{
    write_three();
    merge("trace kernel json -j 1");
    const uint64_t digest = database_digest("m.db");
    merge("json trace kernel -j 4");
    cr_expect_eq(database_digest("m.db"), digest);
    run_ok("zip -q all.zip json kernel trace && tar czf all.tgz kernel trace json && "
           "gzip -k trace && zip -q within.zip json && tar cf nested.tar within.zip kernel "
           "trace.gz && "
           "tar cf v7.tar --format=v7 trace kernel json");
    static const char *const ways[] = {"all.zip",
                                       "all.tgz",
                                       "nested.tar",
                                       "v7.tar",
                                       "within.zip trace kernel",
                                       "kernel json - <trace"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        merge(ways[i]);
        expect_rows("m.db", TIMELINE, "5|json\n1001|proto\n1002|text");
    }
    cr_expect_str_eq(
        run_ok("tracemill query all.zip 'SELECT count(*) AS n FROM slice' --format csv"), "n\n3\n");
}

Test(merging_files, files_of_one_name_are_ordered_by_their_folders)
{
    run_ok("mkdir a b");
    write_file("a/trace", KERNEL_TEXT);
    write_file("b/trace", JSON_TEXT);
    merge("b/trace a/trace");
    expect_rows("m.db", FILES, "a/trace|systrace|NULL\nb/trace|json|NULL");
}

Test(merging_files, a_trace_that_comes_twice_is_named)
{
    write_three();
    merge("trace kernel json");
    cr_expect_eq(stat_of("m.db", "tracemill_files_repeated"), 0);
    run_ok("gzip <json >copy.gz");
    expect_contains(merge("trace json trace copy.gz"), "repeat another file: json, trace.");
    cr_expect_eq(stat_of("m.db", "tracemill_files_repeated"), 2);
}

Test(merging_files, what_is_no_trace_is_skipped_counted_and_named)
{
    write_three();
    run_ok(
        "echo hello >README && : >empty && ln -s /etc/passwd link && cp json ._json && "
        "zip -q docs.zip README && tar cf all.tar README empty link ._json docs.zip kernel trace");
    expect_contains(merge("all.tar --strict"),
                    "Skipped, as they are no traces: README, empty, link, ._json and 1 more");
    expect_rows("m.db", FILES,
                "trace|proto|NULL\nkernel|systrace|NULL\nNULL|tar|NULL\nREADME|unknown|NULL\n"
                "empty|unknown|NULL\nlink|unknown|NULL\n._json|json|NULL\ndocs.zip|zip|NULL\n"
                "README|unknown|docs.zip");
    cr_expect_eq(stat_of("m.db", "tracemill_files_skipped"), 5);
    run_ok("tar cf hidden.tar ._json README");
    merge("hidden.tar");
    expect_rows("m.db", TIMELINE, "5|json");
}

Test(merging_files, a_member_that_cannot_be_read_is_a_loss_and_costs_only_itself)
{
    write_three();
    run_ok(
        "echo '# ninja log v1' >old && zip -q all.zip trace old && zip -q -P key all.zip json && "
        "tar cf whole.tar trace kernel json && head -c 2100 whole.tar >cut.tar");
    const char *said = refusal("all.zip --strict");
    expect_contains(said, "Could not read old (it is a ninja log, but not of version");
    expect_contains(said, "json (it is encrypted");
    expect_rows("m.db", TIMELINE, "1001|proto");
    expect_contains(merge("cut.tar"), "members may be missing");
    expect_rows("m.db", TIMELINE, "1001|proto\n1002|text");
}

Test(merging_files, a_member_that_is_refused_does_not_set_the_timeline)
{
    write_file("calls", BYTES("SLOW\11\0\20\0\0\0\0\0\0\0\0\0"));
    write_file("log", LOG_TEXT);
    run_ok("tar cf all.tar calls log");
    expect_contains(merge("all.tar"), "calls (it is an ART method trace of version 9");
    expect_rows("m.db", "SELECT msg FROM android_logs", "log");
}

Test(merging_files, a_named_file_must_be_a_trace_and_not_the_output)
{
    write_three();
    run_ok("echo hello >README && mkdir folder");
    expect_contains(refusal("trace README"), "README: not a trace");
    expect_contains(refusal("trace missing"), "missing: No such file");
    expect_contains(refusal("trace folder"), "folder: it is a folder");
    run_ok("cp json m.db && ln m.db same");
    expect_contains(refusal("trace same"), "cannot write m.db: it is one of the inputs");
    expect_contains(refusal("trace kernel"), "cannot write m.db: it is no database");
    run_ok("cmp json m.db");
    cr_expect_eq(run("tracemill convert - trace - -o m.db <json").status, 2);
}

Test(merging_files, names_in_an_archive_are_only_text)
{
    write_three();
    run_ok("mkdir in && tar cPf in/all.tar --transform 's,^json,../\033[2Jout,' json trace");
    cr_expect_null(strchr(run("cd in && tracemill convert all.tar -o m.db").err, '\033'));
    cr_expect_str_eq(run_ok("ls . in"), ".:\nin\njson\nkernel\ntrace\n\nin:\nall.tar\nm.db\n");
}

Test(merging_files, too_many_traces_or_layers_are_refused)
{
    write_three();
    run_ok("yes json | head -n 1025 | tar cf many.tar --hard-dereference -T - && "
           "tar cf 1 json && tar cf 2 1 && tar cf 3 2 && tar cf 4 3 && tar cf 5 4");
    expect_contains(refusal("many.tar"), "more than 1,024 traces cannot be merged");
    merge("4");
    expect_contains(refusal("5"), "more than 4 layers");
}

Test(merging_files, utf16_reads_like_utf8)
{
    write_file("log",
               as_saved_on_windows("07-19 15:29:03.000 7 7 I tag: caf\xc3\xa9 \xf0\x9f\x98\x80\n"));
    static const char *const encodings[] = {"UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        run_ok("iconv -f UTF-8 -t %s log | gzip >wide", encodings[i]);
        merge("wide --strict");
        expect_rows("m.db", "SELECT msg FROM android_logs", "caf\xc3\xa9 \xf0\x9f\x98\x80");
    }
    write_file("wide", BYTES("\xff\xfeI\0/\0t\0(\0001\0)\0:\0 \0\0\xd8!\0\n\0"));
    merge("wide");
    expect_rows("m.db", "SELECT msg FROM android_logs", "\xef\xbf\xbd!");
    run_ok("echo '\xe4\xb8\xbb;run 3' | iconv -f UTF-8 -t UTF-16 >wide");
    merge("wide --strict");
    expect_rows("m.db", "SELECT name FROM stack_profile_frame", "\xe4\xb8\xbb\nrun");
}
