/* Two levels: within a lane, a heap of its runs; across lanes, a tournament tree. */
#include "sorter/sorter.h"

#define EXHAUSTED ((uint64_t)INT64_MAX + 1)

enum { RECORDS_AHEAD = 32, BATCH_EVENTS = 64, PROGRESS_EVERY = 1 << 17 };

struct run {
    int64_t ts; /* Of the next record. */
    const struct event_record *next, *end;
    const struct shard_view *shard;
    uint64_t rank; /* Its place among the lane's runs, for ties. */
};

struct lane {
    struct lane_spec spec;
    VEC(struct run) runs; /* A heap during the merge. */
};

uint32_t sorter_add_lane(struct sorter *sorter, struct lane_spec spec)
{
    VEC_PUSH(&sorter->lanes, (struct lane){.spec = spec});
    return (uint32_t)sorter->lanes.count - 1;
}

enum lane_ties sorter_lane_ties(const struct sorter *sorter, uint32_t lane)
{
    return sorter->lanes.items[lane].spec.ties;
}

void sorter_add_shard(struct sorter *sorter, char *const parts[SHARD_PARTS],
                      const struct shard_run *runs, size_t run_count)
{
    struct shard_view *shard = pool_alloc(sizeof *shard);
    *shard = (struct shard_view){(const struct event_record *)parts[SHARD_RECORDS],
                                 parts[SHARD_BODIES], parts[SHARD_VALUES]};
    for (size_t i = 0; i < run_count; i++) {
        const struct event_record *first = shard->records + runs[i].first;
        /* All runs of a task are in one shard, in the order they were made. */
        struct run run = {first->ts, first, first + runs[i].count, shard,
                          (uint64_t)runs[i].task << 32 | i};
        VEC_PUSH(&sorter->lanes.items[runs[i].lane].runs, run);
        sorter->event_count += runs[i].count;
    }
}

static ALWAYS_INLINE bool precedes(const struct lane *lane, const struct run *a,
                                   const struct run *b)
{
    if (LIKELY(a->ts != b->ts))
        return a->ts < b->ts;
    if (lane->spec.ties == TIES_BY_TAG && a->next->tag != b->next->tag)
        return a->next->tag < b->next->tag;
    return a->rank < b->rank;
}

static ALWAYS_INLINE void sift_down(struct lane *lane, size_t at)
{
    struct run *runs = lane->runs.items;
    for (size_t child; (child = 2 * at + 1) < lane->runs.count; at = child) {
        child += child + 1 < lane->runs.count && precedes(lane, &runs[child + 1], &runs[child]);
        if (!precedes(lane, &runs[child], &runs[at]))
            return;
        struct run later = runs[at];
        runs[at] = runs[child];
        runs[child] = later;
    }
}

/* Steps past the lane's first event and returns the time of its next. */
static ALWAYS_INLINE uint64_t advance(struct lane *lane)
{
    struct run *top = lane->runs.items;
    if (LIKELY(++top->next < top->end)) {
        top->ts = top->next->ts;
        PREFETCH_BEYOND(top->next, RECORDS_AHEAD * sizeof *top->next);
    } else {
        *top = lane->runs.items[--lane->runs.count];
        if (!lane->runs.count)
            return EXHAUSTED;
    }
    sift_down(lane, 0);
    return (uint64_t)top->ts;
}

/* Node 1 is the root, and the lanes are the leaves. Each node holds the earliest lane below it. */
struct contender {
    uint64_t ts;
    size_t leaf;
};

static ALWAYS_INLINE struct contender replay(struct contender *tree, size_t leaf, uint64_t ts)
{
    struct contender best = {ts, leaf};
    for (size_t node = leaf; node > 1; node /= 2) {
        tree[node] = best;
        struct contender rival = tree[node ^ 1];
        /* The left one wins a tie. As a mask, since which lane is next cannot be predicted. */
        uint64_t rival_wins = -(uint64_t)(rival.ts < best.ts + (node & 1));
        best.ts = MIN(best.ts, rival.ts);
        best.leaf ^= (best.leaf ^ rival.leaf) & rival_wins;
    }
    return best;
}

struct tournament {
    VEC(struct lane) lanes; /* Those that have events. */
    struct contender *tree, best;
    size_t leaves;
};

static struct tournament tournament_of(struct sorter *sorter)
{
    struct tournament all = {.best = {EXHAUSTED, 0}, .leaves = 1};
    VEC_FOR_EACH (lane, &sorter->lanes) {
        for (size_t at = lane->runs.count / 2; at-- > 0;)
            sift_down(lane, at);
        if (lane->runs.count)
            VEC_PUSH(&all.lanes, *lane);
    }
    while (all.leaves < all.lanes.count)
        all.leaves *= 2;
    all.tree = pool_alloc(2 * all.leaves * sizeof *all.tree);
    for (size_t node = 0; node < 2 * all.leaves; node++)
        all.tree[node] = all.best;
    for (size_t i = 0; i < all.lanes.count; i++)
        all.best = replay(all.tree, all.leaves + i, (uint64_t)all.lanes.items[i].runs.items->ts);
    return all;
}

struct batch {
    size_t count;
    struct chosen {
        const struct lane_spec *lane;
        const struct event_record *event;
        const struct shard_view *shard;
    } items[BATCH_EVENTS];
};

static __attribute__((noinline)) void choose(struct tournament *all, struct batch *batch)
{
    struct contender best = all->best;
    size_t count = 0;
    for (; count < BATCH_EVENTS && best.ts != EXHAUSTED; count++) {
        size_t leaf = best.leaf;
        struct lane *lane = &all->lanes.items[leaf - all->leaves];
        batch->items[count] =
            (struct chosen){&lane->spec, lane->runs.items->next, lane->runs.items->shard};
        uint64_t ts = advance(lane);
        best = replay(all->tree, leaf, ts);
        best.leaf = ts == best.ts ? leaf : best.leaf;
    }
    all->best = best;
    batch->count = count;
}

/* In a tight loop, the misses of the cache and of the TLB overlap instead of adding up. */
static __attribute__((noinline)) void prefetch(const struct batch *batch)
{
    for (const struct chosen *at = batch->items; at < batch->items + batch->count; at++) {
        const char *heaps[] = {at->shard->bodies, at->shard->values};
        const char *start = heaps[at->lane->refs_are_values] + at->event->ref * SHARD_REF_UNIT;
        __builtin_prefetch(start);
        PREFETCH_BEYOND(start, 5 * SHARD_REF_UNIT);
    }
}

static __attribute__((noinline)) void foresee(const struct batch *batch)
{
    const struct chosen *wanting[BATCH_EVENTS];
    size_t count = 0;
    for (const struct chosen *at = batch->items; at < batch->items + batch->count; at++) {
        wanting[count] = at;
        count += at->lane->foresee != NULL;
    }
    for (size_t i = 0; i < count; i++)
        wanting[i]->lane->foresee(wanting[i]->lane->context, wanting[i]->event, wanting[i]->shard);
}

void sorter_merge(struct sorter *sorter, void (*progress)(void *context, uint64_t done),
                  void *context)
{
    struct tournament all = tournament_of(sorter);
    struct batch batches[2], *now = &batches[0], *next = &batches[1];
    choose(&all, now);
    for (uint64_t done = 0; now->count; done += BATCH_EVENTS) {
        if (UNLIKELY(done % PROGRESS_EVERY == 0))
            progress(context, done);
        foresee(now);
        choose(&all, next);
        prefetch(next);
        for (const struct chosen *at = now->items; at < now->items + now->count; at++)
            at->lane->apply(at->lane->context, at->event, at->shard);
        struct batch *applied = now;
        now = next;
        next = applied;
    }
}
