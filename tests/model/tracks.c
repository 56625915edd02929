#include "model/first_fit.h"
#include "model/fixtures.h"
#include "model/legacy_async.h"
#include "model/machine.h"
#include "model/track_sets.h"

TestSuite(model_tracks, .init = begin_import, .fini = end_import);

static const struct track_kind limit_kind = {
    "limit", TRACK_OF_COUNTERS, {{"cpu"}, {"bound", DIMENSION_TEXT}}, .name = "Cpu {0} {1}"};

static const struct track_kind lane_kind = {"lane", .content = TRACK_OF_SLICES};

static struct track_set *lanes(void)
{
    return track_set_get(current, &lane_kind, NO_DIMENSIONS);
}

Test(model_tracks, type_and_dimensions_identify_a_track)
{
    static struct track_kind twin;
    twin = limit_kind;
    uint32_t track = track_get(current, &limit_kind, DIMENSIONS(2, name("Max")));
    cr_expect_eq(track_get(current, &twin, DIMENSIONS(2, name("Max"))), track);
    cr_expect_eq(track_find(current, &limit_kind, DIMENSIONS(2, name("Min"))), NO_ID);
    cr_expect_neq(track_create(current, &limit_kind, DIMENSIONS(2, name("Max"))), track);
    cr_expect_eq(track_row_at(current->db, track)->name, name("Cpu 2 Max"));
    cr_expect_eq(cpu_row_at(current->db, 2)->machine_id, 0);
    cr_expect_eq(cpu_row_at(current->db, 1)->machine_id, NULL_CELL);
}

Test(model_tracks, an_absurd_cpu_number_lists_no_cpu)
{
    track_get(current, &limit_kind, DIMENSIONS(UINT32_MAX, NULL_STRING));
    cr_expect_eq(cpu_row_count(current->db), 0);
}

Test(model_tracks, cookies_take_the_first_idle_lane)
{
    cr_expect_eq(track_set_begin(current, lanes(), 10), 0);
    cr_expect_eq(track_set_begin(current, lanes(), 10), 0);
    cr_expect_eq(track_set_begin(current, lanes(), 20), 1);
    cr_expect_eq(track_set_end(current, lanes(), 10), 0);
    cr_expect_eq(track_set_begin(current, lanes(), 30), 2);
    cr_expect_eq(track_set_end(current, lanes(), 10), 0);
    cr_expect_eq(track_set_begin(current, lanes(), 40), 0);
    cr_expect_eq(track_set_begin(current, lanes(), 10), 3);
    cr_expect_str_eq(stored_args(track_row_at(current->db, 3)->dimension_arg_set_id),
                     "track_compressor_idx=3");
}

Test(model_tracks, timed_slices_share_a_lane_when_they_fit)
{
    cr_expect_eq(track_set_place(current, lanes(), 0, 10), 0);
    cr_expect_eq(track_set_place(current, lanes(), 2, 3), 1);
    cr_expect_eq(track_set_place(current, lanes(), 5, 1), 1);
    cr_expect_eq(track_set_nest(current, lanes(), 20, 10), 2);
    cr_expect_eq(track_set_nest(current, lanes(), 22, 3), 2);
    cr_expect_eq(track_set_nest(current, lanes(), 26, 9), 3);
}

Test(model_tracks, legacy_events_with_one_id_share_a_track)
{
    struct legacy_async_event event = {ASYNC_BEGIN, name("load"), .upid = 1, .id = 5};
    uint32_t track = legacy_async_track(current, &event);
    event.name = name("step");
    event.upid = 2;
    cr_expect_eq(legacy_async_track(current, &event), track);
    cr_expect_eq(track_row_at(current->db, track)->name, name("load"));
    event.id_is_process_scoped = true;
    cr_expect_eq(track_row_at(current->db, legacy_async_track(current, &event))->upid, 2);
}

Test(model_tracks, first_fit_agrees_with_a_scan)
{
    int64_t values[100];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = INT64_MAX;
    struct first_fit row = {0};
    uint64_t seed = 3;
    for (int round = 0; round < 2000; round++) {
        int64_t limit = (int64_t)(random_next(&seed) % 100);
        size_t first = 0;
        while (first < COUNT_OF(values) && values[first] > limit)
            first++;
        cr_assert_eq(first_fit_find(&row, limit), first < COUNT_OF(values) ? first : SIZE_MAX);
        size_t place = random_next(&seed) % COUNT_OF(values);
        values[place] = (int64_t)(random_next(&seed) % 2000);
        first_fit_set(&row, place, values[place]);
    }
}
