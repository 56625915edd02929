/* Two levels: within a lane, a heap of its runs; across lanes, a tournament tree. */
#include "sorter/sorter.h"

#define EXHAUSTED ((uint64_t)INT64_MAX + 1)

enum { PREFETCH_AHEAD = 6, PROGRESS_EVERY = 1 << 17 };

struct run {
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
        struct run run = {first, first + runs[i].count, shard, (uint64_t)runs[i].task << 32 | i};
        VEC_PUSH(&sorter->lanes.items[runs[i].lane].runs, run);
        sorter->event_count += runs[i].count;
    }
}

static ALWAYS_INLINE bool precedes(const struct lane *lane, const struct run *a,
                                   const struct run *b)
{
    if (LIKELY(a->next->ts != b->next->ts))
        return a->next->ts < b->next->ts;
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
    if (LIKELY(++top->next + PREFETCH_AHEAD < top->end)) {
        uint32_t ref = top->next[PREFETCH_AHEAD].ref;
        __builtin_prefetch(lane->spec.refs_are_values ? shard_value(top->shard, ref)
                                                      : shard_body(top->shard, ref));
        __builtin_prefetch(top->next + 4 * PREFETCH_AHEAD);
        if (lane->spec.foresee)
            lane->spec.foresee(lane->spec.context, top->next + PREFETCH_AHEAD / 2, top->shard);
    } else if (top->next == top->end) {
        *top = lane->runs.items[--lane->runs.count];
        if (!lane->runs.count)
            return EXHAUSTED;
    }
    sift_down(lane, 0);
    return (uint64_t)top->next->ts;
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
        best.ts ^= (best.ts ^ rival.ts) & rival_wins;
        best.leaf ^= (best.leaf ^ rival.leaf) & rival_wins;
    }
    return best;
}

void sorter_merge(struct sorter *sorter, void (*progress)(void *context, uint64_t done),
                  void *context)
{
    VEC(struct lane) lanes = {0};
    VEC_FOR_EACH (lane, &sorter->lanes) {
        for (size_t at = lane->runs.count / 2; at-- > 0;)
            sift_down(lane, at);
        if (lane->runs.count)
            VEC_PUSH(&lanes, *lane);
    }
    size_t leaves = 1;
    while (leaves < lanes.count)
        leaves *= 2;
    struct contender *tree = pool_alloc(2 * leaves * sizeof *tree), best = {EXHAUSTED, 0};
    for (size_t node = 0; node < 2 * leaves; node++)
        tree[node] = best;
    for (size_t i = 0; i < lanes.count; i++)
        best = replay(tree, leaves + i, (uint64_t)lanes.items[i].runs.items->next->ts);

    for (uint64_t done = 0; best.ts != EXHAUSTED; done++) {
        if (UNLIKELY(done % PROGRESS_EVERY == 0))
            progress(context, done);
        size_t leaf = best.leaf;
        struct lane *lane = &lanes.items[leaf - leaves];
        const struct event_record *event = lane->runs.items->next;
        const struct shard_view *shard = lane->runs.items->shard;
        /* The next event is chosen first, so that the processor can overlap the two. */
        uint64_t ts = advance(lane);
        best = replay(tree, leaf, ts);
        best.leaf = ts == best.ts ? leaf : best.leaf;
        lane->spec.apply(lane->spec.context, event, shard);
    }
}
