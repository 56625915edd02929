#include "merging/fixtures.h"

TestSuite(merging_manifest, .init = enter_test_folder);

#define MACHINES "SELECT raw_id, name FROM machine ORDER BY id"
#define SLICES_AND_MACHINES                                               \
    "SELECT s.name, m.name FROM slice s JOIN track t ON t.id = track_id " \
    "JOIN machine m ON m.id = machine_id ORDER BY ts"

/* With single quotes for double ones. */
static void write_manifest(const char *fields)
{
    struct buffer json = {0};
    buffer_printf(&json, " {'perfetto_manifest': {'version': 1, %s}}", fields);
    VEC_FOR_EACH (c, &json)
        *c = (char)(*c == '\'' ? '"' : *c);
    write_file("manifest", buffer_bytes(&json));
}

Test(merging_manifest, two_devices_stay_apart_and_meet_at_the_wall_clock)
{
    write_trace("a", PHONE INSTANT(1001, "a", ""));
    write_trace("b", SNAPSHOT(50, 50, 1689773350) INSTANT(51, "b", ""));
    write_manifest("'attributes': {'run': 7, 'by': 'lab'}, 'files': ["
                   "{'path': './a', 'machine': {'name': 'phone'}},"
                   "{'path': 'b', 'machine': {'name': 'watch'}}, {'path': 'gone'}]");
    run_ok("tar cf all.tar ./a ./b ./manifest");
    expect_contains(merge("all.tar"), "The manifest lists paths that none of the files has");
    expect_rows("m.db", TIMELINE, "1001|a\n1011|b");
    expect_rows("m.db", MACHINES, "4294967296|phone\n4294967297|watch");
    expect_rows("m.db",
                "SELECT name, int_value, str_value FROM metadata WHERE name GLOB 'manifest*'",
                "manifest_attribute.run|7|NULL\nmanifest_attribute.by|NULL|lab");
}

Test(merging_manifest, it_chooses_the_timeline_and_pins_files_to_it)
{
    write_trace("trace", PHONE INSTANT(1001, "proto", ""));
    write_file("json", JSON_TEXT);
    write_file("kernel", KERNEL_TEXT);
    write_manifest("'trace_time': {'clock': 'MONOTONIC'}, 'files': [{'path': 'trace'},"
                   "{'path': 'kernel', 'clocks': {'sync_to': {'file': 'json'}, "
                   "'offset_ns': -400000000000}},"
                   "{'path': 'json', 'clocks': {'sync_to': {'file': 'trace', 'clock': 'BOOTTIME'}, "
                   "'offset_ns': 1000000000000}}]");
    merge("trace json kernel manifest --strict");
    expect_rows("m.db", TIMELINE, "401|proto\n402|text\n405|json");
    expect_rows("m.db", FILES_WITH("tracemill_clock_not_shared"), "");
}

Test(merging_manifest, a_path_means_the_one_file_that_it_fits_best)
{
#define TWO_MACHINES(phone, watch)                                    \
    "'files': [{'path': '" phone "', 'machine': {'name': 'phone'}}, " \
    "{'path': '" watch "', 'machine': {'name': 'watch'}}]"
    run_ok("mkdir in");
    write_trace("trace", PHONE INSTANT(1001, "a", ""));
    write_trace("in/trace", PHONE INSTANT(1002, "b", ""));
    run_ok("zip -q a.zip trace && zip -qj b.zip in/trace");
    write_manifest(TWO_MACHINES("trace", "./in/trace"));
    merge("trace ./in/trace manifest");
    expect_rows("m.db", SLICES_AND_MACHINES, "a|phone\nb|watch");
    expect_contains(refusal("a.zip b.zip manifest"), "'trace' may be a.zip/trace or b.zip/trace");
    write_manifest(TWO_MACHINES("b.zip/trace", "a.zip/trace"));
    merge("a.zip b.zip manifest");
    expect_rows("m.db", SLICES_AND_MACHINES, "a|watch\nb|phone");
}

Test(merging_manifest, it_names_the_machines_in_a_trace)
{
    write_trace("a", PHONE INSTANT(1001, "host", "") INSTANT(1002, "guest", "machine_id: 9"));
    write_manifest("'files': [{'path': 'a', 'machines': [{'id': 0, 'name': 'pc'}, "
                   "{'id': 9, 'name': 'vm'}]}]");
    merge("a manifest");
    expect_rows("m.db", SLICES_AND_MACHINES, "host|pc\nguest|vm");
    write_manifest("'files': [{'path': 'a', 'machine': {'name': 'pc'}}]");
    expect_contains(refusal("a manifest"), "a: it has packets of undeclared machine id 9");
}

Test(merging_manifest, a_mistake_is_refused_with_its_cause)
{
    static const char *const mistakes[][2] = {
        {"'files': {}", "manifest: files must be an array"},
        {"'files': [7]", "missing required field: path"},
        {"'files': [", "it is not JSON"},
        {"'trace_time': {'clock': 'TAI'}", "unknown clock name: TAI"},
        {"'trace_time': {'clock': 'BOOTTIME', 'file': 'x'}", "unknown file 'x'"},
        {"'trace_time': {'clock': 'BOOTTIME', 'machine': 'x'}", "'x' alone is ambiguous"},
        {"'attributes': {'a': 1.5}", "'a' must be a string or an integer"},
        {"'files': [{'path': 'a', 'machine': {'name': ''}}]", "name must be non-empty"},
        {"'files': [{'path': 'a', 'machines': [{'id': -1}]}]", "id must be in"},
        {"'files': [{'path': 'a', 'clocks': {}}]", "missing required field: sync_to"},
        {"'files': [{'path': 'manifest', 'machine': {'name': 'm'}}]", "has no machine or clock"},
        {"'files': [{'path': 'a', 'clocks': {'sync_to': {'file': 'a', 'clock': 'BOOTTIME'}}}]",
         "a: the manifest takes it for a file with a single clock"},
        {"'files': [{'path': 'a', 'clocks': {'sync_to': {'file': 'a'}}}]", "a clock to itself"},
    };
    write_trace("a", PHONE INSTANT(1001, "a", ""));
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        write_manifest(mistakes[i][0]);
        expect_contains(refusal("a manifest"), mistakes[i][1]);
    }
    expect_contains(refusal("a manifest manifest"), "there may be only one");
    expect_contains(refusal("manifest"), "it is a manifest");
}
