/* Clocks and sequence state, end to end. */
#include "support/text_trace.h"

TestSuite(core_time, .init = enter_test_folder);

#define ON(sequence, rest) "packet { trusted_packet_sequence_id: " #sequence " " rest " }"
#define INSTANT(name) " track_event { type: TYPE_INSTANT name: '" name "' }"
#define SNAPSHOT(clock, ns) \
    "clock_snapshot { clocks { " clock " } clocks { clock_id: 6 timestamp: " #ns " } }"

static const char slices[] = "SELECT group_concat(name || '@' || ts, ' ') FROM slice";
static const char raised[] =
    "SELECT group_concat(name, ' ') FROM stats WHERE value AND severity != 'info'";

Test(core_time, incremental_clocks_belong_to_their_sequence)
{
    const char *db = convert_text(
        ON(1, SNAPSHOT("clock_id: 64 timestamp: 10 is_incremental: true unit_multiplier_ns: 1000",
                       50000)) ON(2, SNAPSHOT("clock_id: 64 timestamp: 0", 70000))
            ON(1, "trace_packet_defaults { timestamp_clock_id: 64 }")
                ON(1, "timestamp: 2" INSTANT("a"))
                    ON(2, "timestamp: 5 timestamp_clock_id: 64" INSTANT("other"))
                        ON(1, "timestamp: 1 trigger { trigger_name: 'whole' }")
                            ON(1, "timestamp: 53500 timestamp_clock_id: 6" INSTANT("absolute"))
                                ON(1, "timestamp: 3" INSTANT("b")));
    expect_rows(db, slices, "a@52000 whole@53000 absolute@53500 b@56000 other@70005");
}

Test(core_time, a_packet_waits_for_its_snapshot_and_is_counted_if_none_comes)
{
    const char *db =
        convert_text(ON(1, SNAPSHOT("clock_id: 3 timestamp: 0", 10))
                         ON(1, "timestamp: 5 timestamp_clock_id: 200" INSTANT("early"))
                             ON(1, "timestamp: 5 timestamp_clock_id: 201" INSTANT("lost"))
                                 ON(1, SNAPSHOT("clock_id: 200 timestamp: 0", 1000)));
    expect_rows(db, slices, "early@1005");
    expect_rows(
        db, raised,
        "clock_sync_failure_undeferrable_packet_loss clock_sync_failure_unknown_source_clock");
}

Test(core_time, a_packet_with_no_time_takes_the_latest_before_it)
{
    const char *db = convert_text(
        "packet { ftrace_events { cpu: 0 event { timestamp: 700 pid: 1 print { buf: 'x' } } } }" ON(
            1, "timestamp: 300" INSTANT("before")) ON(2, "trigger { trigger_name: 'untimed' }")
            ON(1, "timestamp: 900" INSTANT("after")));
    expect_rows(db, slices, "before@300 untimed@700 after@900");
}

Test(core_time, packets_that_need_lost_state_are_skipped_until_it_is_cleared)
{
    const char *db = convert_text(ON(1, "sequence_flags: 3 timestamp: 1" INSTANT("first")) ON(
        1, "sequence_flags: 2 previous_packet_dropped: 1 timestamp: 2" INSTANT("skipped"))
                                      ON(1, "timestamp: 3" INSTANT("stateless"))
                                          ON(1, "sequence_flags: 3 timestamp: 4" INSTANT(
                                                    "again")) "packet { trace_stats { writer_stats "
                                                              "{ sequence_id: 1 buffer: 2 } } }");
    expect_rows(db, slices, "first@1 stateless@3 again@4");
    expect_rows(
        db, raised,
        "packet_skipped_seq_needs_incremental_state_invalid traced_buf_sequence_packet_loss");
}

Test(core_time, of_two_ways_to_trace_time_the_lower_numbered_clock_is_taken)
{
    const char *db = convert_text(
        "packet { clock_snapshot { clocks { clock_id: 6 timestamp: 1000 } clocks { clock_id: 5 }"
        "  clocks { clock_id: 3 } } }"
        "packet { clock_snapshot { clocks { clock_id: 200 } clocks { clock_id: 5 timestamp: 50 }"
        "  clocks { clock_id: 3 timestamp: 30 } } }"
        "packet { timestamp: 1 timestamp_clock_id: 200 trigger { trigger_name: 'a' } }");
    expect_rows(db, slices, "a@1031");
}
