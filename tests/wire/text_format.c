#include "wire/text_format.h"

#include "generated/wire/config.h"
#include "generated/wire/ftrace.h"
#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "support/text_trace.h"

static const char *printed(uint32_t type, struct bytes message)
{
    struct buffer text = {0};
    text_format_message(&text, &(struct descriptor_pool){0}, type, message);
    return buffer_bytes(&text).data;
}

static const char *reprinted(uint32_t type, const char *text)
{
    return printed(type, text_message(type, text));
}

static const char *encoding_error(const char *text)
{
    static struct error error;
    cr_assert_not(text_encode(&(struct buffer){0}, MESSAGE_Trace, bytes_of(text), &error));
    return error.message;
}

static void begin_pool(void)
{
    pool_begin(SIZE_MAX, ".");
}

TestSuite(wire_text_format, .init = begin_pool, .fini = pool_end);

Test(wire_text_format, encodes_the_wire_format)
{
    cr_expect(bytes_equal(text_trace("packet { timestamp: 300 } # A comment."),
                          BYTES("\x0a\x03\x40\xac\x02")));
    cr_expect(bytes_equal(text_trace("2: -1; 3: 'a\\x00' \"\\101\", 4 { 1: 1.0 }"),
                          BYTES("\x10\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x1a\x03"
                                "a\0A\x22\x09\x09\0\0\0\0\0\0\xf0\x3f")));
    cr_expect(bytes_equal(text_message(MESSAGE_FtraceEventBundle_CompactSched,
                                       "switch_timestamp: [1, 2] switch_timestamp: 3"),
                          BYTES("\x0a\x03\x01\x02\x03")));
    cr_expect(
        bytes_equal(text_trace("7: ProcessTree.Thread { tid: 2 }"), BYTES("\x3a\x02\x08\x02")));
}

Test(wire_text_format, names_mistakes_in_the_text)
{
    expect_contains(encoding_error("packet { stamp: 1 }"), "unknown field 'stamp'");
    expect_contains(encoding_error("packet { timestamp: soon }"), "bad value 'soon'");
    expect_contains(encoding_error("packet { 1: Nothing { } }"), "unknown type 'Nothing'");
    expect_contains(encoding_error("packet: 'open"), "unfinished string");
    expect_contains(encoding_error("packet {"), "'}' is missing");
}

Test(wire_text_format, prints_a_config_as_it_was_written)
{
    const char *config = "buffers {\n"
                         "  size_kb: 42\n"
                         "  fill_policy: DISCARD\n"
                         "}\n"
                         "data_sources {\n"
                         "  config {\n"
                         "    name: \"a\\n\\\"b\\\" \\303\\251\"\n"
                         "    ftrace_config {\n"
                         "    }\n"
                         "  }\n"
                         "}\n"
                         "write_into_file: true";
    cr_expect_str_eq(reprinted(MESSAGE_TraceConfig, config), config);
}

Test(wire_text_format, prints_each_kind_of_number)
{
    const char *event = "track_uuid: 18446744073709551615\ncounter_value: -3\nflow_ids: 7\n"
                        "double_counter_value: 0.500000";
    cr_expect_str_eq(reprinted(MESSAGE_TrackEvent, event), event);
    cr_expect_str_eq(reprinted(MESSAGE_FtraceEventBundle_CompactSched, "switch_next_pid: [-1, 2]"),
                     "switch_next_pid: -1\nswitch_next_pid: 2");
}

Test(wire_text_format, prints_the_unexplained_by_number)
{
    cr_expect_str_eq(reprinted(MESSAGE_TrackEvent, "type: 99 900: 'x' 901: 1.0 23: 4"),
                     "9: 99\n900: \"x\"\n901: 0x3ff0000000000000\n23: 4");
    cr_expect_str_eq(printed(MESSAGE_TrackEvent, BYTES("\x48\x01\x22\x7f")),
                     "type: TYPE_SLICE_BEGIN\n# Extra bytes: \"\\\"\\177\"\n");
}

Test(wire_text_format, stops_descending_at_the_depth_limit)
{
    struct bytes message = BYTES("");
    for (int i = 0; i < 1000; i++) {
        struct buffer outer = {0};
        put_bytes_field(&outer, DebugAnnotation_dict_entries, message);
        message = buffer_bytes(&outer);
    }
    int depth = 0;
    for (const char *at = printed(MESSAGE_DebugAnnotation, message); (at = strstr(at, " {\n"));
         at++)
        depth++;
    cr_expect_eq(depth, TEXT_FORMAT_MAX_DEPTH);
}
