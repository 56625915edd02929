/* Snapshots that are recorded as patches. In these tests a patch is a packet of transactions (94),
 * whose first field is a time, and the state is a snapshot (93) with layers (3, then 1). */
#include "support/rows.h"

TestSuite(winscope_patches, .init = enter_test_folder);

#define FIELD(number) "relative_path { field_id: " #number " } "
#define EACH(number) "relative_path { field_id: " #number " is_repeated: true } "
#define IN_PATCH(path) "select { " path "} "
#define IN_STATE(path) "select { cursor: VM_CURSOR_DST create_if_not_exist: true " path "} "
#define THEN(instruction) "nested_instructions { " instruction "} "
#define DO(instruction) "instructions { " instruction "} "

#define COPY_TIME DO(IN_PATCH(FIELD(94) FIELD(1)) THEN(IN_STATE(FIELD(8)) THEN("set {}")))
#define LOAD "reg_load { dst_register: 1 } "
#define THAT_LAYER              \
    IN_STATE(FIELD(93) FIELD(3) \
                 FIELD(1) "relative_path { map_key_field_id: 1 register_to_match: 1 }")

#define PATCH(time, fields)                                                                     \
    "packet { trusted_packet_sequence_id: 2 surfaceflinger_transactions { 1: " #time " " fields \
    " } }"
#define LAYERS                                                               \
    "SELECT ts, layer_id, layer_name, parent FROM surfaceflinger_layer JOIN" \
    " surfaceflinger_layers_snapshot s ON s.id = snapshot_id ORDER BY 1, 2"

static const char *convert_patches(const char *program, const char *patches)
{
    struct buffer text = {0};
    buffer_printf(
        &text,
        "packet { trace_provenance { buffers { sequences { id: 2 producer_id: 7 } } } }"
        "packet { protovms { instance { producer_id: 7 program { %s }"
        " state { surfaceflinger_layers_snapshot { layers {"
        "  layers { id: 5 name: 'b' parent: 3 } layers { id: 3 name: 'a' } } } } } } } %s",
        program, patches);
    return convert_text(text.items);
}

Test(winscope_patches, each_patch_gives_the_whole_state)
{
    /* Field 20 of a patch has changes to layers, and field 5 the ids of those that are gone. */
    const char *db = convert_patches(
        COPY_TIME DO(IN_PATCH(FIELD(94) EACH(20)) THEN(IN_PATCH(FIELD(1)) THEN(LOAD))
                         THEN(THAT_LAYER THEN("merge {}")))
            DO(IN_PATCH(FIELD(94) EACH(5)) THEN(LOAD) THEN(THAT_LAYER THEN("del {}"))),
        PATCH(10, "20 { 1: 5 2: 'renamed' } 20 { 1: 4 2: 'new' }") PATCH(20, "5: 3 5: 4"));
    expect_rows(db, LAYERS, "10|3|a|NULL\n10|4|new|NULL\n10|5|renamed|3\n20|5|renamed|3");
    expect_rows(db, "SELECT count(*) FROM surfaceflinger_transactions", "0");
    expect_rows(db, RAISED, "");
}

Test(winscope_patches, a_merge_can_remove_fields_and_a_path_can_name_a_position)
{
    const char *db = convert_patches(
        COPY_TIME DO(IN_PATCH(FIELD(94) FIELD(20)) THEN(IN_STATE(FIELD(93) FIELD(3) FIELD(
            1) "relative_path { array_index: 1 }") THEN("merge { del_if_src_empty: true }"))),
        PATCH(10, "20 { 2: '' 25: 9 }"));
    expect_rows(db, LAYERS, "10|3|NULL|9\n10|5|b|3");
}

Test(winscope_patches, other_packets_and_other_sequences_are_left_alone)
{
    const char *db = convert_patches(
        COPY_TIME,
        "packet { trusted_packet_sequence_id: 2 shell_transition { id: 1 } }"
        "packet { trusted_packet_sequence_id: 3 surfaceflinger_transactions { 1: 10 } }");
    expect_rows(
        db,
        "SELECT count(*) FROM window_manager_shell_transitions UNION ALL SELECT count(*) FROM"
        " surfaceflinger_transactions UNION ALL SELECT count(*) FROM surfaceflinger_layer",
        "1\n1\n0");
}

Test(winscope_patches, a_program_that_goes_wrong_is_counted)
{
    expect_stat(convert_patches(DO(THAT_LAYER), PATCH(1, "")), "protovm_abort", "1");
    expect_stat(convert_patches(DO(IN_PATCH(FIELD(9)) "abort_level: ABORT"), PATCH(1, "")),
                "protovm_abort", "1");
    expect_rows(convert_patches(DO(IN_PATCH(FIELD(9)) "abort_level: SKIP_CURRENT_INSTRUCTION")
                                    COPY_TIME,
                                PATCH(4, "")),
                "SELECT ts FROM surfaceflinger_layers_snapshot", "4");
    expect_stat(convert_text("packet { protovms { instance { producer_id: 1 } } }"),
                "protovm_registration_error", "1");
}
