/* Every legal encoding of a trace gives the same rows. */
#include "core/fixtures.h"
#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "wire/reencode.h"
#include "wire/rewrite.h"

TestSuite(wire_encodings, .init = enter_test_folder);

/* The size of the file, and the uuid that is made from it, do differ. */
static uint64_t digest_of_rows(struct bytes trace)
{
    const char *db = convert_bytes(trace);
    query(db, "DELETE FROM _string WHERE text LIKE '________-____-____-____-____________'");
    query(db, "DELETE FROM metadata WHERE name IN ('trace_uuid', 'trace_size_bytes')");
    query(db, "UPDATE trace_file SET size = NULL");
    return database_digest(db);
}

static void expect_same_rows(struct bytes trace, uint64_t seed_count)
{
    const uint64_t usual = digest_of_rows(trace);
    for (uint64_t number = 1; number <= seed_count; number++) {
        struct buffer other = {0};
        uint64_t seed = number;
        reencode(MESSAGE_Trace, trace, &seed, &other);
        cr_expect_not(bytes_equal(buffer_bytes(&other), trace));
        cr_expect_eq(digest_of_rows(buffer_bytes(&other)), usual, "seed %d", (int)number);
        VEC_FREE(&other);
    }
}

Test(wire_encodings, large_traces)
{
    static const enum synthetic_shape shapes[] = {SYNTHETIC_LINUX, SYNTHETIC_CHROME};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        write_synthetic("trace", (struct synthetic){shapes[i], 200 * KIB});
        expect_same_rows(read_file("trace"), 2);
    }
}

Test(wire_encodings, nested_messages_of_every_reader)
{
    struct buffer text = {0};
    for (int ts = 100; ts < 2000; ts += 100)
        buffer_printf(
            &text,
            "packet { trusted_packet_sequence_id: 1 sequence_flags: 1 interned_data { event_names "
            "{ "
            "iid: 1 name: 'interned' } log_message_body { iid: 1 body: 'said' } }"
            " trace_packet_defaults { track_event_defaults { track_uuid: 5 } }"
            " track_descriptor { uuid: 5 thread { pid: 1 tid: 2 thread_name: 'main' } } }"
            "packet { trusted_packet_sequence_id: 1 timestamp: %1$d sequence_flags: 2 track_event {"
            " type: TYPE_INSTANT name_iid: 1 flow_ids: 7 flow_ids: 8 log_message { body_iid: 1 "
            "prio: "
            "PRIO_WARN }"
            " chrome_latency_info { trace_id: %1$d component_info { time_us: 1 } component_info { "
            "time_us: 2 } }"
            " debug_annotations { name: 'old' nested_value { nested_type: ARRAY array_values { "
            "int_value: 1 } array_values { int_value: 2 } } } } }"
            "packet { trusted_packet_sequence_id: 1 timestamp: %1$d track_event { name: 'legacy' "
            "legacy_event { phase: 88 duration_us: 0 thread_duration_us: 3 } } }"
            "packet { ftrace_events { cpu: 1 event { timestamp: %1$d pid: 2 sys_enter { id: 3 "
            "args: 4 "
            "args: 5 } } event { timestamp: %1$d pid: 2 print { buf: 'I|1|mark' } } } }"
            "packet { timestamp: %1$d frame_timeline_event { expected_display_frame_start { "
            "cookie: "
            "%1$d token: %1$d pid: 1 } } }"
            "packet { timestamp: %1$d process_stats { processes { pid: 1 vm_rss_kb: 4 } } }",
            ts);
    const struct bytes trace = text_trace(text.items);
    expect_rows(convert_bytes(trace), "SELECT count(*) FROM slice", "95");
    expect_same_rows(trace, 4);
    VEC_FREE(&text);
}

Test(wire_encodings, rewriting_keeps_the_order_and_what_it_cannot_read)
{
    struct buffer pieces = {0}, whole = {0}, expected = {0};
    buffer_append(&pieces,
                  text_message(MESSAGE_TrackEvent,
                               "name: 'a' legacy_event { phase: 1 bind_id: 2 } categories: 'x'"));
    buffer_append(&pieces, text_message(MESSAGE_TrackEvent,
                                        "legacy_event { phase: 3 } categories: 'y' name: 'b'"));
    buffer_append(&pieces, BYTES("\xff"));
    buffer_append(
        &expected,
        text_message(
            MESSAGE_TrackEvent,
            "name: 'b' legacy_event { phase: 3 bind_id: 2 } categories: 'x' categories: 'y'"));
    buffer_append(&expected, BYTES("\xff"));
    proto_rewrite(&(struct descriptor_pool){0}, MESSAGE_TrackEvent, buffer_bytes(&pieces), &whole);
    cr_expect(bytes_equal(buffer_bytes(&whole), buffer_bytes(&expected)));
    VEC_FREE(&pieces);
    VEC_FREE(&whole);
    VEC_FREE(&expected);
}
