#include "model/track_sets.h"

#include "model/first_fit.h"

/* track_set_nest() tries lanes one by one, so beyond this many it stops nesting. */
enum { NESTING_LANES_MAX = 512 };

/* A lane serves either cookies, or track_set_place(), or track_set_nest(). */
struct lane {
    uint32_t track;
    uint32_t open_count;
    int64_t cookie;
};

struct nesting_lane {
    uint32_t track;
    VEC(int64_t) open_ends;
};

struct track_set {
    const struct track_kind *kind;
    struct dimension_values values;
    uint32_t group;
    VEC(struct lane) lanes;
    struct first_fit open_counts; /* Of lanes with a cookie. */
    struct first_fit busy_until;  /* Of placed lanes. */
    VEC(struct nesting_lane) nesting;
};

struct track_sets {
    struct map sets; /* Under both track_key() and track_quick_key(). */
    struct map lanes_by_cookie;
};

IMPORT_STATE(sets_of, struct track_sets)
DATABASE_STATE(group_count, uint32_t)

struct track_set *track_set_get(struct import *import, const struct track_kind *kind,
                                const struct dimension_values *values)
{
    struct track_sets *all = sets_of(import);
    uint64_t quick_key = track_quick_key(kind, values);
    struct track_set *set = map_find_object(&all->sets, quick_key);
    if (LIKELY(set))
        return set;
    set = map_object(&all->sets, track_key(kind, values), sizeof *set);
    if (!set->kind)
        *set =
            (struct track_set){.kind = kind, .values = *values, .group = (*group_count(import))++};
    *map_add(&all->sets, quick_key) = (uintptr_t)set;
    return set;
}

static size_t add_lane(struct import *import, struct track_set *set)
{
    uint32_t track = track_create_lane(import, set->kind, &set->values, (uint32_t)set->lanes.count);
    track_row_at(import->db, track)->track_group_id = set->group;
    VEC_PUSH(&set->lanes, (struct lane){.track = track});
    return set->lanes.count - 1;
}

static uint64_t cookie_key(const struct track_set *set, int64_t cookie)
{
    return key_mix((uint64_t)cookie, set->group);
}

/* A lane keeps its cookie after its slices end, until another cookie needs it. */
static struct lane *lane_of_cookie(struct import *import, struct track_set *set, int64_t cookie)
{
    struct map *by_cookie = &sets_of(import)->lanes_by_cookie;
    const uint64_t *known = map_find(by_cookie, cookie_key(set, cookie));
    if (known)
        return &set->lanes.items[*known];
    size_t place = first_fit_find(&set->open_counts, 0);
    if (place == SIZE_MAX)
        place = add_lane(import, set);
    else
        map_remove(by_cookie, cookie_key(set, set->lanes.items[place].cookie));
    *map_add(by_cookie, cookie_key(set, cookie)) = place;
    set->lanes.items[place].cookie = cookie;
    return &set->lanes.items[place];
}

static uint32_t set_open_count(struct track_set *set, struct lane *lane, uint32_t count)
{
    lane->open_count = count;
    first_fit_set(&set->open_counts, (size_t)(lane - set->lanes.items), count);
    return lane->track;
}

uint32_t track_set_begin(struct import *import, struct track_set *set, int64_t cookie)
{
    struct lane *lane = lane_of_cookie(import, set, cookie);
    return set_open_count(set, lane, lane->open_count + 1);
}

uint32_t track_set_begin_unnestable(struct import *import, struct track_set *set, int64_t cookie)
{
    return set_open_count(set, lane_of_cookie(import, set, cookie), 1);
}

uint32_t track_set_end(struct import *import, struct track_set *set, int64_t cookie)
{
    struct lane *lane = lane_of_cookie(import, set, cookie);
    return set_open_count(set, lane, lane->open_count ? lane->open_count - 1 : 0);
}

uint32_t track_set_place(struct import *import, struct track_set *set, int64_t ts, int64_t dur)
{
    size_t place = first_fit_find(&set->busy_until, ts);
    if (place == SIZE_MAX)
        place = add_lane(import, set);
    first_fit_set(&set->busy_until, place, time_add(ts, dur));
    return set->lanes.items[place].track;
}

static bool fits_inside(struct nesting_lane *lane, int64_t ts, int64_t end)
{
    while (lane->open_ends.count && *VEC_LAST(&lane->open_ends) <= ts)
        lane->open_ends.count--;
    return !lane->open_ends.count || end <= *VEC_LAST(&lane->open_ends);
}

uint32_t track_set_nest(struct import *import, struct track_set *set, int64_t ts, int64_t dur)
{
    int64_t end = time_add(ts, dur);
    size_t at = 0;
    while (at < set->nesting.count && !fits_inside(&set->nesting.items[at], ts, end))
        at++;
    if (at == NESTING_LANES_MAX)
        return track_set_place(import, set, ts, dur);
    if (at == set->nesting.count) {
        size_t place = add_lane(import, set);
        VEC_PUSH(&set->nesting, (struct nesting_lane){.track = set->lanes.items[place].track});
    }
    VEC_PUSH(&set->nesting.items[at].open_ends, end);
    return set->nesting.items[at].track;
}

uint32_t track_set_first(struct import *import, struct track_set *set)
{
    return set->lanes.count ? set->lanes.items[0].track : track_set_end(import, set, 0);
}
