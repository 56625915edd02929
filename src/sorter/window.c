/* Two counting passes sort keys by the leading bits of the time within the window. Few events share
 * those, and these are then compared in full. A key is, from its top:
 *
 *     coarse time (22 bits) | run (25) | place in the run (16) | whether it is fresh (1) */
#include "sorter/window.h"

#include "base/cpu.h"
#include "base/error.h"
#include "base/stable_sort.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
enum { PLACE_AT = 1, RUN_AT = 17, LOW_DIGIT_AT = 42, HIGH_DIGIT_AT = LOW_DIGIT_AT + DIGIT_BITS };
enum { RUNS_MAX = 1 << (LOW_DIGIT_AT - RUN_AT) };

_Static_assert(EVENT_STORE_RUN_RECORDS_MAX == 1 << (RUN_AT - PLACE_AT),
               "a key must hold any place");

struct counts {
    uint32_t low[DIGITS], high[DIGITS];
};

static const struct event_record *first_from(const struct run *run, int64_t ts)
{
    const struct event_record *first = run->records;
    for (size_t count = run->first_ts < ts ? run->count : 0; count;) {
        size_t half = count / 2;
        bool is_early = first[half].ts < ts;
        first += is_early ? half + 1 : 0;
        count = is_early ? count - half - 1 : half;
    }
    return first;
}

/* Makes the keys, run by run, and counts their digits. Returns how many there are. */
static ALWAYS_INLINE size_t gather(const struct window *window, uint64_t *keys,
                                   struct counts *counts)
{
    const int64_t first_ts = window->first_ts, last_ts = window->last_ts;
    const int span_bits = 64 - __builtin_clzll((uint64_t)(last_ts - first_ts) | 1);
    const int shift = MAX(span_bits - 2 * DIGIT_BITS, 0);
    uint64_t *to = keys;
    VEC_FOR_EACH (number, &window->active) {
        const struct run *run = &window->runs[*number];
        const struct event_record *from = first_from(run, first_ts);
        uint64_t rest = (uint64_t)*number << RUN_AT | (uint64_t)(from - run->records) << PLACE_AT;
        /* Every body is new. Values are appended, so a ref above all before it is a new one. */
        const uint32_t value_mask = run->spec.refs_are_values ? UINT32_MAX : 0;
        uint32_t newest = run->spec.foresee ? 0 : UINT32_MAX;
        for (const struct event_record *end = run->records + run->count;
             from < end && from->ts <= last_ts; from++, rest += 1 << PLACE_AT) {
            PREFETCH_BEYOND(from, 512);
            uint64_t time = (uint64_t)(from->ts - first_ts) >> shift;
            counts->low[time % DIGITS]++;
            counts->high[time / DIGITS]++;
            *to++ = (time << LOW_DIGIT_AT) + rest + (from->ref > newest);
            newest = MAX(newest, from->ref & value_mask);
        }
    }
    return (size_t)(to - keys);
}

static ALWAYS_INLINE void distribute(const uint64_t *from, size_t count, uint64_t *to,
                                     uint32_t *places, unsigned digit_at)
{
    for (uint32_t digit = 0, place = 0; digit < DIGITS; digit++) {
        uint32_t digit_count = places[digit];
        places[digit] = place;
        place += digit_count;
    }
    for (const uint64_t *end = from + count; from < end; from++) {
        const uint64_t key = *from;
        to[places[(key >> digit_at) % DIGITS]++] = key;
    }
}

static ALWAYS_INLINE void fetch_events(struct window *window, const uint64_t *keys, size_t count)
{
    const struct run *runs = window->runs;
    struct ordered_event *events = window->events.items;
    uint32_t *fresh = window->fresh.items, *close = window->close.items;
    uint64_t time_before = UINT64_MAX;
    for (size_t at = 0; at < count; at++) {
        const uint64_t key = keys[at], time = key >> LOW_DIGIT_AT;
        const struct run *run = &runs[(key >> RUN_AT) % RUNS_MAX];
        const struct event_record *record =
            &run->records[(key >> PLACE_AT) % EVENT_STORE_RUN_RECORDS_MAX];
        PREFETCH_TO_WRITE(&events[at], KIB);
        events[at] = (struct ordered_event){
            *record, run,
            (const void *)((uintptr_t)run->heap + record->ref * EVENT_STORE_REF_UNIT)};
        *fresh = *close = (uint32_t)at;
        fresh += key & 1;
        close += time == time_before;
        time_before = time;
    }
    window->events.count = count;
    window->fresh.count = (size_t)(fresh - window->fresh.items);
    window->close.count = (size_t)(close - window->close.items);
}

static ALWAYS_INLINE bool precedes(const void *left, const void *right, const void *context)
{
    (void)context;
    const struct ordered_event *a = left, *b = right;
    if (a->record.ts != b->record.ts)
        return a->record.ts < b->record.ts;
    if (a->record.tag != b->record.tag && a->run->spec.ties == TIES_BY_TAG &&
        a->run->lane == b->run->lane)
        return a->record.tag < b->record.tag;
    return a->run < b->run;
}

static uint32_t lane_at(const struct window *window, size_t at)
{
    return window->events.items[at].run->lane;
}

static size_t end_of_tie(const struct window *window, size_t first)
{
    const struct ordered_event *events = window->events.items;
    size_t end = first + 1;
    while (end < window->events.count && events[end].record.ts == events[first].record.ts)
        end++;
    return end;
}

/* Moves the lane's events to the front of those in [first, end), which have one time. */
static void let_lane_go_on(struct window *window, size_t first, size_t end, uint32_t lane)
{
    struct ordered_event *events = window->events.items, *space = window->space.items;
    size_t own = 0;
    for (size_t at = first; at < end; at++)
        if (lane_at(window, at) == lane)
            space[own++] = events[at];
    if (own == 0 || own == end - first)
        return;
    for (size_t at = end, to = end; at-- > first;)
        if (lane_at(window, at) != lane)
            events[--to] = events[at];
    memcpy(events + first, space, own * sizeof *space);
}

static void settle_ties(struct window *window, size_t first, size_t end, uint32_t lane_before)
{
    for (size_t tie_end = 0; first < end; first = tie_end) {
        tie_end = end_of_tie(window, first);
        if (lane_at(window, first) != lane_at(window, tie_end - 1))
            let_lane_go_on(window, first, tie_end, lane_before);
        lane_before = lane_at(window, tie_end - 1);
    }
}

static void order_close_events(struct window *window)
{
    const struct sort_order order = {sizeof(struct ordered_event), precedes, NULL};
    const uint32_t *close = window->close.items, *close_end = close + window->close.count;
    size_t leading_end = 0; /* While it is `first`, all before are ties between lanes. */
    while (close < close_end) {
        size_t first = *close - 1, end = *close;
        for (; close < close_end && *close == end; close++)
            end++;
        stable_sort(window->events.items + first, end - first, window->space.items, order);
        while (first < end && first == leading_end &&
               lane_at(window, first) != lane_at(window, end_of_tie(window, first) - 1))
            first = leading_end = end_of_tie(window, first);
        settle_ties(window, first, end, first ? lane_at(window, first - 1) : 0);
    }
    window->leading_ties = leading_end;
}

static ALWAYS_INLINE void sort_window(struct window *window)
{
    struct counts counts = {0};
    uint64_t *keys = (uint64_t *)window->space.items;
    const size_t count = gather(window, keys, &counts);
    distribute(keys, count, keys + count, counts.low, LOW_DIGIT_AT);
    distribute(keys + count, count, keys, counts.high, HIGH_DIGIT_AT);
    fetch_events(window, keys, count);
    order_close_events(window);
}

FOR_MODERN_CPU static void sort_on_modern_cpu(struct job *job, unsigned thread)
{
    (void)thread;
    sort_window((struct window *)job);
}

static void sort_on_any_cpu(struct job *job, unsigned thread)
{
    (void)thread;
    sort_window((struct window *)job);
}

void window_submit(struct window *window, size_t bound, struct helpers *helpers)
{
    if (bound > UINT32_MAX || window->run_count > RUNS_MAX)
        fatal("the trace has too many events to sort");
    VEC_RESERVE(&window->events, bound + WINDOW_SLACK);
    VEC_RESERVE(&window->space, bound);
    VEC_RESERVE(&window->fresh, bound);
    VEC_RESERVE(&window->close, bound);
    window->job.run = cpu_is_modern() ? sort_on_modern_cpu : sort_on_any_cpu;
    window->job.kind = JOB_ORDER;
    helpers_submit(helpers, &window->job);
}

void window_wait(struct window *window, uint32_t lane_before, struct helpers *helpers)
{
    helpers_wait(helpers, &window->job);
    settle_ties(window, 0, window->leading_ties, lane_before);
}

void window_free(struct window *window)
{
    VEC_FREE(&window->active);
    VEC_FREE(&window->events);
    VEC_FREE(&window->space);
    VEC_FREE(&window->fresh);
    VEC_FREE(&window->close);
}
