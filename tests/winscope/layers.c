#include "support/rows.h"

TestSuite(winscope_layers, .init = enter_test_folder);

#define BOX(top, bottom) "{ left: 0 right: 100 top: " #top " bottom: " #bottom " } "
#define PAINTED(top, bottom) \
    "color { a: 1 } bounds " BOX(top, bottom) "screen_bounds " BOX(top, bottom)
#define OPAQUE(top, bottom) PAINTED(top, bottom) "is_opaque: true "

#define VISIBLE "SELECT layer_id FROM surfaceflinger_layer WHERE is_visible ORDER BY 1"
#define VERDICTS                                                                         \
    "SELECT layer_id, flat_key, display_value FROM surfaceflinger_layer JOIN args USING" \
    " (arg_set_id) WHERE flat_key GLOB '*ed_by' OR flat_key = 'visibility_reason' ORDER BY 1, key"

static const char *convert_layers(const char *more, const char *layers)
{
    struct buffer text = {0};
    buffer_printf(&text,
                  "packet { timestamp: 5 surfaceflinger_layers_snapshot { %s layers { %s } } }",
                  more, layers);
    return convert_text(text.items);
}

Test(winscope_layers, a_snapshot_and_its_layers_get_rows_and_arguments)
{
    const char *db =
        convert_layers("elapsed_realtime_nanos: 7 displays { name: 'inner' }",
                       "layers { id: 3 name: 'bar' parent: -1 z_order_relative_of: 9"
                       " corner_radius: 2 effective_radii { br: 1 } children: [4, 5] }");
    expect_rows(db, "SELECT ts, has_invalid_elapsed_ts FROM surfaceflinger_layers_snapshot", "5|0");
    expect_rows(db, ARGS_OF("surfaceflinger_layers_snapshot"),
                "displays[0].name|inner\nelapsed_realtime_nanos|7");
    expect_rows(db,
                "SELECT snapshot_id, layer_id, layer_name, parent, is_missing_z_parent,"
                " corner_radius_tl = 2 AND corner_radius_br = 3 FROM surfaceflinger_layer",
                "0|3|bar|-1|1|1");
    expect_rows(db, "SELECT key, int_value FROM args WHERE flat_key = 'children'",
                "children[0]|4\nchildren[1]|5");
}

Test(winscope_layers, layers_above_hide_or_cover_those_below)
{
    const char *db = convert_layers(
        "",
        "layers { id: 1 z: 1 " OPAQUE(
            0, 100) "}"
                    "layers { id: 2 z: 2 " OPAQUE(
                        10, 20) "}"
                                "layers { id: 3 z: 3 " OPAQUE(
                                    0, 50) "}"
                                           "layers { id: 4 z: 4 " PAINTED(
                                               90, 95) "}"
                                                       "layers { id: 5 z: 5 layer_stack: 1 " OPAQUE(
                                                           0, 100) "}");
    expect_rows(db, VISIBLE, "1\n3\n4\n5");
    expect_rows(
        db, VERDICTS,
        "1|covered_by|4\n1|partially_occluded_by|3\n1|partially_occluded_by|2\n"
        "2|occluded_by|3\n2|visibility_reason|buffer is empty\n2|visibility_reason|occluded");
}

Test(winscope_layers, z_counts_from_the_parent_or_from_another_layer)
{
#define FULL OPAQUE(0, 100) "} "
    expect_rows(convert_layers("", "layers { id: 1 " FULL "layers { id: 2 parent: 1 z: -1 " FULL),
                VISIBLE, "1");
    expect_rows(convert_layers("", "layers { id: 2 " FULL "layers { id: 1 parent: 2 " FULL),
                VISIBLE, "1");
    expect_rows(convert_layers("", "layers { id: 1 " FULL "layers { id: 2 z: 1 " FULL
                                   "layers { id: 3 parent: 1 z_order_relative_of: 2 " FULL),
                VISIBLE, "3");
}

Test(winscope_layers, only_the_display_counts_and_round_corners_leave_gaps)
{
    const char *layers = "layers { id: 1 " OPAQUE(0, 200) "} layers { id: 2 " FULL;
    expect_rows(convert_layers("", layers), VISIBLE, "1\n2");
    expect_rows(convert_layers("displays { layer_stack_space_rect " BOX(0, 100) "}", layers),
                VISIBLE, "2");
    expect_rows(
        convert_layers("", "layers { id: 1 " FULL "layers { id: 2 corner_radii { bl: 9 } " FULL),
        VISIBLE, "1\n2");
    expect_rows(convert_layers("", "layers { id: 1 corner_radius: 9 " FULL
                                   "layers { id: 2 corner_radii { bl: 9 } " FULL),
                VISIBLE, "2");
}

Test(winscope_layers, a_layer_that_is_not_seen_says_why)
{
    const char *db = convert_layers("excludes_composition_state: false",
                                    "layers { id: 1 flags: 1 }"
                                    "layers { id: 2 parent: 1 active_buffer { width: 1 }"
                                    " transform { type: 4 } visible_region { } " FULL);
    expect_rows(
        db,
        "SELECT layer_id, group_concat(v, '; ') FROM (SELECT layer_id, string_value AS v FROM"
        " surfaceflinger_layer JOIN args USING (arg_set_id)"
        " WHERE flat_key = 'visibility_reason' ORDER BY 1, key) GROUP BY 1",
        "1|flag is hidden; buffer is empty; alpha is 0; bounds is 0x0; crop is 0x0; does not "
        "have color fill, shadow or blur; null visible region\n"
        "2|hidden by parent 1; transform is invalid; visible region calculated by Composition "
        "Engine is empty");
}

Test(winscope_layers, loops_and_crowds_end)
{
    expect_rows(convert_layers("", "layers { id: 1 parent: 2 " FULL "layers { id: 2 parent: 1 " FULL
                                   "layers { id: 3 } layers { id: 3 parent: 3 }"
                                   "layers { id: 4 parent: 1 z_order_relative_of: 3 " FULL),
                VISIBLE, "4");
    struct buffer layers = {0};
    for (int id = 1; id <= 300; id++)
        buffer_printf(&layers, "layers { id: %d parent: %d " FULL, id, id > 1 ? id - 1 : -1);
    const char *db = convert_layers("", layers.items);
    expect_rows(db, VISIBLE, "300");
    expect_stat(db, "tracemill_winscope_crowded_snapshots", "1");
}
