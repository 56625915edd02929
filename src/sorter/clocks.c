#include "sorter/clocks.h"

enum {
    PATH_LINKS_MAX = 4,
    SETS_OF_LINK_MAX = 8,
    ONWARD_LINKS_MAX = 64, /* Of one clock, before it takes no more but to built-in ones. */
};

/* One clock's readings in the snapshots that read the same set of clocks. The series of all those
 * clocks therefore line up, index by index. */
struct clock_series {
    VEC(int64_t) ns;
    VEC(uint32_t) snapshots;
};

struct clock_link {
    struct clock *to;
    const struct clock_series *from_series, *to_series;
    /* The same link in snapshots of another set of clocks, as when recordings were concatenated. */
    struct clock_link *other;
};

struct clock_graph *clock_graph_follow(struct clock_graph *last, uint32_t file)
{
    struct clock_graph *graph = pool_alloc(sizeof *graph);
    *graph = last
                 ? (struct clock_graph){last->clocks, last->snapshot_count, last->trace_clock, file}
                 : (struct clock_graph){.trace_clock = CLOCK_KEY_TRACE_FILE};
    return graph;
}

bool clock_graph_keep_apart(struct clock_graph *graph, uint32_t machine)
{
    uint64_t *from = map_slot(&graph->apart_from, machine);
    if (*from)
        return false;
    *from = graph->snapshot_count + 1;
    return true;
}

clock_key clock_graph_resolve(const struct clock_graph *graph, clock_key key, uint32_t horizon)
{
    const uint64_t *from =
        clock_is_sequence_scoped((uint32_t)key) ? NULL : map_find(&graph->apart_from, key >> 32);
    return from && horizon >= *from ? clock_key_of_file(key, graph->file) : key;
}

static struct clock *find_resolved(const struct clock_graph *graph, clock_key key)
{
    return graph->clocks ? map_find_object(graph->clocks, key) : NULL;
}

struct clock *clock_graph_find(const struct clock_graph *graph, clock_key key)
{
    return find_resolved(graph, clock_graph_resolve(graph, key, HORIZON_ALL));
}

static uint64_t set_of(const struct clock_reading *readings, size_t count)
{
    uint64_t set = 0;
    for (size_t i = 0; i < count; i++)
        set = key_mix(set, readings[i].clock);
    return set;
}

static bool goes_back(const struct clock *clock, uint64_t set, int64_t ns)
{
    const struct clock_series *series = clock ? map_find_object(&clock->series, set) : NULL;
    return series && ns < *VEC_LAST(&series->ns);
}

static bool is_consistent(const struct clock_graph *graph, const struct clock_reading *readings,
                          size_t count)
{
    uint64_t set = set_of(readings, count);
    for (const struct clock_reading *reading = readings; reading < readings + count; reading++) {
        const struct clock *known = find_resolved(graph, reading->clock);
        if (known &&
            (known->unit_ns != reading->unit_ns || known->incremental != reading->incremental))
            return false;
        if (reading->incremental && !clock_is_sequence_scoped((uint32_t)reading->clock))
            return false;
        if (reading->clock == graph->trace_clock &&
            (reading->unit_ns != 1 || goes_back(known, set, reading->value)))
            return false;
        for (const struct clock_reading *earlier = readings; earlier < reading; earlier++)
            if (earlier->clock == reading->clock)
                return false;
    }
    return true;
}

/* A clock that is always read with the same others lies on no shortest path between two of them,
 * as those are linked directly. Searches thus pass over the clocks of countless sequences. */
static bool is_junction(const struct clock *clock)
{
    return clock->series.count > 1;
}

static void allow_onward(struct clock *from, const struct clock *to)
{
    if (from->onward.count < ONWARD_LINKS_MAX || (uint32_t)to->key < BUILTIN_CLOCKS)
        VEC_PUSH(&from->onward, (uint32_t)*map_find(&from->first_links, to->key) - 1);
}

static void add_other_set(struct clock_link *link, struct clock_link other)
{
    for (size_t count = 1; link->from_series != other.from_series && count < SETS_OF_LINK_MAX;
         count++) {
        if (!link->other)
            link->other = memcpy(pool_alloc(sizeof other), &other, sizeof other);
        link = link->other;
    }
}

static void link_clocks(struct clock *from, struct clock *to, uint64_t set, bool is_of_system)
{
    const struct clock_link link = {to, map_find_object(&from->series, set),
                                    map_find_object(&to->series, set)};
    uint64_t *first = map_slot(&from->first_links, to->key);
    if (*first) {
        if (is_of_system)
            add_other_set(&from->links.items[*first - 1], link);
        return;
    }
    VEC_PUSH(&from->links, link);
    *first = from->links.count;
    if (is_junction(to))
        allow_onward(from, to);
}

static struct clock_series *series_of(struct clock *clock, uint64_t set)
{
    const bool was_junction = is_junction(clock);
    struct clock_series *series = map_object(&clock->series, set, sizeof *series);
    if (!was_junction && is_junction(clock))
        VEC_FOR_EACH (link, &clock->links)
            allow_onward(link->to, clock);
    return series;
}

bool clock_graph_add(struct clock_graph *graph, const struct clock_reading *readings, size_t count)
{
    if (count > SNAPSHOT_CLOCKS_MAX || !is_consistent(graph, readings, count))
        return false;
    uint64_t set = set_of(readings, count);
    uint32_t snapshot = graph->snapshot_count++;
    struct clock *clocks[SNAPSHOT_CLOCKS_MAX];
    bool is_of_system = count > 2; /* Unlike those of one sequence or one ftrace bundle. */
    if (!graph->clocks)
        graph->clocks = pool_alloc(sizeof *graph->clocks);
    for (size_t i = 0; i < count; i++) {
        is_of_system &= (uint32_t)readings[i].clock < BUILTIN_CLOCKS;
        struct clock *clock = clocks[i] =
            map_object(graph->clocks, readings[i].clock, sizeof *clock);
        clock->key = readings[i].clock;
        clock->unit_ns = readings[i].unit_ns;
        clock->incremental = readings[i].incremental;
        clock->last_ns = readings[i].value * readings[i].unit_ns;
        clock->latest_ns = MAX(clock->latest_ns, clock->last_ns);
        if (!clock->went_back_at && goes_back(clock, set, clock->last_ns))
            clock->went_back_at = graph->snapshot_count;
        struct clock_series *series = series_of(clock, set);
        VEC_PUSH(&series->ns, clock->last_ns);
        VEC_PUSH(&series->snapshots, snapshot);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            if (i != j)
                link_clocks(clocks[i], clocks[j], set, is_of_system);
    return true;
}

static bool is_usable(const struct clock *from, const struct clock_link *link, uint32_t horizon)
{
    /* A reading of a clock that has gone back could belong to either side of the jump. */
    return link->from_series->snapshots.items[0] < horizon &&
           !(from->went_back_at && from->went_back_at <= horizon);
}

struct path {
    const struct clock *end;
    size_t length;
    const struct clock_link *links[PATH_LINKS_MAX];
};

static struct path extended(struct path path, const struct clock_link *link)
{
    path.links[path.length++] = link;
    path.end = link->to;
    return path;
}

static int compare_ends(const void *left, const void *right)
{
    const struct path *a = left, *b = right;
    const int by_number = COMPARE((uint32_t)a->end->key, (uint32_t)b->end->key);
    return by_number ? by_number : COMPARE(a->end->key, b->end->key);
}

/* Breadth first, and lower-numbered clocks first. The path is empty if there is none. */
static struct path find_path(const struct clock *source, clock_key target, uint32_t horizon)
{
    struct path found = {0};
    VEC(struct path) queue = {0};
    struct map seen = {0};
    VEC_PUSH(&queue, (struct path){.end = source});
    for (size_t next = 0; next < queue.count; next++) {
        struct path path = queue.items[next];
        const uint64_t *direct = map_find(&path.end->first_links, target);
        if (direct && is_usable(path.end, &path.end->links.items[*direct - 1], horizon)) {
            found = extended(path, &path.end->links.items[*direct - 1]);
            break;
        }
        const size_t first_new = queue.count;
        VEC_FOR_EACH (number, &path.end->onward) {
            const struct clock_link *link = &path.end->links.items[*number];
            if (path.length + 1 < PATH_LINKS_MAX && is_usable(path.end, link, horizon) &&
                !(*map_slot(&seen, link->to->key))++)
                VEC_PUSH(&queue, extended(path, link));
        }
        qsort(queue.items + first_new, queue.count - first_new, sizeof path, compare_ends);
    }
    VEC_FREE(&queue);
    map_free(&seen);
    return found;
}

/* The number of the series' last snapshot before the horizon, plus 1; or 0. */
static uint32_t last_before(const struct clock_series *series, uint32_t horizon)
{
    size_t count = 0;
    for (size_t end = series->snapshots.count; count < end;) {
        const size_t middle = count + (end - count) / 2;
        if (series->snapshots.items[middle] < horizon)
            count = middle + 1;
        else
            end = middle;
    }
    return count ? series->snapshots.items[count - 1] + 1 : 0;
}

/* That of the recording which the reading is in. */
static const struct clock_link *most_recent(const struct clock_link *link, uint32_t horizon)
{
    for (const struct clock_link *other = link->other; other; other = other->other)
        if (last_before(other->from_series, horizon) > last_before(link->from_series, horizon))
            link = other;
    return link;
}

/* Adds the link's offset at `ns`, and narrows the range over which the sum holds. */
static void follow(struct clock_converter *converter, const struct clock_link *link,
                   uint32_t horizon, int64_t ns)
{
    const struct clock_series *series = link->from_series;
    ns += converter->offset;
    size_t at = 0;
    for (size_t end = series->ns.count; end - at > 1;) {
        size_t middle = at + (end - at) / 2;
        if (series->snapshots.items[middle] < horizon && series->ns.items[middle] <= ns)
            at = middle;
        else
            end = middle;
    }
    if (at > 0)
        converter->from = MAX(converter->from, series->ns.items[at] - converter->offset);
    if (at + 1 < series->ns.count && series->snapshots.items[at + 1] < horizon)
        converter->until = MIN(converter->until, series->ns.items[at + 1] - converter->offset);
    converter->offset += link->to_series->ns.items[at] - series->ns.items[at];
}

enum clock_fault clock_converter_aim(struct clock_converter *converter,
                                     const struct clock_graph *graph, clock_key clock,
                                     uint32_t horizon, int64_t ns)
{
    const uint32_t seen = MIN(horizon, graph->snapshot_count);
    const clock_key key = clock_graph_resolve(graph, clock, seen);
    struct path path = {0};
    if (key != graph->trace_clock) {
        const struct clock *source = find_resolved(graph, key);
        if (!source)
            return CLOCK_UNKNOWN_SOURCE;
        if (!find_resolved(graph, graph->trace_clock))
            return CLOCK_UNKNOWN_TARGET;
        path = find_path(source, graph->trace_clock, seen);
        if (!path.length)
            return CLOCK_NO_PATH;
    }
    *converter = (struct clock_converter){clock, horizon, INT64_MIN, INT64_MAX, 0};
    for (size_t i = 0; i < path.length; i++)
        follow(converter, most_recent(path.links[i], seen), seen, ns);
    return CLOCK_CONVERTED;
}
