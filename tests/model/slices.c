#include "generated/tables/metadata.h"
#include "model/fixtures.h"
#include "model/flows.h"
#include "model/states.h"
#include "model/translations.h"

TestSuite(model_slices, .init = begin_import, .fini = end_import);

enum { TRACK, OTHER_TRACK };

static struct slice *begin(int64_t ts, const char *text)
{
    return slice_begin(current, ts, TRACK, NULL_STRING, name(text));
}

static struct slice *end(int64_t ts, const char *text)
{
    return slice_end(current, ts, TRACK, NULL_STRING, name(text));
}

static struct slice *complete(int64_t ts, int64_t dur)
{
    return slice_complete(current, ts, dur, TRACK, NULL_STRING, NULL_STRING);
}

static const struct slice_row *row(int64_t id)
{
    return slice_row_at(current->db, id);
}

Test(model_slices, arguments_of_begin_and_end_join)
{
    slice_add_args(current, begin(1, "closed"), one_arg("a", 1));
    slice_add_args(current, slice_find_open(current, TRACK, NULL_STRING, name("closed")),
                   one_arg("b", 2));
    slice_add_args(current, end(5, NULL), one_arg("a", 3));
    slice_add_args(current, begin(6, "unfinished"), one_arg("c", 4));
    slice_add_args(current, end(7, "never begun"), one_arg("lost", 5));
    model_finish(current->imports);
    cr_expect_eq(row(0)->dur, 4);
    cr_expect_str_eq(stored_args(row(0)->arg_set_id), "a=1 b=2 a=3");
    cr_expect_eq(row(1)->dur, UNFINISHED);
    cr_expect_str_eq(stored_args(row(1)->arg_set_id), "c=4");
}

Test(model_slices, an_open_slice_is_cut_off_with_its_parent)
{
    complete(0, 10);
    slice_add_args(current, begin(5, "escapes"), one_arg("a", 1));
    begin(20, "after");
    model_finish(current->imports);
    cr_expect_eq(row(1)->dur, 5);
    cr_expect_str_eq(stored_args(row(1)->arg_set_id), "a=1");
    cr_expect_eq(row(2)->depth, 0);
    expect_count(misplaced_end_event, 1);
}

Test(model_slices, an_open_slice_lasts_to_the_very_end_of_its_parent)
{
    complete(0, 10);
    begin(5, "open");
    cr_expect_not_null(end(10, NULL));
    cr_expect_eq(row(1)->dur, 5);
    expect_count(misplaced_end_event, 0);
}

Test(model_slices, each_ancestor_that_is_over_ends_all_inside_it)
{
    begin(0, "stays");
    complete(1, 30);
    begin(2, "outer");
    complete(3, 10);
    begin(4, "inner");
    complete(5, 100);
    begin(50, "after");
    cr_expect(row(2)->dur == 29 && row(4)->dur == 9 && row(5)->dur == 8);
    cr_expect(row(0)->dur == UNFINISHED && row(6)->depth == 1);
    expect_count(misplaced_end_event, 2);
}

Test(model_slices, a_slice_may_not_straddle_the_end_of_any_closed_ancestor)
{
    complete(0, 10);
    complete(1, 2);
    cr_expect_null(complete(4, 7));
    cr_expect_eq(complete(4, 6)->id, 2);
    cr_expect(row(2)->depth == 1 && row(2)->parent_gap == 2);
    cr_expect_not_null(begin(5, "has no end yet"));
}

Test(model_slices, a_parent_that_ends_before_its_child_frees_one_level)
{
    begin(0, "parent");
    complete(1, 100);
    end(10, NULL);
    complete(20, 1);
    complete(30, 1);
    cr_expect(row(0)->dur == 10 && row(1)->dur == 100);
    cr_expect(row(2)->depth == 1 && row(3)->depth == 0);
}

Test(model_slices, only_instants_nest_at_an_instant)
{
    complete(0, 5);
    complete(5, 0);
    complete(5, 0);
    complete(5, 1);
    cr_expect(row(1)->depth == 0 && row(2)->depth == 1 && row(3)->depth == 0);
}

Test(model_slices, slices_that_cannot_nest_are_counted)
{
    complete(0, 10);
    cr_expect_null(complete(5, 10));
    cr_expect_null(complete(6, -2));
    expect_count(slice_drop_overlapping_complete_event, 1);
    expect_count(slice_negative_duration, 1);
    for (int i = 0; i < SLICE_DEPTH_MAX + 3; i++)
        begin(20, "deep");
    expect_count(slice_max_depth_exceeded, 3);
    cr_expect_eq(slice_row_count(current->db), 1 + SLICE_DEPTH_MAX);
}

Test(model_slices, an_unnestable_slice_counts_its_begins)
{
    for (int64_t ts = 1; ts <= 2; ts++) {
        slice_note(current, (struct slice_event){SLICE_BEGIN_UNNESTABLE, ts, TRACK});
        cr_expect_eq(slice_just_noted(current) != NULL, ts == 1);
    }
    end(3, NULL);
    model_finish(current->imports);
    cr_expect_str_eq(stored_args(row(0)->arg_set_id),
                     "legacy_unnestable_begin_count=2 legacy_unnestable_last_begin_ts=2");
}

Test(model_slices, names_are_translated_at_both_ends)
{
    translation_add(current, TRANSLATE_SLICE, name("a"), name("draw"));
    begin(1, "a");
    cr_expect_not_null(end(2, "a"));
    cr_expect_eq(row(0)->name_id, name("draw"));
}

Test(model_slices, random_slices_lie_inside_their_parents)
{
    uint64_t seed = 7;
    for (int64_t ts = 0; ts < 5000; ts += (int64_t)(random_next(&seed) % 3))
        complete(ts, (int64_t)(random_next(&seed) % 40));
    int64_t nested = 0;
    for (int64_t id = 0; id < slice_row_count(current->db); id++) {
        if (row(id)->depth == 0)
            continue;
        const struct slice_row *child = row(id), *parent = row(id - child->parent_gap);
        cr_assert(child->depth == parent->depth + 1 && child->ts >= parent->ts &&
                  child->ts + child->dur <= parent->ts + parent->dur);
        nested++;
    }
    cr_expect_gt(nested, 500);
}

static void expect_flow(int64_t id, int64_t slice_out, int64_t slice_in)
{
    const struct flow_row *flow = flow_row_at(current->db, id);
    cr_expect_eq(flow->slice_in, slice_in);
    cr_expect_eq(flow->slice_in - flow->gap, slice_out);
}

Test(model_slices, a_flow_steps_from_slice_to_slice_until_closed)
{
    flow_pass(current, complete(1, 1), 9);
    flow_begin(current, slice_top(current, TRACK), 9);
    flow_pass(current, complete(3, 1), 9);
    flow_end(current, complete(5, 1), 9, true);
    flow_end(current, complete(7, 1), 9, true);
    flow_step(current, slice_top(current, OTHER_TRACK), 9);
    cr_assert_eq(flow_row_count(current->db), 2);
    expect_flow(0, 0, 1);
    expect_flow(1, 1, 2);
    expect_count(flow_duplicate_id, 1);
    expect_count(flow_end_without_start, 1);
    expect_count(flow_no_enclosing_slice, 1);
}

Test(model_slices, a_flow_can_wait_for_the_next_slice)
{
    uint64_t id = flow_legacy_id(current, 77, name("input"), name("tap"));
    cr_expect_neq(id, flow_legacy_id(current, 77, name("input"), name("swipe")));
    complete(0, 1);
    flow_begin(current, complete(1, 1), id);
    flow_end_at_next_slice(current, OTHER_TRACK, id);
    complete(2, 1);
    slice_instant(current, 3, OTHER_TRACK, NULL_STRING, NULL_STRING);
    slice_instant(current, 4, OTHER_TRACK, NULL_STRING, NULL_STRING);
    cr_assert_eq(flow_row_count(current->db), 1);
    expect_flow(0, 1, 3);
    cr_expect_neq(flow_row_at(current->db, 0)->arg_set_id, NULL_CELL);
}

Test(model_slices, a_state_lasts_until_its_value_changes)
{
    state_update(current, 1, TRACK, NULL_STRING, name("on"), one_arg("a", 1));
    state_update(current, 2, TRACK, NULL_STRING, name("on"), one_arg("b", 2));
    state_update(current, 4, TRACK, NULL_STRING, name("off"), NULL);
    model_finish(current->imports);
    cr_assert_eq(state_row_count(current->db), 2);
    cr_expect_eq(state_row_at(current->db, 0)->dur, 3);
    cr_expect_str_eq(stored_args(state_row_at(current->db, 0)->arg_set_id), "a=1 b=2");
    cr_expect_eq(state_row_at(current->db, 1)->dur, -1);
}

Test(model_slices, the_trace_ends_with_its_last_slice)
{
    complete(10, 90);
    begin(20, "open");
    model_finish(current->imports);
    const struct trace_bounds_row *bounds = trace_bounds_row_at(current->db, 0);
    cr_expect(bounds->start_ts == 10 && bounds->end_ts == 100);
}
