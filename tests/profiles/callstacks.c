#include "generated/wire/packet.h"
#include "generated/wire/profiles.h"
#include "profiles/fixtures.h"

TestSuite(profiles_callstacks, .init = enter_test_folder);

#define SAMPLE(ts, pid, iid) \
    ON_SEQUENCE(ts, "perf_sample { pid: " #pid " tid: " #pid " callstack_iid: " #iid " }")

Test(profiles_callstacks, stacks_share_their_callers)
{
    const char *db = CONVERT(STACKS, SAMPLE(1, 7, 2), SAMPLE(2, 7, 1));
    expect_rows(db, "SELECT name, build_id, start, \"end\" FROM stack_profile_mapping",
                "/lib/app.so|01fe|4096|8192");
    expect_rows(db, "SELECT name, rel_pc FROM stack_profile_frame", "main|16\nwork|32");
    expect_rows(db, "SELECT * FROM stack_profile_callsite", "0|0|NULL|0\n1|1|0|1");
}

Test(profiles_callstacks, each_process_has_its_own_mappings)
{
    const char *db = CONVERT(STACKS, SAMPLE(1, 7, 1), SAMPLE(2, 8, 1));
    expect_rows(db, "SELECT mapping FROM stack_profile_frame", "0\n1");
}

Test(profiles_callstacks, missing_parts_are_counted)
{
    const char *db = CONVERT(
        "packet { trusted_packet_sequence_id: 1 sequence_flags: 1 interned_data {"
        "  frames { iid: 1 mapping_id: 9 } frames { iid: 2 function_name_id: 9 }"
        "  callstacks { iid: 1 frame_ids: 1 } callstacks { iid: 2 frame_ids: 2 }"
        "  callstacks { iid: 3 frame_ids: 9 } callstacks { iid: 4 } } }",
        SAMPLE(1, 7, 1), SAMPLE(2, 7, 2), SAMPLE(3, 7, 3), SAMPLE(4, 7, 4), SAMPLE(5, 7, 5));
    expect_rows(db, "SELECT count(*), count(callsite_id) FROM perf_sample", "5|0");
    expect_rows(db, RAISED_AMONG("stackprofile*"),
                "stackprofile_empty_callstack|1\nstackprofile_invalid_callstack_id|1\n"
                "stackprofile_invalid_frame_id|1\nstackprofile_invalid_mapping_id|1\n"
                "stackprofile_invalid_string_id|1");
}

Test(profiles_callstacks, symbols_reach_every_mapping_of_their_module)
{
    const char *db =
        CONVERT(STACKS, SAMPLE(1, 7, 2), SAMPLE(2, 8, 2),
                "packet { module_symbols { path: '/lib/app.so' build_id: '\\x01\\xfe'"
                "  address_symbols { address: 32"
                "    lines { function_name: 'inner' source_file_name: 'a.c' line_number: 3 }"
                "    lines { function_name: 'outer' line_number: 4 } }"
                "  address_symbols { address: 99 lines { function_name: 'unused' } } } }"
                "packet { module_symbols { path: '/lib/app.so' build_id: 'other' } }");
    expect_rows(db,
                "SELECT f.mapping, s.name, source_file, line_number FROM stack_profile_frame f"
                " JOIN stack_profile_symbol s USING (symbol_set_id) ORDER BY 1, s.id",
                "0|inner|a.c|3\n0|outer|NULL|NULL\n1|inner|a.c|3\n1|outer|NULL|NULL");
    expect_rows(db, RAISED_AMONG("stackprofile*"),
                "stackprofile_invalid_frame_id|1\nstackprofile_invalid_mapping_id|1");
}

Test(profiles_callstacks, a_stack_may_be_very_deep)
{
    enum { DEPTH = 300000 };
    struct buffer sample = {0}, stack = {0};
    for (int i = 0; i < DEPTH; i++)
        put_bytes_field(&stack, InlineCallstack_frames, BYTES("\x0a\x01x"));
    put_nested(&sample, StackSample_callstack, &stack);
    expect_rows(
        convert_payload(TracePacket_stack_sample, &sample),
        "SELECT depth FROM stack_sample JOIN stack_profile_callsite c ON c.id = callsite_id",
        "299999");
}
