#include "lab/phrases.h"
#include "sql/functions/fixtures.h"

TestSuite(profile_command, .init = enter_test_folder);

#define expect_folded(target, options, lines)                                                 \
    do {                                                                                      \
        const char *given_ = run_ok("tracemill profile %s --format folded " options, target); \
        cr_expect_str_eq(given_, lines, "%s gave:\n%s", options, given_);                     \
    } while (0)

static void expect_failure(const char *target, const char *options, int status, const char *part)
{
    struct run result = run("tracemill profile %s %s", target, options);
    cr_expect_eq(result.status, status, "%s: %s", options, result.err);
    expect_contains(result.err, part);
}

#define PROCESSES                                                 \
    "packet { process_tree { processes { pid: 7 cmdline: 'app' }" \
    "  threads { tid: 8 tgid: 7 name: 'render' } processes { pid: 9 cmdline: 'daemon' } } }"
#define SAMPLE(ts, pid, tid, stack) \
    ON_SEQUENCE(ts, "perf_sample { pid: " #pid " tid: " #tid " callstack_iid: " #stack " }")
#define THREE_SECONDS                                                   \
    PROCESSES, STACKS, SAMPLE(1, 7, 7, 1), SAMPLE(1000000001, 7, 8, 2), \
        SAMPLE(2000000001, 7, 8, 2), SAMPLE(3000000001, 9, 9, 2)

Test(profile_command, cpu_samples_are_grouped_and_picked)
{
    const char *db = CONVERT(THREE_SECONDS);
    expect_folded(db, "", "app;main 1\napp;main;work 2\ndaemon;main;work 1\n");
    expect_folded(db, "--by nothing", "main 1\nmain;work 3\n");
    expect_folded(db, "--by thread --process 7", "app;[tid 7];main 1\napp;render;main;work 2\n");
    expect_folded(db, "--thread 'ren*' --from 1.5", "app;main;work 1\n");
    expect_folded(db, "--process 'a*' --to 0.5", "app;main 1\n");
    expect_failure(db, "--process none", 1, "has CPU samples, but the options pick none");
    expect_failure(db, "--kind heap", 1, "has no heapprofd allocations; it has --kind cpu");
    expect_failure(db, "--measure weight", 1, "add up to 0");
}

Test(profile_command, names_are_demangled_or_made_up)
{
    const char *db = CONVERT(STACKS, SAMPLE(1, 7, 7, 2));
    query(db, "UPDATE stack_profile_frame SET name = iif(name = 'main', '_ZN3app3RunEi', '')");
    expect_folded(db, "", "[pid 7];app::Run(int);app.so+0x20 1\n");
}

Test(profile_command, samples_may_have_weights)
{
    const char *db =
        CONVERT(STACKS_PACKET,
                "trace_packet_defaults { stack_sample_defaults { source: 'spy'"
                "  primary_descriptor { name: 'wall' } } } }",
                ON_SEQUENCE(5, "stack_sample { callstack_iid: 1 primary_weight: 30 }"),
                ON_SEQUENCE(6, "stack_sample { callstack_iid: 1 primary_weight: 12 }"));
    expect_folded(db, "--source wall", "[no process];main 2\n");
    expect_folded(db, "--measure weight", "[no process];main 42\n");
}

#define DUMP(index, heap, totals)                                                           \
    ON_SEQUENCE(1, "profile_packet { index: " #index " process_dumps { pid: 7 timestamp: 1" \
                   " heap_name: '" heap "' samples { callstack_id: 2 " totals " } } }")

Test(profile_command, heaps_are_kept_apart)
{
    const char *db = CONVERT(
        PROCESSES, CLOCKS, STACKS,
        DUMP(0, "malloc", "alloc_count: 3 self_allocated: 100 free_count: 1 self_freed: 30"),
        DUMP(1, "arena", "alloc_count: 1 self_allocated: 5"));
    expect_folded(db, "", "arena;app;main;work 5\nmalloc;app;main;work 70\n");
    expect_folded(db, "--source malloc --measure objects", "app;main;work 2\n");
    expect_folded(db, "--source malloc --measure allocated-bytes", "app;main;work 100\n");
    expect_folded(db, "--source malloc --measure allocated-objects", "app;main;work 3\n");
}

/* A root, and a chain of objects of 8 bytes below it, whose class changes if `alternates`. */
static const char *convert_chain(int length, bool alternates)
{
    struct buffer text = {0};
    buffer_printf(&text, "packet { trusted_packet_sequence_id: 1 timestamp: 5 heap_graph { pid: 7"
                         " types { id: 1 class_name: 'List' } types { id: 2 class_name: 'A' }"
                         " types { id: 3 class_name: 'B' } field_names { iid: 1 str: 'next' }"
                         " roots { root_type: ROOT_JNI_GLOBAL object_ids: 1 }");
    for (int id = 1; id <= length + 1; id++)
        buffer_printf(&text,
                      "objects { id: %d type_id: %d self_size: 8 reference_field_id: 1"
                      " reference_object_id: %d }",
                      id, id == 1 ? 1 : 2 + (alternates && id % 2), id > length ? 0 : id + 1);
    return CONVERT(PROCESSES, text.items, "} }");
}

Test(profile_command, long_chains_in_a_heap_graph_are_folded)
{
    const char *db = convert_chain(1000, false);
    expect_folded(db, "", "app;List [ROOT_JNI_GLOBAL] 8\napp;List [ROOT_JNI_GLOBAL];A 8000\n");
    expect_folded(db, "--measure objects --by nothing | tail -1",
                  "List [ROOT_JNI_GLOBAL];A 1000\n");
    expect_folded(convert_chain(1000, true), "--measure objects | tail -1 | sed 's/.*;//'",
                  "[deeper frames] 491\n");
}

Test(profile_command, slices_count_their_own_time)
{
    const char *db =
        CONVERT(TRACKS, BEGIN(1, 1000, "frame", ""), SLICE(1, 1100, 1400, "paint", ""),
                SLICE(1, 1500, 1600, "paint", ""), END(1, 2000), BEGIN(2, 1900, "open;\\n", ""));
    expect_folded(db, "--by nothing", "frame 600\nframe;paint 400\nopen:\\x0a 100\n");
    expect_folded(db, "--by nothing --from 2e-7 --to 5e-7", "frame 100\nframe;paint 200\n");
    expect_folded(db, "--by nothing --measure count", "frame 1\nframe;paint 2\nopen:\\x0a 1\n");
}

Test(profile_command, cpu_time_is_that_of_the_thread)
{
    write_file("trace.json",
               BYTES("[{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":9,"
                     "\"tts\":0,\"tdur\":5},{\"ph\":\"X\",\"name\":\"b\",\"pid\":1,\"tid\":1,"
                     "\"ts\":1,\"dur\":4,\"tts\":1,\"tdur\":2}]"));
    expect_folded("trace.json", "--measure cpu-time", "[pid 1];a 3000\n[pid 1];a;b 2000\n");
}

Test(profile_command, the_default_kind_names_the_others)
{
    const char *db = CONVERT(TRACKS, SLICE(1, 1, 5, "a", ""), STACKS, SAMPLE(9, 7, 7, 1));
    struct run result = run("tracemill profile %s --format folded", db);
    cr_expect_str_eq(result.out, "[pid 7];main 1\n");
    expect_contains(result.err, "showing its CPU samples; it has --kind slices too");
    expect_folded(db, "--measure time", "[no process];a 4\n");
    expect_failure(CONVERT(TRACKS), "", 1, "has no CPU samples, heapprofd allocations");
}

/* The label `old` has two traces and `now` has one. */
static void make_archive(void)
{
    run_ok("mkdir old now");
    write_file("old/1",
               text_trace(TRACKS SLICE(1, 0, 10, "kept", "") SLICE(1, 20, 26, "gone", "")));
    write_file("old/2", text_trace(TRACKS SLICE(1, 0, 30, "kept", "")));
    write_file("now/1",
               text_trace(TRACKS SLICE(1, 0, 50, "kept", "") SLICE(1, 60, 61, "added", "")));
    run_ok("tracemill batch old -o archive --tag label=old && tracemill batch now -o archive --tag "
           "label=now");
}

Test(profile_command, an_archive_is_summed_or_compared)
{
    make_archive();
    expect_folded("archive", "--by nothing", "added 1\ngone 6\nkept 90\n");
    expect_folded("archive", "--by nothing --where \"label = 'old' -- comment\"",
                  "gone 6\nkept 40\n");
    expect_folded("archive", "--by nothing --base old --new now",
                  "added 0 1\ngone 3 0\nkept 20 50\n");
    const char *picture = run_ok("tracemill profile archive --base old --new now");
    expect_contains(picture, "23 ns → 51 ns (+121.7%) · from old (2, scaled to 1) to now");
    expect_contains(picture, "kept\n20 ns → 50 ns (+150.0%)</title>"
                             "<rect width=\"100%\" height=\"100%\" fill=\"hsl(4,");
    expect_failure("archive", "--base odl --new now", 1, "no converted trace with the label odl");
    expect_failure("archive", "--where nonsense", 1, "no such column");
}

Test(profile_command, traces_of_different_heaps_get_a_note)
{
    run_ok("mkdir traces");
    write_file("traces/1", text_trace(CLOCKS STACKS DUMP(0, "malloc", "self_allocated: 1")));
    write_file("traces/2", text_trace(CLOCKS STACKS DUMP(0, "arena", "self_allocated: 2")));
    run_ok("tracemill batch traces -o archive");
    expect_failure("archive", "", 0, "different events or heaps; --source picks one");
    struct run result = run("tracemill profile archive --source 'a*'");
    expect_contains(result.out, "Total 2 B · sum of 2 traces · source arena</text>");
    cr_expect_str_eq(result.err, "");
}

Test(profile_command, an_unreadable_trace_costs_only_itself)
{
    make_archive();
    run_ok("echo junk >archive/%s",
           query("archive/catalog.db", "SELECT path FROM trace WHERE source GLOB '*old/1'"));
    struct run result = run("tracemill profile archive --by nothing --format folded");
    cr_expect_eq(result.status, 1);
    cr_expect_str_eq(result.out, "added 1\nkept 80\n");
    expect_contains(result.err, "old/1: ");
    expect_contains(result.err, "lacks 1 of the traces");
}

Test(profile_command, the_ending_picks_the_format)
{
    const char *db = CONVERT(THREE_SECONDS);
    run_ok("for file in a.folded a.pb.gz a.any; do tracemill profile %s -o $file; done", db);
    expect_contains(read_file("a.folded").data, "app;main 1\n");
    expect_contains(read_file("a.any").data, "<svg x=\"75%\" y=\"18\" width=\"25%\"");
    cr_expect_str_eq(run_ok("gzip -d <a.pb.gz | grep -aoE 'daemon|samples'"), "daemon\nsamples\n");
}

Test(profile_command, names_stay_text_in_the_picture)
{
    const char *db = CONVERT(TRACKS, SLICE(1, 1, 5, "<script>&]]>\\x01\\xff\\xef\\xbf\\xbe", ""));
    expect_contains(run_ok("tracemill profile %s", db), ">&#60;script&#62;&#38;]]&#62;���</text>");
}

Test(profile_command, mistakes_are_refused)
{
    write_file("trace", text_trace(TRACKS SLICE(1, 1, 5, "a", "")));
    expect_failure("trace", "-o ./trace", 2, "looks like its input");
    expect_failure("trace", "--kind heap --measure time", 2, "heap has no measure 'time'");
    expect_failure("trace", "--kind heap --thread 1", 2, "have no threads");
    expect_failure("trace", "--base a", 2, "go together");
    expect_failure("trace", "--where 1", 1, "is no folder");
    expect_failure("trace", "-o none/a.svg", 1, "cannot write none/a.svg");
    expect_failure("none", "", 1, "none");
}

Test(profile_command, sums_need_no_process_and_may_have_fractions)
{
    run_ok("mkdir in && printf 'a;b 2\\na;c 1\\n' >in/1 && printf 'a;b 0.25\\na 1e-5\\n' >in/2");
    expect_folded("in/2", "--by thread", "a 0.00001\na;b 0.25\n");
    run_ok("tracemill batch in -o archive");
    expect_folded("archive", "", "a 0.00001\na;b 2.25\na;c 1\n");
    expect_contains(run_ok("tracemill profile archive"), "Total 3.25001 · sum of 2 traces</text>");
    expect_failure("in/1", "--kind sums --from 1", 2, "have no processes or times");
    run_ok("printf 'a;b 1e30\\n' >huge");
    expect_failure("huge", "", 1, "add up to more than");
}

/* A pprof file with the sample types "objects" and "space", and one sample in the function "f". */
static void write_pprof(const char *path, const char *unit, int space)
{
    write_file(path,
               text_trace(pool_printf(
                   "1 { 1: 1 2: 2 } 1 { 1: 3 2: 4 } 2 { 1: 1 2: 3 2: %d } 5 { 1: 1 2: 5 }"
                   "4 { 1: 1 4 { 1: 1 } } 6: '' 6: 'objects' 6: 'count' 6: 'space' 6: '%s' 6: 'f'",
                   space, unit)));
}

Test(profile_command, one_sample_type_is_shown_at_a_time)
{
    write_pprof("heap", "bytes", 5000);
    struct run result = run("tracemill profile heap");
    expect_contains(result.out, ">heap: space</text>");
    expect_contains(result.out, "Total 5.0 kB</text>");
    expect_contains(result.err, "showing space; --source picks one of its others: objects");
    expect_folded("heap", "--source 'obj*'", "f 3\n");
    expect_folded("heap", "--source '*'", "f 5000\n");
    expect_failure("heap", "--source cpu", 1, "has no source 'cpu'; it has space, objects");
    expect_contains(run_ok("tracemill profile heap --format pprof | gzip -d | tr -cd a-z"),
                    "spacebytes");
    write_pprof("pages", "pages", 7);
    expect_contains(run_ok("tracemill profile pages"), ">pages: space, in pages</text>");
}

Test(profile_command, unlike_units_and_negative_sums_are_not_added)
{
    run_ok("mkdir in && echo 'g;h 1' >in/4");
    write_pprof("in/1", "bytes", 10);
    write_pprof("in/2", "pages", 200);
    write_pprof("in/3", "bytes", -3);
    run_ok("tracemill batch in -o archive");
    struct run result = run("tracemill profile archive --format folded");
    cr_expect_eq(result.status, 1);
    cr_expect_str_eq(result.out, "f 10\n");
    expect_contains(result.err, "in/2: it has space in pages, and the first trace in bytes");
    expect_contains(result.err, "those without space are left out (1 of 4)");
    expect_contains(result.err, "negative are left out");
}

Test(profile_command, side_files_are_taken_only_for_what_the_traces_lack)
{
    run_ok("mkdir in && echo 'a;b 2' >in/0 && echo '05-06 12:00:01.000 1 1 I T: m' >in/logcat");
    write_file("in/1", text_trace(TRACKS SLICE(1, 0, 10, "work", "")));
    run_ok("tracemill batch in -o archive");
    expect_folded("archive", "--by nothing", "work 10\n");
    expect_failure("archive", "", 0, "beside its traces are left out (1)");
    expect_folded("archive", "--kind sums", "a;b 2\n");
    expect_folded("archive", "--where \"format = 'collapsed_stack'\"", "a;b 2\n");
}

Test(profile_command, only_damaged_traces_that_add_something_get_a_note)
{
    run_ok("mkdir in && printf 'a;b 2\\na;c' >in/1");
    write_pprof("in/2", "bytes", 10);
    run_ok("tracemill batch in -o archive");
    expect_failure("archive", "--source samples", 0, "damaged traces count too (1 of 1)");
    cr_expect_null(strstr(run("tracemill profile archive --source space").err, "damaged"));
}

Test(profile_command, functions_without_a_name_go_by_their_place)
{
    write_file(
        "p", BYTES("{\"nodes\":[{\"id\":1,\"callFrame\":{\"functionName\":\"\",\"url\":"
                   "\"file:///lib/a.js\",\"lineNumber\":6}}],\"samples\":[1],\"timeDeltas\":[5]}"));
    expect_folded("p", "", "JavaScript;[anonymous a.js:7] 1\n");
}

Test(profile_command, perf_is_shown_by_period_and_one_event_at_a_time)
{
    write_file("script", BYTES("app 7/7 [001] 5.000001: 2000 cpu-clock:\n\t1f main (/app)\n\n"
                               "app 7/7 [001] 5.000002: 30 faults:\n\t2f touch (/app)\n\n"
                               "app 7/7 [001] 5.000003: 500 cpu-clock:\n\t1f main (/app)\n\n"));
    expect_folded("script", "", "app;main 2500\n");
    expect_folded("script", "--source faults", "app;touch 30\n");
    expect_folded("script", "--measure samples", "cpu-clock;app;main 2\nfaults;app;touch 1\n");
    const struct run result = run("tracemill profile script");
    expect_contains(result.out, "Total 2.50 µs</text>");
    expect_contains(result.err, "showing cpu-clock; --source picks one of its others: faults");
    write_file("bare", BYTES("app 7/7 [001] 5.000001: cpu-clock:\n\t1f main (/app)\n\n"));
    expect_contains(run_ok("tracemill profile bare"), "Total 1</text>");
}

Test(profile_command, method_traces_keep_their_cpu_time_in_a_table_of_their_own)
{
    const char *db = CONVERT(TRACKS, SLICE(1, 10, 90, "a", ""));
    query(db, "INSERT INTO art_method_cpu_time VALUES (0, 5, 30, 0)");
    expect_folded(db, "--by nothing --measure cpu-time", "a 30\n");
}

Test(profile_command, a_database_of_the_first_release_is_drawn)
{
    run_ok("gzip -dc %s >old.db", source_path("tests/core/trace-v1.db.gz"));
    expect_contains(run_ok("tracemill profile old.db"), "old.db: wall time of slices");
    expect_failure("old.db", "--kind sums", 1, "has no sums; it has --kind slices");
}
