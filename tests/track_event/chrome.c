#include "track_event/fixtures.h"

TestSuite(track_event_chrome, .init = enter_test_folder);

/* clang-format off */

Test(track_event_chrome, types_name_processes_and_threads)
{
    const char *db = convert_text(
        TRACK("uuid: 1 process { pid: 10 process_labels: 'tab' }"
              "  chrome_process { process_type: 2 }")
        TRACK("uuid: 2 thread { pid: 10 tid: 3 }"
              "  chrome_thread { thread_type: 8 is_sandboxed_tid: true }"));
    expect_rows(db,
                "SELECT p.name, tid >> 32, tid & 255 FROM thread t JOIN process p USING (upid)"
                " WHERE t.name = 'Compositor'",
                "Renderer|10|3");
    expect_rows(db, "SELECT key, string_value FROM process JOIN args USING (arg_set_id)",
                "chrome.process_label[0]|tab\nchrome.process_type|Renderer");
}

Test(track_event_chrome, metadata_of_several_browsers_is_kept_apart)
{
    const char *db = convert_text(
        ON_SEQUENCE(1, "chrome_metadata { chrome_version_code: 7"
                  "  field_trial_hashes { name: 1 group: 2 }"
                  "  background_tracing_metadata { scenario_name_hash: 5 } }")
        ON_SEQUENCE(2, "chrome_metadata { os_name: 'Linux' }")
        ON_SEQUENCE(3, "chrome_events { metadata { name: 'cores' int_value: 4 } }")
        ON_SEQUENCE(4, "chrome_events { metadata { name: 'cores' bool_value: true } }"));
    expect_rows(db,
                "SELECT name, ifnull(int_value, str_value) FROM metadata"
                " WHERE name GLOB 'cr-*' ORDER BY 1",
                "cr-2-cores|1\ncr-a-field_trial_hashes|{ name: 1, group: 2 } \n"
                "cr-a-playstore_version_code|7\ncr-b-os-name|Linux\n"
                "cr-background_tracing_metadata|HQUAAAA=\ncr-cores|4\ncr-scenario_name_hash|5");
}

Test(track_event_chrome, tables_at_the_end_translate_what_came_before)
{
    const char *db = convert_text(
        ON_THREAD
        INSTANT(1, "name: 'a' chrome_histogram_sample { name_hash: 5 } flow_ids: 3")
        INSTANT(2, "name: 'b' chrome_user_event { action_hash: 6 }")
        ON_SEQUENCE(3, "chrome_trigger { trigger_name_hash: 7 flow_id: 3 }")
        ON_SEQUENCE(4, "translation_table { chrome_histogram { hash_to_name { key: 5 value: 'H' } } }")
        ON_SEQUENCE(4, "translation_table { chrome_study { hash_to_name { key: 7 value: 'S' } } }")
        ON_SEQUENCE(4, "translation_table { slice_name {"
                  "  raw_to_deobfuscated_name { key: 'a' value: 'readable' } } }"));
    expect_rows(db, "SELECT name FROM slice", "readable\nb\nchrome_trigger");
    expect_rows(db, SLICE_ARGS,
                "chrome_histogram_sample.name|H\nchrome_histogram_sample.name_hash|5\n"
                "chrome_user_event.action_hash|6\n"
                "chrome_trigger.name|S\nchrome_trigger.name_hash|7");
    expect_rows(db, "SELECT slice_out, slice_in FROM flow", "0|2");
}

Test(track_event_chrome, symbols_name_mojo_methods)
{
    const char *db = convert_text(
        ON_THREAD
        ON_SEQUENCE(0, "interned_data {"
                  "  mapping_paths { iid: 1 str: 'lib.so' } build_ids { iid: 1 str: 'id' }"
                  "  mappings { iid: 1 path_string_ids: 1 build_id: 1 }"
                  "  unsymbolized_source_locations { iid: 1 mapping_id: 1 rel_pc: 64 } }")
        INSTANT(1, "chrome_mojo_event_info { mojo_interface_method_iid: 1 }")
        ON_SEQUENCE(2, "module_symbols { path: '/lib.so' build_id: 'id' address_symbols { address: 64"
                  "  lines { function_name: 'a::B::Run_Sym::IPCStableHash()' } } }"));
    expect_rows(db, SLICE_ARGS,
                "chrome_mojo_event_info.mojo_interface_tag|a.B\n"
                "chrome_mojo_event_info.mojo_method_name|a::B::Run");
}

Test(track_event_chrome, a_listed_process_with_no_descriptor_is_missing)
{
    const char *db = convert_text(
        ON_THREAD
        TRACK("uuid: 2 process { pid: 10 }")
        INSTANT(1, "chrome_active_processes { pid: [10, 20, 30] }")
        ON_SEQUENCE(900000000, "track_descriptor { uuid: 3 process { pid: 20 } }"));
    expect_rows(db,
                "SELECT pid, reliable_from FROM experimental_missing_chrome_processes"
                " JOIN process USING (upid)",
                "20|900000000\n30|NULL");
}
