#include "sorter/sorter.h"
#include "sorter/clocks.h"
#include "support/support.h"

TestSuite(core_sorter, .init = enter_test_folder);

static VEC(struct event_record) applied;

static void note_event(void *context, const struct event_record *event,
                       const struct event_store_view *store)
{
    (void)context, (void)store;
    VEC_PUSH(&applied, *event);
}

static void ignore_progress(void *context, uint64_t done)
{
    (void)context, (void)done;
}

static void merge(struct sorter *sorter, struct event_store *stores, size_t count, unsigned threads)
{
    for (struct event_store *store = stores; store < stores + count; store++) {
        char *parts[EVENT_STORE_PARTS];
        event_store_start_task(store, 0);
        for (size_t i = 0; i < EVENT_STORE_PARTS; i++)
            parts[i] = spool_map(&store->parts[i]);
        sorter_add_store(sorter, parts, &store->index);
    }
    applied.count = 0;
    struct helpers helpers = {0};
    helpers_start(&helpers, threads, MIB, ".");
    sorter_merge(sorter, &helpers, ignore_progress, NULL);
    helpers_stop(&helpers);
}

/* The tags count up in the order that either kind of lane must keep among equal times. */
Test(core_sorter, any_order_comes_out_sorted_and_stable)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct sorter sorter = {0};
        struct event_store stores[3];
        uint64_t state = seed, spread = 1 + seed * seed * seed;
        enum lane_ties ties = seed % 2 ? TIES_BY_TAG : TIES_BY_TASK;
        uint32_t lane = sorter_add_lane(&sorter, (struct lane_spec){note_event, NULL, ties}),
                 count = 0;
        for (size_t i = 0; i < COUNT_OF(stores); i++)
            event_store_init(&stores[i], &sorter, NULL, 64 * KIB, 0);
        for (uint32_t task = 0; task < 9; task++) {
            struct event_store *store = &stores[random_next(&state) % COUNT_OF(stores)];
            event_store_start_task(store, ties == TIES_BY_TAG ? 9 - task : task);
            for (uint64_t left = random_next(&state) % 4000; left > 0; left--, count++)
                event_store_emit(store, lane, (int64_t)(count / 50 + random_next(&state) % spread),
                                 count, 0);
        }
        merge(&sorter, stores, COUNT_OF(stores), seed % 3);
        size_t in_order = 1;
        for (const struct event_record *event = applied.items + 1;
             event < applied.items + applied.count; event++)
            in_order += event[-1].ts < event->ts ||
                        (event[-1].ts == event->ts && event[-1].tag < event->tag);
        cr_assert_eq(in_order, count, "seed %d", (int)seed);
    }
}

Test(core_sorter, a_tie_goes_to_the_running_lane_and_then_to_the_first)
{
    static const struct {
        uint32_t lane;
        int64_t ts;
    } expected[] = {{2, 1}, {2, 5}, {0, 5}, {1, 5}, {1, 7}, {0, 7}, {0, INT64_MAX}};
    struct sorter sorter = {0};
    struct event_store store;
    for (int i = 0; i < 4; i++)
        sorter_add_lane(&sorter, (struct lane_spec){note_event});
    event_store_init(&store, &sorter, NULL, MIB, 0);
    event_store_emit(&store, 0, -1, 0, 0);
    for (size_t i = COUNT_OF(expected); i-- > 0;)
        event_store_emit(&store, expected[i].lane, expected[i].ts, (uint32_t)i, 0);
    merge(&sorter, &store, 1, 0);
    cr_assert_eq(applied.count, COUNT_OF(expected));
    for (size_t i = 0; i < applied.count; i++)
        cr_expect_eq(applied.items[i].tag, i);
    cr_expect_eq(store.negative_timestamps, 1);
}

enum { LANES = 5, EVENTS_PER_LANE = 9000 };

/* The order of sorter.h, one event at a time. Returns the next event's lane. */
static size_t next_lane(int64_t times[LANES][EVENTS_PER_LANE], const size_t *done, size_t running)
{
    size_t best = done[running] < EVENTS_PER_LANE ? running : LANES;
    for (size_t lane = 0; lane < LANES; lane++)
        if (done[lane] < EVENTS_PER_LANE &&
            (best == LANES || times[lane][done[lane]] < times[best][done[best]]))
            best = lane;
    return best;
}

/* From all at one time, through ties at every edge of a window, to bursts between long gaps. */
Test(core_sorter, windows_give_the_order_of_a_plain_merge)
{
    static int64_t times[LANES][EVENTS_PER_LANE];
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct sorter sorter = {0};
        struct event_store store;
        uint64_t state = seed, step = 1 + seed % 5 * (seed % 5), gap = seed < 20 ? 0 : 1ULL << seed;
        event_store_init(&store, &sorter, NULL, 64 * KIB, 0);
        for (uint32_t lane = 0; lane < LANES; lane++) {
            sorter_add_lane(&sorter, (struct lane_spec){note_event, NULL, lane % 2});
            int64_t ts = 0;
            for (uint32_t i = 0; i < EVENTS_PER_LANE; i++) {
                ts += (int64_t)(random_next(&state) % step + (i % 2500 == 2499 ? gap : 0));
                event_store_emit(&store, lane, times[lane][i] = ts, lane * EVENTS_PER_LANE + i, 0);
            }
        }
        merge(&sorter, &store, 1, seed % 3);
        cr_assert_eq(applied.count, (size_t)LANES * EVENTS_PER_LANE);
        size_t done[LANES] = {0}, lane = 0, wrong = 0;
        VEC_FOR_EACH (event, &applied) {
            lane = next_lane(times, done, lane);
            wrong += event->tag != lane * EVENTS_PER_LANE + done[lane]++;
        }
        cr_assert_eq(wrong, 0, "seed %d", (int)seed);
    }
}

static bool add_snapshot(struct clock_graph *graph, clock_key a, int64_t a_ns, clock_key b,
                         int64_t b_ns)
{
    return clock_graph_add(graph, (const struct clock_reading[]){{a, a_ns, 1}, {b, b_ns, 1}}, 2);
}

static int64_t converted(const struct clock_graph *graph, clock_key clock, uint32_t horizon,
                         int64_t ns)
{
    static struct clock_converter converter; /* Kept, so that a stale one would show. */
    return clock_convert(&converter, graph, clock, horizon, &ns) ? -1 : ns;
}

Test(core_sorter, clocks_convert_along_links_with_the_snapshots_known_so_far)
{
    struct clock_graph graph = {.trace_clock = CLOCK_KEY_BOOTTIME};
    add_snapshot(&graph, CLOCK_KEY_MONOTONIC, 100, CLOCK_KEY_BOOTTIME, 1100);
    add_snapshot(&graph, 200, 0, CLOCK_KEY_MONOTONIC, 150);
    add_snapshot(&graph, CLOCK_KEY_MONOTONIC, 300, CLOCK_KEY_BOOTTIME, 5300);
    cr_expect_eq(converted(&graph, CLOCK_KEY_MONOTONIC, HORIZON_ALL, 50), 1050);
    cr_expect_eq(converted(&graph, CLOCK_KEY_MONOTONIC, HORIZON_ALL, 300), 5300);
    cr_expect_eq(converted(&graph, CLOCK_KEY_MONOTONIC, 2, 300), 1300);
    cr_expect_eq(converted(&graph, 200, HORIZON_ALL, 149), 1299);
    cr_expect_eq(converted(&graph, 200, HORIZON_ALL, 150), 5300);
    cr_expect_eq(converted(&graph, 200, 1, 150), -1);
    cr_expect_eq(converted(&graph, 201, HORIZON_ALL, 150), -1);
}

Test(core_sorter, a_path_is_found_among_the_clocks_of_many_sequences)
{
    enum { SEQUENCES = 500 };
    struct clock_graph graph = {.trace_clock = CLOCK_KEY_BOOTTIME};
    for (uint32_t i = 1; i <= SEQUENCES; i++)
        add_snapshot(&graph, clock_key_of(64, i), 0, CLOCK_KEY_MONOTONIC, i);
    add_snapshot(&graph, CLOCK_KEY_REALTIME, 0, CLOCK_KEY_BOOTTIME, 70000);
    cr_expect_eq(converted(&graph, clock_key_of(64, 9), HORIZON_ALL, 1), -1);
    add_snapshot(&graph, clock_key_of(64, SEQUENCES), 0, CLOCK_KEY_REALTIME, 8000);
    cr_expect_eq(converted(&graph, clock_key_of(64, 9), HORIZON_ALL, 1), 1 + 9 - SEQUENCES + 78000);
}

Test(core_sorter, a_clock_that_goes_back_is_no_source_from_then_on)
{
    struct clock_graph graph = {.trace_clock = CLOCK_KEY_BOOTTIME};
    cr_assert(add_snapshot(&graph, CLOCK_KEY_REALTIME, 900, CLOCK_KEY_BOOTTIME, 10));
    cr_assert(add_snapshot(&graph, CLOCK_KEY_REALTIME, 800, CLOCK_KEY_BOOTTIME, 20));
    cr_expect_eq(converted(&graph, CLOCK_KEY_REALTIME, 1, 905), 15);
    cr_expect_eq(converted(&graph, CLOCK_KEY_REALTIME, 2, 905), -1);
    cr_expect_not(add_snapshot(&graph, CLOCK_KEY_REALTIME, 950, CLOCK_KEY_BOOTTIME, 19));
    cr_expect_not(add_snapshot(&graph, 200, 1, 200, 2));
}
