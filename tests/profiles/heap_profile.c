#include "profiles/fixtures.h"

TestSuite(profiles_heap_profile, .init = enter_test_folder);

#define DUMP(index, ts, content)                                                                \
    ON_SEQUENCE(ts, "profile_packet { index: " #index " process_dumps { pid: 7 timestamp: " #ts \
                    " " content " } }")
#define TOTALS(allocated, freed)                                                                   \
    " samples { callstack_id: 2 alloc_count: 2 self_allocated: " #allocated " self_freed: " #freed \
    " }"
#define CHANGES "SELECT ts, heap_name, count, size FROM heap_profile_allocation"

Test(profiles_heap_profile, rows_are_changes_between_dumps)
{
    const char *db = CONVERT(CLOCKS, STACKS,
                             DUMP(0, 10, "heap_name: 'malloc' start_timestamp: 4" TOTALS(100, 0)),
                             DUMP(1, 20, "heap_name: 'malloc'" TOTALS(150, 30)),
                             DUMP(2, 30, "heap_name: 'malloc'" TOTALS(140, 30)));
    expect_rows(db, CHANGES, "1010|malloc|2|100\n1020|malloc|0|50\n1020|malloc|0|-30");
    expect_rows(db, "SELECT ts, ts_end, dur FROM heap_profile",
                "1004|1010|6\n1020|1020|0\n1030|1030|0");
    expect_rows(db, RAISED_AMONG("heapprofd_m*"), "heapprofd_malformed_packet|1");
}

Test(profiles_heap_profile, the_java_heap_has_no_frees)
{
    const char *db =
        CONVERT(CLOCKS, STACKS, DUMP(0, 10, "heap_name: 'com.android.art'" TOTALS(100, 40)));
    expect_rows(db, CHANGES, "1010|com.android.art|2|100");
}

Test(profiles_heap_profile, callstacks_may_follow_in_the_dump_itself)
{
    const char *db = CONVERT(
        CLOCKS,
        ON_SEQUENCE(1, "profile_packet { continued: true process_dumps { pid: 7"
                       "  samples { callstack_id: 1 self_allocated: 5 }"
                       "  samples { callstack_id: 2 self_allocated: 6 } } }"),
        ON_SEQUENCE(2,
                    "profile_packet { index: 1 strings { iid: 1 str: 'f' }"
                    "  mappings { iid: 1 path_string_ids: 1 }"
                    "  frames { iid: 1 function_name_id: 1 mapping_id: 1 }"
                    "  callstacks { iid: 1 frame_ids: 1 } callstacks { iid: 2 frame_ids: 1 } }"));
    expect_rows(db, "SELECT heap_name, size, " LEAF " FROM heap_profile_allocation",
                "unknown|5|f\nunknown|6|f");
}

Test(profiles_heap_profile, trouble_while_recording_is_counted)
{
    const char *db = CONVERT(CLOCKS, STACKS,
                             DUMP(3, 10,
                                  "disconnected: true client_error: CLIENT_ERROR_HIT_TIMEOUT"
                                  " sampling_interval_bytes: 8 orig_sampling_interval_bytes: 2"),
                             ON_SEQUENCE(20, "profile_packet { index: 4 continued: true"
                                             "  process_dumps { pid: 7 " TOTALS(1, 0) " } }"));
    expect_rows(db, CHANGES, "");
    expect_rows(db, RAISED_AMONG("*heap*"),
                "heapprofd_buffer_overran|1\nheapprofd_client_disconnected|1\n"
                "heapprofd_client_error|1\nheapprofd_last_profile_timestamp|20\n"
                "heapprofd_missing_packet|1\nheapprofd_sampling_interval_adjusted|6\n"
                "tracemill_heap_dumps_unfinished|1");
}
