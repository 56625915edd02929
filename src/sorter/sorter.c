/* Cuts time into windows of about equal numbers of events, by the times that the stores sampled,
 * and applies the windows in turn. */
#include "sorter/sorter.h"

#include "base/invariant.h"
#include "base/stable_sort.h"
#include "sorter/window.h"

enum {
    WINDOW_SAMPLES = 32, /* A window and its sorting space then fit the processor's cache. */
    RUNS_PER_SAMPLE = 8, /* Each run costs a search, so windows grow if there are very many. */
    SPARE_WINDOWS = 5,
    PROGRESS_WINDOWS = 16,
    FORESEEN_EVENTS = 16,
    PREFETCHED_EVENTS = 48,
};

_Static_assert((int)PREFETCHED_EVENTS <= (int)WINDOW_SLACK, "the prefetch reads past a window");

uint32_t sorter_add_lane(struct sorter *sorter, struct lane_spec spec)
{
    VEC_PUSH(&sorter->lanes, spec);
    VEC_PUSH(&sorter->lane_clocks, spec.is_timeless ? NULL : sorter->clock_of_new_lanes);
    return (uint32_t)sorter->lanes.count - 1;
}

enum lane_ties sorter_lane_ties(const struct sorter *sorter, uint32_t lane)
{
    return sorter->lanes.items[lane].ties;
}

void sorter_add_store(struct sorter *sorter, char *const parts[EVENT_STORE_PARTS],
                      const struct event_store_index *index)
{
    struct event_store_view *store = pool_alloc(sizeof *store);
    *store = (struct event_store_view){(const struct event_record *)parts[EVENT_STORE_RECORDS],
                                       parts[EVENT_STORE_BODIES], parts[EVENT_STORE_VALUES]};
    VEC_FOR_EACH (run, &index->runs) {
        struct lane_spec spec = sorter->lanes.items[run->lane];
        /* All runs of a task are in one store, in the order they were made. */
        uint64_t rank = (uint64_t)run->task << 32 | (uint64_t)(run - index->runs.items);
        VEC_PUSH(&sorter->runs,
                 (struct run){spec, store, spec.refs_are_values ? store->values : store->bodies,
                              run->lane, rank, store->records + run->first, run->count,
                              run->first_ts, run->last_ts});
        sorter->event_count += run->count;
    }
    VEC_FOR_EACH (ts, &index->samples)
        VEC_PUSH(&sorter->samples, *ts);
}

int64_t sorter_latest_before(const struct sorter *sorter, const struct event_store_index *more,
                             uint32_t lane)
{
    int64_t latest = 0;
    VEC_FOR_EACH (run, &sorter->runs)
        latest = run->lane < lane ? MAX(latest, run->last_ts) : latest;
    VEC_FOR_EACH (run, &more->runs)
        latest = run->lane < lane ? MAX(latest, run->last_ts) : latest;
    return latest;
}

struct start {
    int64_t ts;
    uint32_t run;
};

/* The sweep through time. */
struct plan {
    const struct sorter *sorter;
    VEC(struct start) starts; /* Of all runs, in order. */
    VEC(uint32_t) active;
    size_t next_sample, next_start;
    int64_t last_ts;
};

static int by_lane_and_rank(const void *a, const void *b)
{
    const struct run *left = a, *right = b;
    return left->lane != right->lane ? COMPARE(left->lane, right->lane)
                                     : COMPARE(left->rank, right->rank);
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct start *)a)->ts, ((const struct start *)b)->ts);
}

static ALWAYS_INLINE bool is_earlier(const void *a, const void *b, const void *context)
{
    (void)context;
    return *(const int64_t *)a < *(const int64_t *)b;
}

static struct plan plan_of(struct sorter *sorter)
{
    struct plan plan = {sorter};
    VEC_SORT(&sorter->runs, by_lane_and_rank);
    VEC_FOR_EACH (run, &sorter->runs) {
        VEC_PUSH(&plan.starts, (struct start){run->first_ts, (uint32_t)(run - sorter->runs.items)});
        plan.last_ts = MAX(plan.last_ts, run->last_ts);
    }
    VEC_SORT(&plan.starts, by_start);
    size_t size = sorter->samples.count * sizeof(int64_t);
    void *space = pool_alloc(size);
    stable_sort(sorter->samples.items, sorter->samples.count, space,
                (struct sort_order){sizeof(int64_t), is_earlier, NULL});
    pool_release(space, size);
    return plan;
}

/* False if none is left. */
static bool submit_next_window(struct plan *plan, struct window *window, struct helpers *helpers)
{
    const int64_t *samples = plan->sorter->samples.items;
    const size_t first = plan->next_sample, count = plan->sorter->samples.count;
    if (first == count)
        return false;
    size_t end = MIN(first + MAX(WINDOW_SAMPLES, plan->active.count / RUNS_PER_SAMPLE), count);
    while (end < count && samples[end] == samples[end - 1])
        end++;
    plan->next_sample = end;
    window->runs = plan->sorter->runs.items;
    window->run_count = plan->sorter->runs.count;
    window->first_ts = samples[first];
    window->last_ts = end < count ? samples[end] - 1 : plan->last_ts;

    for (; plan->next_start < plan->starts.count &&
           plan->starts.items[plan->next_start].ts <= window->last_ts;
         plan->next_start++)
        VEC_PUSH(&plan->active, plan->starts.items[plan->next_start].run);
    size_t bound = (end - first) * EVENT_STORE_SAMPLE_STEP, kept = 0;
    window->active.count = 0;
    VEC_FOR_EACH (number, &plan->active) {
        const struct run *run = &window->runs[*number];
        VEC_PUSH(&window->active, *number);
        bound += MIN(run->count, EVENT_STORE_SAMPLE_STEP); /* Those before its first sample here. */
        if (run->last_ts > window->last_ts)
            plan->active.items[kept++] = *number;
    }
    plan->active.count = kept;
    window_submit(window, bound, helpers);
    return true;
}

/* What an event refers to is fetched well ahead, and what that refers to when it has arrived. */
static void apply_window(const struct window *window)
{
    const struct ordered_event *events = window->events.items;
    const uint32_t *fresh = window->fresh.items, *fresh_end = fresh + window->fresh.count;
    for (size_t at = 0, count = window->events.count; at < count;) {
        for (; fresh < fresh_end && *fresh < at + 2 * FORESEEN_EVENTS; fresh++) {
            const struct run *run = events[*fresh].run;
            if (run->spec.foresee) /* Settling ties may have put another event there. */
                run->spec.foresee(run->spec.context, &events[*fresh].record, run->store);
        }
        const struct ordered_event *event = events + at;
        at = MIN(at + FORESEEN_EVENTS, count);
        for (const struct ordered_event *end = events + at; event < end; event++) {
            PREFETCH_BEYOND(event, (PREFETCHED_EVENTS + 32) * sizeof *event);
            PREFETCH_BEYOND(event[PREFETCHED_EVENTS].target, 0);
            PREFETCH_BEYOND(event[PREFETCHED_EVENTS].target, CACHE_LINE_BYTES);
            HOT_INVARIANT(event == events || event[-1].record.ts <= event->record.ts);
            event->run->spec.apply(event->run->spec.context, &event->record, event->run->store);
        }
    }
}

void sorter_merge(struct sorter *sorter, struct helpers *helpers,
                  void (*progress)(void *context, uint64_t done), void *context)
{
    struct plan plan = plan_of(sorter);
    struct window windows[HELPERS_MAX + SPARE_WINDOWS] = {0};
    const size_t slots = helpers->count ? helpers->count + SPARE_WINDOWS : 1;
    uint32_t lane = UINT32_MAX;
    uint64_t done = 0;
    for (size_t applied = 0, submitted = 0;; applied++) {
        while (submitted < applied + slots &&
               submit_next_window(&plan, &windows[submitted % slots], helpers))
            submitted++;
        if (applied == submitted)
            break;
        if (applied % PROGRESS_WINDOWS == 0)
            progress(context, done);
        struct window *window = &windows[applied % slots];
        window_wait(window, lane, helpers);
        INVARIANT(window->events.items->record.ts >= window->first_ts &&
                  VEC_LAST(&window->events)->record.ts <= window->last_ts);
        apply_window(window);
        lane = VEC_LAST(&window->events)->run->lane;
        done += window->events.count;
    }
    INVARIANT(done == sorter->event_count);
    for (size_t i = 0; i < slots; i++)
        window_free(&windows[i]);
}
