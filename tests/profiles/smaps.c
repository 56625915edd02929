#include "profiles/fixtures.h"

TestSuite(profiles_smaps, .init = enter_test_folder);

#define SMAPS(content) ON_SEQUENCE(3, "smaps_packet { pid: 7 " content " }")
#define MAPPINGS \
    "SELECT path, is_deleted, aggregate_count, size_kb, pss_kb FROM process_memory_mappings"

Test(profiles_smaps, one_message_for_each_mapping)
{
    const char *db = convert_text(SMAPS(
        "entries { path: '/a (deleted)' size_kb: 8 proportional_resident_kb: 4 file_name: 'a' }"));
    expect_rows(db, MAPPINGS, "/a|1|1|8|4");
    expect_rows(db, "SELECT ts, path, file_name, module_debugid FROM profiler_smaps",
                "3|/a (deleted)|a|NULL");
}

Test(profiles_smaps, packed_by_mapping_or_by_path)
{
    const char *db = CONVERT(
        SMAPS("packed_entries { string_table: ['a', 'b'] name_id: [1, 1] size_kb: [4, 8] }"),
        SMAPS(
            "packed_entries { string_table: ['c', 'd'] aggregate_count: [2, 3] pss_kb: [5, 6] }"));
    expect_rows(db, MAPPINGS, "b|0|1|4|0\nb|0|1|8|0\nc|0|2|0|5\nd|0|3|0|6");
    expect_rows(db, RAISED_AMONG("smaps*"), "");
}

Test(profiles_smaps, arrays_that_do_not_fit_are_counted)
{
    const char *db =
        CONVERT(SMAPS("packed_entries { string_table: 'short' name_id: [0, 0] size_kb: 4 }"),
                SMAPS("packed_entries { string_table: 'long' name_id: 0 size_kb: [4, 8] }"),
                SMAPS("packed_entries { string_table: 'unnamed' name_id: 1 }"));
    expect_rows(db, "SELECT path FROM profiler_smaps", "short\nlong");
    expect_rows(db, RAISED_AMONG("smaps*"), "smaps_parser_errors|3");
}
