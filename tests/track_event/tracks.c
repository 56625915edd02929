#include "track_event/fixtures.h"

TestSuite(track_event_tracks, .init = enter_test_folder);

/* clang-format off */

Test(track_event_tracks, take_their_scope_from_an_ancestor_declared_anywhere)
{
    const char *db = convert_text(
        INSTANT(1, "track_uuid: 3")
        TRACK("uuid: 3 parent_uuid: 2 name: 'leaf'")
        TRACK("uuid: 2 parent_uuid: 1 name: 'group'")
        TRACK("uuid: 1 process { pid: 10 process_name: 'app' }"));
    expect_rows(db,
                "SELECT t.name, type, t.parent_id, p.name FROM process_track t"
                " JOIN process p USING (upid)",
                "NULL|process_track_event|NULL|app\ngroup|process_merged_track_event|NULL|app\n"
                "leaf|process_merged_track_event|1|app");
}

Test(track_event_tracks, siblings_share_rows_unless_they_overlap_or_refuse)
{
    const char *db = convert_text(
        TRACK("uuid: 4 name: 'job' sibling_merge_behavior: SIBLING_MERGE_BEHAVIOR_NONE")
        BEGIN(1, "track_uuid: 1 name: 'job'")
        BEGIN(2, "track_uuid: 2 name: 'job'")
        END(3, "track_uuid: 1")
        INSTANT(4, "track_uuid: 3 name: 'job'")
        INSTANT(5, "track_uuid: 4")
        INSTANT(6, ""));
    expect_rows(db, "SELECT track_id, t.name FROM slice JOIN track t ON t.id = track_id ORDER BY ts",
                "0|job\n1|job\n0|job\n2|job\n3|Default Track");
}

Test(track_event_tracks, a_second_uuid_for_a_tid_is_a_new_thread)
{
    const char *db = convert_text(
        TRACK("uuid: 1 thread { pid: 10 tid: 11 thread_name: 'first' }")
        ON_SEQUENCE(5, "track_descriptor { uuid: 2 thread { pid: 10 tid: 11 thread_name: 'second' } }")
        INSTANT(6, "track_uuid: 1")
        INSTANT(7, "track_uuid: 2"));
    expect_rows(db, "SELECT thread_name, tid FROM thread_slice ORDER BY ts", "first|11\nsecond|11");
}

Test(track_event_tracks, broken_descriptors_are_counted)
{
    const char *db = convert_text(
        TRACK("name: 'no uuid'")
        TRACK("uuid: 0 parent_uuid: 5")
        TRACK("uuid: 1 thread { pid: 10 }")
        TRACK("uuid: 2 process {}")
        TRACK("uuid: 3")
        TRACK("uuid: 3 counter {}")
        TRACK("uuid: 4 parent_uuid: 4")
        TRACK("uuid: 6 parent_uuid: 99")
        TRACK("uuid: 7 child_ordering: 40"));
    expect_rows(db, FAULTS,
                "track_descriptor_conflicting_reservation|1\n"
                "track_descriptor_default_track_with_parent|1\n"
                "track_descriptor_invalid_child_ordering|1\n"
                "track_descriptor_missing_uuid|1\n"
                "track_descriptor_process_missing_pid|1\n"
                "track_descriptor_thread_missing_pid_tid|1\n"
                "track_event_parser_errors|2\n"
                "track_event_track_hierarchy_loop|1\n"
                "track_hierarchy_missing_uuid|1");
}

Test(track_event_tracks, ancestry_has_a_limit)
{
    struct buffer text = {0};
    for (int uuid = 1; uuid <= 100; uuid++)
        buffer_printf(&text, TRACK("uuid: %d parent_uuid: %d"), uuid, uuid - 1);
    buffer_printf(&text, INSTANT(1, "track_uuid: 99") INSTANT(2, "track_uuid: 100"));
    const char *db = convert_text(text.items);
    VEC_FREE(&text);
    expect_rows(db, "SELECT ts, (SELECT count(*) FROM track) FROM slice", "1|99");
    expect_rows(db, FAULTS, "track_event_parser_errors|2\ntrack_event_track_hierarchy_too_deep|2");
}
