#include "parser/track_event/declared_tracks.h"

#include "model/namespaces.h"
#include "model/threads.h"
#include "model/translations.h"
#include "parser/proto/sequence_threads.h"
#include "storage/arg_sets.h"

IMPORT_STATE(tracks_of, struct declared_tracks)

struct declared_tracks *declared_tracks(struct import *import)
{
    return tracks_of(import);
}

static bool same_identity(const struct track_identity *a, const struct track_identity *b)
{
    return a->parent_uuid == b->parent_uuid && a->pid == b->pid && a->tid == b->tid &&
           a->multiplier == b->multiplier && a->stands_for == b->stands_for &&
           a->content == b->content && a->merging == b->merging && a->merge_key == b->merge_key &&
           a->category == b->category && a->builtin_type == b->builtin_type &&
           a->y_axis_share_key == b->y_axis_share_key && a->is_incremental == b->is_incremental;
}

static COLD struct declared_track *store(struct import *import,
                                         const struct declared_track *declared)
{
    struct declared_track *stored =
        map_object(&tracks_of(import)->by_uuid, declared->uuid, sizeof *stored);
    *stored = *declared;
    return stored;
}

void declared_track_add(struct import *import, const struct declared_track *declared)
{
    struct declared_track *known = declared_track_find(tracks_of(import), declared->uuid);
    if (declared->uuid == 0 && declared->identity.parent_uuid) {
        import_count(import, STAT_track_descriptor_default_track_with_parent);
    } else if (!known) {
        store(import, declared);
    } else if (!same_identity(&known->identity, &declared->identity)) {
        import_count(import, STAT_track_descriptor_conflicting_reservation);
    } else {
        if (declared->name && (!known->name || known->identity.merging == MERGE_NEVER))
            known->name = declared->name;
        if (declared->trusted_pid)
            known->trusted_pid = declared->trusted_pid;
    }
}

struct declared_track *declared_track_get(struct import *import, uint64_t uuid)
{
    struct declared_track *known = declared_track_find(tracks_of(import), uuid);
    if (known)
        return known;
    string_id name = uuid ? NULL_STRING : intern_c(import->db, "Default Track");
    return store(import, &(struct declared_track){.uuid = uuid, .name = name, .rank = NULL_CELL});
}

static struct declared_track *parent_of(struct import *import,
                                        const struct declared_track *declared)
{
    uint64_t uuid = declared->identity.parent_uuid;
    return uuid ? declared_track_find(tracks_of(import), uuid) : NULL;
}

/* This is what bounds the recursion over ancestors below. */
static bool ancestry_is_sound(struct import *import, const struct declared_track *declared)
{
    const struct declared_track *last = declared;
    for (int count = 0; count < TRACK_ANCESTRY_MAX; count++) {
        if (!last->identity.parent_uuid)
            return true;
        last = parent_of(import, last);
        if (!last) {
            import_count(import, STAT_track_hierarchy_missing_uuid);
            return false;
        }
    }
    bool loops = false;
    for (int count = 0; count < TRACK_ANCESTRY_MAX; count++, declared = parent_of(import, declared))
        loops |= declared == last;
    import_count(import, loops ? STAT_track_event_track_hierarchy_loop
                               : STAT_track_event_track_hierarchy_too_deep);
    return false;
}

/* A thread or process has one uuid, so a second one means that its id has been reused. */
static bool was_claimed(struct map *uuids, uint32_t id, uint64_t uuid)
{
    bool claimed = map_find(uuids, id);
    *map_slot(uuids, id) = uuid;
    return claimed;
}

static void resolve_thread(struct import *import, struct declared_track *declared, int64_t pid)
{
    struct declared_tracks *tracks = tracks_of(import);
    int64_t tid = declared->identity.tid;
    if (!namespace_resolve(import, declared->trusted_pid, &tid) && declared->is_sandboxed)
        tid = sandboxed_tid(tid, pid);
    declared->utid = thread_get_in_process(import, tid, pid);
    if (was_claimed(&tracks->uuid_by_utid, declared->utid, declared->uuid)) {
        thread_start(import, NULL_CELL, tid);
        declared->utid = thread_get_in_process(import, tid, pid);
    }
    declared->upid = thread_process(import, declared->utid);
    const struct declared_track *root = declared_track_find(tracks, 0);
    if (root && root->ranks_threads && declared->rank != NULL_CELL)
        thread_set_sort_index(import, declared->utid, (int32_t)declared->rank);
}

static void resolve_process(struct import *import, struct declared_track *declared, int64_t pid)
{
    struct declared_tracks *tracks = tracks_of(import);
    declared->upid = process_get(import, pid);
    if (was_claimed(&tracks->uuid_by_upid, declared->upid, declared->uuid))
        declared->upid = process_start(import, NULL_CELL, pid, NULL_STRING, THREAD_NAME_DESCRIPTOR);
    const struct declared_track *root = declared_track_find(tracks, 0);
    if (root && root->ranks_processes && declared->rank != NULL_CELL)
        process_set_sort_index(import, declared->upid, (int32_t)declared->rank);
}

bool declared_track_resolve(struct import *import, struct declared_track *declared)
{
    if (declared->is_resolved)
        return true;
    if (!ancestry_is_sound(import, declared))
        return false;
    struct declared_track *parent = parent_of(import, declared);
    if (parent)
        declared_track_resolve(import, parent);
    bool inherits = parent && declared->identity.stands_for == SCOPE_GLOBAL;
    declared->utid = inherits ? parent->utid : NO_ID;
    declared->upid = inherits ? parent->upid : NO_ID;
    if (declared->identity.stands_for != SCOPE_GLOBAL) {
        int64_t pid = declared->identity.pid;
        namespace_resolve(import, declared->trusted_pid, &pid);
        if (declared->identity.stands_for == SCOPE_THREAD)
            resolve_thread(import, declared, pid);
        else
            resolve_process(import, declared, pid);
    }
    declared->is_resolved = true;
    return true;
}

/* By scope: the global kind has the given dimensions, and the others have their owner before them.
 */
#define SCOPED_KINDS(suffix, content, ...)                        \
    {                                                             \
        {"global" suffix, content, {__VA_ARGS__}},                \
            {"process" suffix, content, {{"upid"}, __VA_ARGS__}}, \
            {"thread" suffix, content, {{"utid"}, __VA_ARGS__}},  \
    }

static const struct track_kind own_kinds[][TRACK_SCOPES] = {
    [TRACK_OF_SLICES] = SCOPED_KINDS("_track_event", TRACK_OF_SLICES, {"track_uuid"}),
    [TRACK_OF_COUNTERS] = SCOPED_KINDS("_counter_track_event", TRACK_OF_COUNTERS, {"track_uuid"}),
    [TRACK_OF_STATES] = SCOPED_KINDS("_state_track_event", TRACK_OF_STATES, {"track_uuid"}),
};

static const struct track_kind merged_kinds[TRACK_SCOPES] =
    SCOPED_KINDS("_merged_track_event", TRACK_OF_SLICES, {"parent_track_uuid"}, {"merge_key_type"},
                 {"merge_key_value", DIMENSION_TEXT});

static void add_known_text(struct arg_list *args, const char *key, string_id text)
{
    if (text)
        args_add(args, key, ARG_STRING, text);
}

/* A row that siblings share is described by the first that uses it. */
static uint32_t described(struct import *import, const struct declared_track *declared,
                          uint32_t track)
{
    if (LIKELY(!track_needs_details(import, track)))
        return track;
    const struct track_identity *identity = &declared->identity;
    struct arg_list args = args_new(import->db);
    args_add_string(&args, "source", BYTES("descriptor"));
    args_add(&args, "trace_id", ARG_INT, (int64_t)declared->uuid);
    args_add(&args, "is_root_in_scope", ARG_BOOL,
             identity->stands_for != SCOPE_GLOBAL || declared->uuid == 0);
    add_known_text(&args, "category", identity->category);
    add_known_text(&args, "builtin_counter_type", identity->builtin_type);
    add_known_text(&args, "y_axis_share_key", identity->y_axis_share_key);
    if (declared->has_first_packet)
        args_add(&args, "has_first_packet_on_sequence", ARG_BOOL, true);
    add_known_text(&args, "child_ordering", intern_c(import->db, declared->child_ordering));
    if (declared->rank != NULL_CELL)
        args_add(&args, "sibling_order_rank", ARG_INT, declared->rank);
    add_known_text(&args, "description", declared->description);
    track_set_args(import, track, &args);
    VEC_FREE(&args);

    struct track_row *row = track_row_at(import->db, track);
    row->name = declared->shown_name;
    row->unit = declared->unit;
    row->parent_id = id_to_cell(declared->parent_track);
    return track;
}

static enum track_scope scope_of(const struct declared_track *declared)
{
    if (declared->utid != NO_ID)
        return SCOPE_THREAD;
    return declared->upid != NO_ID ? SCOPE_PROCESS : SCOPE_GLOBAL;
}

static void make_rows(struct import *import, struct declared_track *declared)
{
    const struct track_identity *identity = &declared->identity;
    enum track_scope scope = scope_of(declared);
    struct dimension_values values = {0};
    int64_t *value = values.of;
    if (scope != SCOPE_GLOBAL)
        *value++ = scope == SCOPE_THREAD ? declared->utid : declared->upid;
    if (identity->stands_for == SCOPE_THREAD && !declared->keeps_apart_from_system) {
        declared->track = thread_track(import, declared->utid);
    } else if (identity->stands_for != SCOPE_GLOBAL || identity->content != TRACK_OF_SLICES ||
               identity->merging == MERGE_NEVER) {
        value[0] = (int64_t)declared->uuid;
        declared->track = described(
            import, declared, track_get(import, &own_kinds[identity->content][scope], &values));
    } else {
        value[0] = (int64_t)identity->parent_uuid;
        value[1] = identity->merging;
        value[2] = identity->merging == MERGE_BY_KEY ? identity->merge_key : declared->shown_name;
        declared->set = track_set_get(import, &merged_kinds[scope], &values);
    }
}

/* The children of a thread or process are shown beside it, not under it. */
static uint32_t open_parent(struct import *import, const struct declared_track *declared,
                            bool has_first_packet)
{
    struct declared_track *parent = parent_of(import, declared);
    if (!parent)
        return NO_ID;
    declared_track_open(import, parent, NULL_STRING, has_first_packet);
    uint32_t track = parent->set ? described(import, parent, track_set_first(import, parent->set))
                                 : parent->track;
    bool nests = parent->identity.stands_for == SCOPE_GLOBAL &&
                 declared->identity.stands_for == SCOPE_GLOBAL;
    return nests ? track : NO_ID;
}

static enum thread_measure measure_of(struct bytes name)
{
    if (bytes_equal(name, BYTES("thread_time")))
        return MEASURES_THREAD_TIME;
    return bytes_equal(name, BYTES("thread_instruction_count")) ? MEASURES_INSTRUCTIONS
                                                                : MEASURES_NOTHING;
}

bool declared_track_open(struct import *import, struct declared_track *declared,
                         string_id event_name, bool has_first_packet)
{
    if (declared->is_open)
        return true;
    if (!declared_track_resolve(import, declared))
        return false;
    const struct track_identity *identity = &declared->identity;
    declared->parent_track = open_parent(import, declared, has_first_packet);
    declared->has_first_packet = has_first_packet;
    bool borrows_name = !declared->name && identity->stands_for == SCOPE_GLOBAL &&
                        identity->content != TRACK_OF_COUNTERS;
    declared->shown_name = borrows_name ? event_name : declared->name;
    if (scope_of(declared) == SCOPE_PROCESS)
        declared->shown_name = translate(import, TRANSLATE_PROCESS_TRACK, declared->shown_name);
    declared->measure = measure_of(text_of(import->db, declared->shown_name));
    make_rows(import, declared);
    declared->is_open = true;
    return true;
}

uint32_t declared_track_begin(struct import *import, const struct declared_track *declared)
{
    return described(import, declared,
                     track_set_begin(import, declared->set, (int64_t)declared->uuid));
}

uint32_t declared_track_end(struct import *import, const struct declared_track *declared)
{
    return described(import, declared,
                     track_set_end(import, declared->set, (int64_t)declared->uuid));
}
