#include "support/rows.h"

TestSuite(winscope_windows, .init = enter_test_folder);

static const char *answer(const char *db, const char *module, const char *sql)
{
    return run_ok("tracemill query %s --format csv 'INCLUDE PERFETTO MODULE %s; %s'", db, module,
                  sql);
}

Test(winscope_windows, a_transition_is_put_together_from_its_packets)
{
#define NEWS(fields) "packet { shell_transition { " fields " } }"
    const char *db = convert_text(
        NEWS("id: 1 dispatch_time_ns: 20 handler: 2") NEWS("id: 2 wm_abort_time_ns: 5")
            NEWS("id: 1 send_time_ns: 10 changes { layer_id: 7 }") NEWS("id: 1 finish_time_ns: 50")
                NEWS("id: 3 dispatch_time_ns: 30 shell_abort_time_ns: 31")
                    NEWS("id: 4 merge_time_ns: 9") "packet { shell_handler_mappings { mapping { "
                                                   "id: 2 name: 'Split' } } }");
    expect_rows(
        db,
        "SELECT transition_id, ts, status, duration_ns, handler_name"
        " FROM window_manager_shell_transitions"
        " LEFT JOIN window_manager_shell_transition_handlers ON handler = handler_id ORDER BY 1",
        "1|10|played|30|Split\n2|0|aborted|NULL|NULL\n3|30|NULL|NULL|NULL\n4|0|merged|NULL|NULL");
    expect_rows(db,
                "SELECT key FROM window_manager_shell_transitions JOIN args USING (arg_set_id)"
                " WHERE transition_id = 1 ORDER BY 1",
                "changes[0].layer_id\ndispatch_time_ns\nfinish_time_ns\nhandler\nid\nsend_time_ns");
}

Test(winscope_windows, transactions_keep_all_their_fields)
{
    const char *db = convert_text("packet { timestamp: 4 surfaceflinger_transactions { vsync_id: 8"
                                  " transactions { layer_changes { layer_id: 3 } } 99: 1 } }");
    expect_rows(db, "SELECT ts, vsync_id FROM surfaceflinger_transactions", "4|8");
    expect_rows(db, ARGS_OF("surfaceflinger_transactions"),
                "transactions[0].layer_changes[0].layer_id|3\nvsync_id|8");
    expect_rows(db, RAISED, "tracemill_winscope_fields_skipped|1");
}

Test(winscope_windows, views_and_input_methods_have_modules_and_the_rest_is_counted)
{
    const char *db = convert_text(
        "packet { timestamp: 1 trusted_packet_sequence_id: 1 sequence_flags: 1 interned_data {"
        " viewcapture_package_name { iid: 1 str: 'app' } viewcapture_class_name { iid: 1 str: "
        "'Row' } }"
        " winscope_extensions { viewcapture { package_name_iid: 1"
        "  views { parent_id: -1 width: 1 height: 1 class_name_iid: 1 }"
        "  views { id: 1 visibility: 4 class_name_iid: 2 }"
        "  views { id: 2 parent_id: 1 width: 1 height: 1 class_name_iid: 1 } } } }"
        "packet { timestamp: 2 winscope_extensions { inputmethod_service { where: 'show' } } }"
        "packet { timestamp: 3 winscope_extensions { windowmanager { } } }");
    expect_contains(
        answer(db, "android.winscope.viewcapture",
               "SELECT package_name, node_id, is_visible, class_name FROM android_viewcapture c"
               " JOIN android_viewcapture_view ON snapshot_id = c.id ORDER BY 2"),
        "app,0,1,Row\napp,1,0,STRING DE-INTERNING ERROR\napp,2,0,Row\n");
    expect_contains(answer(db, "android.winscope.inputmethod",
                           "SELECT ts, key, string_value FROM android_inputmethod_service"
                           " JOIN args USING (arg_set_id)"),
                    "2,where,show\n");
    expect_rows(db, "SELECT name, idx FROM stats WHERE value ORDER BY 1",
                "interned_data_tokenizer_errors|NULL\n"
                "tracemill_winscope_sources_skipped|6\n"
                "winscope_viewcapture_missing_interned_string_parse_errors|NULL");
}

Test(winscope_windows, feature_flags_are_listed_unless_the_device_failed_to)
{
    const char *db =
        convert_text("packet { timestamp: 1 android_aflags { 1 { 2: 'fast' 5: 'on' 7: 2 8: 77 } } }"
                     "packet { timestamp: 2 android_aflags { 2: 'denied' } }");
    expect_contains(
        answer(db, "android.aflags",
               "SELECT ts, name, value, permission, value_picked_from FROM android_aflags"),
        "1,fast,on,read-write,unspecified\n");
    expect_rows(db, RAISED, "android_aflags_errors|1");
}
