/* Work that followers do beside the merge. */
#include "base/follower.h"
#include "model/fixtures.h"
#include "model/flows.h"

TestSuite(model_notes, .init = begin_import, .fini = end_import);

enum { MANY_NOTES = (FOLLOWER_FIRST_BATCHES + 3 * FOLLOWER_BATCHES_MAX) * FOLLOWER_BATCH_NOTES };

struct listener {
    VEC(uint32_t) heard;
    size_t heard_before_detaching;
};

static void listen_to(void *context, const void *notes, size_t count)
{
    struct listener *listener = context;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&listener->heard, ((const uint32_t *)notes)[i]);
}

static void note_detaching(void *context)
{
    struct listener *listener = context;
    listener->heard_before_detaching = listener->heard.count;
}

Test(model_notes, a_follower_takes_every_note_in_order_with_any_number_of_helpers)
{
    static const struct follower_spec spec = {sizeof(uint32_t), listen_to, note_detaching};
    for (unsigned count = 0; count <= 3; count++) {
        struct helpers helpers = {0};
        struct listener listener = {0};
        struct follower follower;
        helpers_start(&helpers, count, MIB, ".");
        follower_init(&follower, &spec, &listener, &helpers);
        for (uint32_t number = 0; number < MANY_NOTES; number++) {
            *(uint32_t *)follower_note(&follower, sizeof number) = number;
            if (number == 9 || number == MANY_NOTES / 2 || number + 1 == MANY_NOTES) {
                follower_catch_up(&follower);
                cr_assert_eq(listener.heard.count, number + 1);
            }
        }
        helpers_stop(&helpers);
        cr_expect_eq(listener.heard_before_detaching,
                     10 + FOLLOWER_FIRST_BATCHES * FOLLOWER_BATCH_NOTES);
        size_t in_place = 0;
        while (in_place < MANY_NOTES && listener.heard.items[in_place] == in_place)
            in_place++;
        cr_expect_eq(in_place, MANY_NOTES);
        VEC_FREE(&listener.heard);
    }
}

static struct slice *add_directly(struct slice_event event)
{
    if (event.edge == SLICE_BEGIN)
        return slice_begin(current, event.ts, event.track, event.category, event.name);
    if (event.edge == SLICE_END)
        return slice_end(current, event.ts, event.track, event.category, event.name);
    return slice_instant(current, event.ts, event.track, event.category, event.name);
}

/* Few enough that no row leaves memory. Every `direct_step`th event is not noted. */
static struct database *random_slices(struct helpers *helpers, int64_t direct_step)
{
    begin_import();
    current->db->jobs.helpers = helpers;
    const string_id names[] = {NULL_STRING, name("a"), name("b")};
    uint64_t seed = 11;
    for (int64_t i = 0; i < 45000; i++) {
        const uint64_t bits = random_next(&seed), flow = 1 + (bits >> 24) % 50;
        const struct slice_event event = {bits % 7 < 3   ? SLICE_END
                                          : bits % 7 < 5 ? SLICE_BEGIN
                                                         : SLICE_INSTANT,
                                          i / 2, (bits >> 8) % 5, .name = names[(bits >> 16) % 3]};
        const bool has_details = (bits >> 32) % 8 == 0;
        if (i % direct_step == 0) {
            struct slice *slice = add_directly(event);
            if (slice && has_details) {
                slice_add_args(current, slice, one_arg("a", i % 100));
                flow_pass(current, slice, flow);
            }
            continue;
        }
        slice_note(current, event);
        if (has_details) {
            slice_note_arg(current, names[1], ARG_INT, i % 100);
            slice_note_flow(current, flow, false);
        }
    }
    model_finish(current->imports);
    return current->db;
}

Test(model_notes, notes_give_the_rows_that_direct_calls_do)
{
    struct helpers helpers = {0};
    helpers_start(&helpers, 2, MIB, ".");
    const struct database *direct = random_slices(&helpers, 1);
    const struct database *noted = random_slices(&helpers, 30000);
    helpers_stop(&helpers);
    cr_assert_not_null(noted->arg_branches[0], "the follower never left the merge");
    cr_assert_eq(slice_row_count(noted), slice_row_count(direct));
    cr_assert_eq(flow_row_count(noted), flow_row_count(direct));
    cr_expect_gt(flow_row_count(noted), 1000);
    int64_t differing = 0;
    for (int64_t id = 0; id < slice_row_count(noted); id++) {
        const struct slice_row *a = slice_row_at(noted, id), *b = slice_row_at(direct, id);
        differing += memcmp(a, b, offsetof(struct slice_row, arg_set_id)) != 0 ||
                     (a->arg_set_id == NULL_CELL) != (b->arg_set_id == NULL_CELL);
    }
    for (int64_t id = 0; id < flow_row_count(noted); id++)
        differing +=
            memcmp(flow_row_at(noted, id), flow_row_at(direct, id), sizeof(struct flow_row)) != 0;
    cr_expect_eq(differing, 0);
    end_import();
    end_import();
}
