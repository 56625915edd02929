#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "track_event/fixtures.h"

TestSuite(track_event_args, .init = enter_test_folder);

/* clang-format off */

Test(track_event_args, annotations_keep_their_types_and_nesting)
{
    const char *db = convert_text(
        ON_THREAD
        INSTANT(1,
            "debug_annotations { name: 'a.b[]' pointer_value: 255 }"
            "debug_annotations { name: 'd' dict_entries { name: 'list'"
            "  array_values { bool_value: true } array_values {} array_values { uint_value: 2 } } }"
            "debug_annotations { name: 'n' nested_value { nested_type: DICT"
            "  dict_keys: 'k' dict_values { double_value: 1.5 } } }"
            "debug_annotations { name: 'j' legacy_json_value: '{\"x\": [1, null, {\"y\": \"z\"}]}' }"
            "debug_annotations { name: 'p' proto_type_name: '.perfetto.protos.ChromeKeyedService'"
            "  proto_value: ChromeKeyedService { name: 'sync' } }"));
    expect_rows(db, "SELECT key, flat_key, value_type, display_value FROM args"
                    " WHERE key GLOB 'debug*'",
                "debug.a_b__|debug.a_b__|pointer|0xff\n"
                "debug.d.list[0]|debug.d.list|bool|true\ndebug.d.list[1]|debug.d.list|uint|2\n"
                "debug.n.k|debug.n.k|real|1.5\n"
                "debug.j.x[0]|debug.j.x|int|1\ndebug.j.x[1].y|debug.j.x.y|string|z\n"
                "debug.p.name|debug.p.name|string|sync");
}

Test(track_event_args, of_a_begin_and_an_end_join)
{
    const char *db = convert_text(
        ON_THREAD
        BEGIN(1, "debug_annotations { name: 'list' array_values { int_value: 1 } }"
                 "debug_annotations { name: 'x' int_value: 1 }")
        END(2, "debug_annotations { name: 'list' array_values { int_value: 2 } }"
               "debug_annotations { name: 'x' int_value: 2 }")
        BEGIN(3, "debug_annotations { name: 'unfinished' int_value: 3 }"));
    expect_rows(db, SLICE_ARGS, "debug.list[0]|1\ndebug.list[1]|2\ndebug.x|2\ndebug.unfinished|3");
}

Test(track_event_args, a_faulty_one_is_counted_each_time_and_the_rest_stay)
{
#define FAULTY "debug_annotations { name_iid: 9 int_value: 1 } 9000: 1" \
               "  debug_annotations { name: 'json' legacy_json_value: '[5, oops]' }"
    const char *db = convert_text(ON_THREAD INSTANT(1, FAULTY) INSTANT(2, FAULTY) END(3, FAULTY));
    expect_rows(db, SLICE_ARGS, "debug.json[0]|5\ndebug.json[0]|5");
    expect_rows(db, FAULTS, "interned_data_tokenizer_errors|2\ntrack_event_parser_errors|2\n"
                            "unknown_extension_fields|2");
}

Test(track_event_args, source_locations_and_logs_are_looked_up)
{
    const char *db = convert_text(
        ON_THREAD
        ON_SEQUENCE(0, "interned_data { log_message_body { iid: 1 body: 'hello' }"
                  "  source_locations { iid: 1 file_name: 'a\\\\b.c' function_name: 'f'"
                  "                     line_number: 7 } }")
        INSTANT(1, "task_execution { posted_from_iid: 1 }")
        INSTANT(2, "log_message { body_iid: 1 source_location_iid: 1 prio: PRIO_WARN }"));
    expect_rows(db, "SELECT key, display_value FROM args WHERE key GLOB 'task*'",
                "task.posted_from.file_name|a/b.c\ntask.posted_from.function_name|f\n"
                "task.posted_from.line_number|7");
    expect_rows(db, "SELECT ts, prio, tag, msg FROM android_logs", "2|5|a\\b.c:7|hello");
}

Test(track_event_args, a_trace_can_describe_fields_of_its_own)
{
    const char *db = convert_text(
        ON_THREAD
        INSTANT(1, "9900: 'own' chrome_keyed_service { name: 'built in' }")
        "packet { extension_descriptor { extension_set { file { name: 'x.proto' package: 'x'"
        "  extension { name: 'note' number: 9900 type: TYPE_STRING label: LABEL_OPTIONAL"
        "              extendee: '.perfetto.protos.TrackEvent' } } } } }");
    expect_rows(db, SLICE_ARGS, "chrome_keyed_service.name|built in\nnote|own");
}

Test(track_event_args, name_the_writer_where_the_track_does_not)
{
    const char *db = convert_text(ON_THREAD BEGIN(1, "track_uuid: 5") END(2, "track_uuid: 5"));
    expect_rows(db,
                "SELECT key, tid FROM slice JOIN args USING (arg_set_id)"
                " JOIN thread ON utid = int_value",
                "legacy_event.passthrough_utid|11");
}

/* clang-format on */

/* Makes the content a field of a new message, which replaces it. */
static void wrap(struct buffer *content, struct bytes other_fields, uint32_t field)
{
    struct buffer outer = {0};
    buffer_append(&outer, other_fields);
    put_bytes_field(&outer, field, buffer_bytes(content));
    VEC_FREE(content);
    *content = outer;
}

static void expect_too_deep(struct buffer *annotation)
{
    wrap(annotation,
         text_message(MESSAGE_TrackEvent,
                      "type: TYPE_INSTANT debug_annotations { name: 'flat' int_value: 1 }"),
         TrackEvent_debug_annotations);
    wrap(annotation,
         text_message(MESSAGE_TracePacket, "timestamp: 1 trusted_packet_sequence_id: 1"),
         TracePacket_track_event);
    wrap(annotation, NO_BYTES, Trace_packet);
    const char *db = convert_bytes(buffer_bytes(annotation));
    VEC_FREE(annotation);
    expect_rows(db, SLICE_ARGS, "debug.flat|1");
    expect_rows(db, FAULTS, "tracemill_track_event_args_too_deep|1");
}

Test(track_event_args, nesting_past_the_limit_is_counted)
{
    const struct bytes name = text_message(MESSAGE_DebugAnnotation, "name: 'a'");
    const uint32_t containers[] = {DebugAnnotation_dict_entries, DebugAnnotation_array_values};
    struct buffer annotation = {0};
    for (size_t i = 0; i < COUNT_OF(containers); i++) {
        buffer_append(&annotation, text_message(MESSAGE_DebugAnnotation, "name: 'a' int_value: 1"));
        for (int depth = 0; depth < 5000; depth++)
            wrap(&annotation, name, containers[i]);
        expect_too_deep(&annotation);
    }
    for (int depth = 0; depth < 100000; depth++)
        buffer_append(&annotation, BYTES("["));
    buffer_append(&annotation, BYTES("1]"));
    wrap(&annotation, name, DebugAnnotation_legacy_json_value);
    expect_too_deep(&annotation);
}
