#include "lab/activity.h"

#include "base/hash.h"
#include "lab/names.h"
#include "query/rows.h"

#define NAME_OF_PROCESS "coalesce(process.name, 'pid ' || process.pid, '')" AND_MACHINE("process")
#define NAME_OF_THREAD \
    "coalesce(thread.name, iif(thread.is_main_thread, 'main', 'tid ' || thread.tid), '')"
#define NAMES_OF_OWNER NAME_OF_PROCESS "," NAME_OF_THREAD

/* The first that matches a slice's name decides. */
static const struct {
    const char *glob;
    enum part wait;
} waits[] = {
    {"binder transaction", PART_BINDER},
    {"Lock contention on GC *", PART_GC},
    {"*[Ll]ock contention*", PART_LOCK},
    {"monitor contention*", PART_LOCK},
    {"Contending for pthread mutex", PART_LOCK},
    {"GC: Wait For Completion*", PART_GC},
    {"WaitForGcToComplete*", PART_GC},
    {"* GC", PART_GC},
    {"M[ai][jn]orGC", PART_GC},
    {"V8.GC*", PART_GC},
    {"BlinkGC*", PART_GC},
};

/* The thread or process that a track belongs to. */
struct owner {
    const char *process, *thread;
    uint32_t utid;
};

struct loader {
    struct activity *activity;
    struct buffer folded;
    VEC(struct owner) tracks;
    struct map place_on_track; /* By track and name, which saves folding each slice's. */
    struct map tracks_of_place;
};

static struct place *find_place(struct loader *loader, struct owner owner, const char *slice)
{
    const char *names[] = {owner.process, owner.thread, slice};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        key = hash_bytes(name_fold(&loader->folded, names[i]), key);
    struct place *place = map_object(&loader->activity->places_by_key, key, sizeof *place);
    if (!place->slice) {
        *place = (struct place){key, .number = loader->activity->places.count};
        VEC_PUSH(&loader->activity->places, place);
    }
    name_unify(&place->process, owner.process);
    name_unify(&place->thread, owner.thread);
    name_unify(&place->slice, slice);
    return place;
}

static void take_thread(struct loader *loader, sqlite3_stmt *row)
{
    struct place *outside =
        find_place(loader, (struct owner){column_text(row, 1), column_text(row, 2)}, "(no slice)");
    outside->tracks++;
    VEC_AT(&loader->activity->threads, (uint32_t)sqlite3_column_int(row, 0))->outside = outside;
}

static void take_state(struct loader *loader, sqlite3_stmt *row)
{
    enum { UTID, TS, DUR, PART, WAKER };
    struct thread_activity *thread =
        VEC_AT(&loader->activity->threads, (uint32_t)sqlite3_column_int(row, UTID));
    int64_t start = sqlite3_column_int64(row, TS);
    if (thread->outside)
        VEC_PUSH(&thread->states,
                 (struct thread_state){{start, start + sqlite3_column_int64(row, DUR)},
                                       (enum part)sqlite3_column_int(row, PART),
                                       (uint32_t)sqlite3_column_int(row, WAKER)});
}

static void take_track(struct loader *loader, sqlite3_stmt *row)
{
    *VEC_AT(&loader->tracks, (uint32_t)sqlite3_column_int(row, 0)) = (struct owner){
        column_copy(row, 1), column_copy(row, 2), (uint32_t)sqlite3_column_int(row, 3)};
}

static enum part wait_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        if (sqlite3_strglob(waits[i].glob, name) == 0)
            return waits[i].wait;
    return PART_COUNT;
}

/* What slices of one name on one track share. */
static struct slice_activity begin_slice(struct loader *loader, uint32_t track, const char *name)
{
    struct slice_activity *known =
        map_object(&loader->place_on_track, hash_bytes(bytes_of(name), track), sizeof *known);
    if (!known->place) {
        struct owner owner = *VEC_AT(&loader->tracks, track);
        owner = owner.process ? owner : (struct owner){"", ""};
        *known = (struct slice_activity){find_place(loader, owner, name), .utid = owner.utid,
                                         .wait = wait_of(name)};
        known->place->tracks +=
            (*map_slot(&loader->tracks_of_place, key_mix(known->place->key, track)))++ == 0;
    }
    return *known;
}

static void take_slice(struct loader *loader, sqlite3_stmt *row)
{
    enum { ID, PARENT, TRACK, TS, DUR, THREAD_DUR, NAME };
    struct slice_activity slice =
        begin_slice(loader, (uint32_t)sqlite3_column_int(row, TRACK), column_text(row, NAME));
    int64_t start = sqlite3_column_int64(row, TS), dur = sqlite3_column_int64(row, DUR);
    slice.time = (struct stretch){start, start + dur};
    slice.cpu_share = MIN(1, sqlite3_column_double(row, THREAD_DUR) / (double)dur);
    slice.parent = (uint32_t)sqlite3_column_int(row, PARENT);
    struct slice_activity parent = *VEC_AT(&loader->activity->slices, slice.parent);
    if (parent.place) {
        slice.time.end = MAX(start, MIN(slice.time.end, parent.time.end));
        slice.wait = slice.wait == PART_COUNT ? parent.wait : slice.wait;
    }
    if (dur > slice.place->longest) {
        slice.place->longest = dur;
        slice.place->parent = parent.place ? parent.place->slice : NULL;
    }
    *VEC_AT(&loader->activity->slices, (uint32_t)sqlite3_column_int(row, ID)) = slice;
}

static const struct {
    void (*take)(struct loader *loader, sqlite3_stmt *row);
    const char *sql;
} readings[] = {
    {take_thread, "SELECT thread.id, " NAMES_OF_OWNER " FROM thread "
                  "LEFT JOIN process ON process.id = thread.upid WHERE NOT is_idle"},
    /* The numbers are those of `enum part`. An interrupt wakes from whichever thread it hits. */
    {take_state, "SELECT utid, ts, max(dur, 0),"
                 "  CASE WHEN state = 'Running' THEN 0 WHEN state GLOB 'R*' THEN 1"
                 "       WHEN state GLOB 'D*' AND io_wait IS NOT 0 THEN 3 ELSE 2 END,"
                 "  iif(irq_context, 0, waker_utid) FROM thread_state ORDER BY id"},
    /* A thread's other tracks have names, and slices that overlap what it really does. */
    {take_track, "SELECT track.id, " NAMES_OF_OWNER ", iif(is_stack, thread.id, 0) FROM ("
                 "  SELECT id, type = 'thread_execution' OR name IS NULL AS is_stack, utid,"
                 "    NULL AS upid FROM thread_track"
                 "  UNION ALL SELECT id, false, NULL, upid FROM process_track) AS track "
                 "LEFT JOIN thread ON thread.id = track.utid "
                 "LEFT JOIN process ON process.id = ifnull(track.upid, thread.upid)"},
    {take_slice, "SELECT id, ifnull(parent_id, id), track_id, ts, dur, max(thread_dur, 0),"
                 "  ifnull(name, '(no name)') FROM slice WHERE dur > 0 ORDER BY id"},
};

bool activity_load(struct activity *activity, sqlite3 *db, struct error *error)
{
    *activity = (struct activity){0};
    struct loader loader = {activity};
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        sqlite3_stmt *row = statement_prepare(db, readings[i].sql);
        while (statement_next(row))
            readings[i].take(&loader, row);
        if (!row || sqlite3_finalize(row) != SQLITE_OK)
            return fail(error, "%s", sqlite3_errmsg(db));
    }
    return true;
}
