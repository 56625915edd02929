/* What each phase of a JSON event adds to the model. */
#include "model/counters.h"
#include "model/flows.h"
#include "model/legacy_async.h"
#include "model/machine.h"
#include "model/sched.h"
#include "model/thread_state.h"
#include "model/threads.h"
#include "model/track_sets.h"
#include "parser/text/json/event.h"

#include <math.h>

static const struct track_kind overlapping_kind = {"thread_overlapping_slice", TRACK_OF_SLICES,
                                                   .dimensions = {{"utid"}}};
static const struct track_kind counter_kind = {
    "json_counter", TRACK_OF_COUNTERS, {{"upid"}, {"name", DIMENSION_TEXT}}, .name = "{1}"};

struct json_state {
    struct map named_tasks;   /* The number of each name that is used as a pid or tid. */
    struct map counter_names; /* By the event's name, its id and the argument's key. */
};

IMPORT_STATE(state_of, struct json_state)

/* An event with its thread and texts resolved. */
struct arrival {
    struct import *import;
    const struct json_event *event;
    const struct event_store_view *store;
    int64_t ts, pid;
    uint32_t utid;
    string_id category, name;
    struct packed_args *args;
};

/* Names are numbered -1, -2 and so on, as no event has a negative id of its own. */
static int64_t number_of_name(struct import *import, const struct event_store_view *store,
                              int64_t ref)
{
    struct map *numbers = &state_of(import)->named_tasks;
    uint64_t *number = map_slot(numbers, packed_text_id(import->db, store, (uint32_t)ref));
    if (!*number)
        *number = numbers->count;
    return -(int64_t)*number;
}

int64_t json_pid(struct import *import, const struct json_event *event,
                 const struct event_store_view *store)
{
    return event->flags & PID_IS_TEXT ? number_of_name(import, store, event->pid) : event->pid;
}

int64_t json_tid(struct import *import, const struct json_event *event,
                 const struct event_store_view *store)
{
    if (event->flags & TID_IS_TEXT)
        return number_of_name(import, store, event->tid);
    return event->tid ? event->tid : json_pid(import, event, store);
}

static string_id text_id(const struct arrival *at, int64_t ref)
{
    return packed_text_id(at->import->db, at->store, (uint32_t)ref);
}

static string_id slice_name(const struct arrival *at)
{
    return at->name ? at->name : intern_c(at->import->db, "[No name]");
}

static const struct arg *find_arg(const struct arrival *at, const char *key, enum arg_type type)
{
    for (size_t i = at->args ? at->args->count : 0; i-- > 0;) {
        const struct arg *arg = &at->args->items[i];
        if (arg->type == type && bytes_equal(packed_text_bytes(at->store, arg->key), bytes_of(key)))
            return arg;
    }
    return NULL;
}

static bool arg_to_double(const struct arrival *at, const struct arg *arg, double *value)
{
    if (arg->type == ARG_STRING)
        return bytes_to_double(packed_text_bytes(at->store, (uint32_t)arg->value), value);
    if (arg->type == ARG_REAL)
        memcpy(value, &arg->value, sizeof *value);
    else
        *value = (double)arg->value;
    return true;
}

static void add_bound_flow(const struct arrival *at, uint32_t track)
{
    const struct json_event *event = at->event;
    if (LIKELY(!(event->flags & HAS_BIND_ID)))
        return;
    const struct slice *slice = slice_top(at->import, track);
    if (event->flags & FLOWS_IN && event->flags & FLOWS_OUT)
        flow_step(at->import, slice, event->bind_id);
    else if (event->flags & FLOWS_OUT)
        flow_begin(at->import, slice, event->bind_id);
    else if (event->flags & FLOWS_IN)
        flow_end(at->import, slice, event->bind_id, false);
    else
        import_count(at->import, STAT_flow_without_direction);
}

/* Each of these is false if one of the event's arguments is unusable. */

static bool apply_begin(const struct arrival *at)
{
    uint32_t track = thread_track(at->import, at->utid);
    struct slice *slice = slice_begin(at->import, at->ts, track, at->category, slice_name(at));
    slice_add_packed(at->import, slice, at->args);
    slice_set_thread_start(at->import, slice, at->event->thread_ts, NULL_CELL);
    add_bound_flow(at, track);
    return true;
}

static bool apply_end(const struct arrival *at)
{
    struct slice *slice =
        slice_end(at->import, at->ts, thread_track(at->import, at->utid), at->category, at->name);
    slice_add_packed(at->import, slice, at->args);
    if (!slice)
        import_count(at->import, STAT_tracemill_json_ends_unmatched);
    if (slice && slice->thread_ts != NULL_CELL && at->event->thread_ts != NULL_CELL)
        slice_set_thread_usage(at->import, slice,
                               time_since(at->event->thread_ts, slice->thread_ts), NULL_CELL);
    return true;
}

/* One that cannot nest on its thread's track goes to a track beside it. */
static bool apply_complete(const struct arrival *at)
{
    struct import *import = at->import;
    int64_t dur = at->event->dur;
    uint32_t track = thread_track(import, at->utid);
    bool straddles = false;
    struct slice *slice =
        slice_try_complete(import, at->ts, dur, track, at->category, slice_name(at), &straddles);
    if (straddles) {
        import_count(import, STAT_slice_spill_overlapping_complete_event);
        struct track_set *set = track_set_get(import, &overlapping_kind, DIMENSIONS(at->utid));
        track = track_set_nest(import, set, at->ts, dur);
        slice = slice_complete(import, at->ts, dur, track, at->category, slice_name(at));
    }
    slice_add_packed(import, slice, at->args);
    slice_set_thread_start(import, slice, at->event->thread_ts, NULL_CELL);
    slice_set_thread_usage(import, slice, at->event->thread_dur, NULL_CELL);
    add_bound_flow(at, track);
    return true;
}

static bool apply_async(const struct arrival *at)
{
    struct import *import = at->import;
    const struct json_event *event = at->event;
    const uint64_t id = key_mix(at->category, event->async_id);
    const uint64_t overlap = json_overlap_number(import, event);
    const struct legacy_async_event async = {
        .phase = event->phase == 'b'   ? ASYNC_BEGIN
                 : event->phase == 'e' ? ASYNC_END
                                       : ASYNC_INSTANT,
        .name = at->name,
        .upid = process_get(import, at->pid),
        .id = (int64_t)(overlap ? key_mix(id, overlap) : id),
        .id_is_process_scoped = event->flags & ID_IS_LOCAL,
    };
    uint32_t track = legacy_async_track(import, &async);
    struct slice *slice = NULL;
    if (async.phase == ASYNC_BEGIN)
        slice = slice_begin(import, at->ts, track, at->category, slice_name(at));
    else if (async.phase == ASYNC_END)
        slice = slice_end(import, at->ts, track, at->category, at->name);
    else
        slice = slice_instant(import, at->ts, track, at->category, at->name);
    slice_add_packed(import, slice, at->args);
    if (async.phase != ASYNC_END)
        add_bound_flow(at, track);
    else if (!slice)
        import_count(import, STAT_tracemill_json_ends_unmatched);
    return true;
}

static bool apply_instant(const struct arrival *at)
{
    struct import *import = at->import;
    const struct json_event *event = at->event;
    struct slice *slice = NULL;
    if (event->scope == 'g' || event->scope == 'p') {
        uint32_t upid = event->scope == 'p' ? process_get(import, at->pid) : NO_ID;
        slice = slice_instant(import, at->ts, chrome_instant_track(import, upid), at->category,
                              at->name);
    } else {
        slice = slice_instant(import, at->ts, thread_track(import, at->utid), at->category,
                              slice_name(at));
        slice_set_thread_start(import, slice, event->thread_ts, NULL_CELL);
    }
    slice_add_packed(import, slice, at->args);
    if (at->args && bytes_equal(text_of(import->db, at->name), BYTES("CpuProfile")))
        json_add_whole_profile(import, at->ts, at->pid, json_tid(import, event, at->store),
                               at->args);
    return true;
}

static bool apply_flow(const struct arrival *at)
{
    struct import *import = at->import;
    const struct json_event *event = at->event;
    uint32_t track = thread_track(import, at->utid);
    if (!(event->flags & HAS_FLOW_ID)) {
        import_count(import, STAT_flow_invalid_id);
        return true;
    }
    uint64_t id =
        event->flags & ID_IS_LOCAL ? key_mix(event->flow_id, (uint64_t)at->pid) : event->flow_id;
    id = flow_legacy_id(import, id, at->category, at->name);
    if (event->phase == 'f' && !(event->flags & BINDS_TO_ENCLOSING))
        flow_end_at_next_slice(import, track, id);
    else if (event->phase == 'f')
        flow_end(import, slice_top(import, track), id, false);
    else
        (event->phase == 's' ? flow_begin : flow_step)(import, slice_top(import, track), id);
    return true;
}

static string_id counter_name(const struct arrival *at, const struct arg *arg)
{
    struct database *db = at->import->db;
    string_id id = at->event->flags & HAS_ANY_ID ? text_id(at, at->event->counter_id) : NULL_STRING;
    string_id key = text_id(at, arg->key);
    uint64_t *name =
        map_slot(&state_of(at->import)->counter_names, key_mix(key_mix(at->name, id), key));
    struct bytes series = bytes_after(text_of(db, key), strlen("args."));
    if (!*name)
        *name =
            intern_printf(db, "%.*s%s%.*s %.*s", BYTES_FORMAT(text_of(db, at->name)),
                          id ? " id: " : "", BYTES_FORMAT(text_of(db, id)), BYTES_FORMAT(series));
    return (string_id)*name;
}

static bool apply_counters(const struct arrival *at)
{
    struct import *import = at->import;
    uint32_t upid = thread_process(import, at->utid);
    size_t unusable = 0;
    for (size_t i = 0; at->args && i < at->args->count; i++) {
        const struct arg *arg = &at->args->items[i];
        double value = 0;
        if (arg_to_double(at, arg, &value))
            counter_add(import, at->ts,
                        track_get(import, &counter_kind, DIMENSIONS(upid, counter_name(at, arg))),
                        value);
        else
            unusable++;
    }
    stats_add(import->stats, STAT_json_parser_failure, (int64_t)unusable);
    if (unusable && unusable == at->args->count)
        tally_skip_late(import, SKIPPED_VALUE, at->ts);
    return true;
}

static bool apply_thread_state(const struct arrival *at)
{
    struct import *import = at->import;
    int64_t dur = at->event->dur;
    const struct arg *cpu = find_arg(at, "args.cpu", ARG_INT);
    const struct arg *io_wait = find_arg(at, "args.io_wait", ARG_INT);
    const struct arg *function = find_arg(at, "args.blocked_function", ARG_STRING);
    task_states_begin(import);
    task_state state = task_state_named(import, text_of(import->db, slice_name(at)));
    thread_state_add_whole(import, at->ts, dur, at->utid, state,
                           io_wait ? io_wait->value : NULL_CELL,
                           function ? text_id(at, function->value) : NULL_STRING);
    if (state != TASK_RUNNING || !cpu)
        return true;
    if ((uint64_t)cpu->value >= CPU_COUNT_MAX)
        return false;
    struct sched_slice slice = sched_slice_open(import, at->ts, (uint32_t)cpu->value, at->utid, 0);
    sched_slice_close(import, &slice, time_add(at->ts, dur), TASK_UNKNOWN);
    return true;
}

static bool apply_name(const struct arrival *at, bool of_thread)
{
    const struct arg *name = find_arg(at, "args.name", ARG_STRING);
    if (!name)
        return !find_arg(at, "args.name", ARG_INT);
    if (!packed_text_bytes(at->store, (uint32_t)name->value).size)
        return false;
    if (of_thread)
        thread_set_name(at->import, at->utid, text_id(at, name->value), THREAD_NAME_OTHER);
    else
        name_process(at->import, at->pid, text_id(at, name->value));
    return true;
}

static bool apply_sort_index(const struct arrival *at, bool of_thread)
{
    const struct arg *arg = find_arg(at, "args.sort_index", ARG_INT);
    if (!arg && !(arg = find_arg(at, "args.sort_index", ARG_REAL)))
        return !find_arg(at, "args.sort_index", ARG_STRING);
    double value = 0;
    arg_to_double(at, arg, &value);
    int32_t index = fabs(value) < 0x1p63 ? (int32_t)(int64_t)value : 0;
    if (of_thread)
        thread_set_sort_index(at->import, at->utid, index);
    else
        process_set_sort_index(at->import, process_get(at->import, at->pid), index);
    return true;
}

static bool apply_metadata(const struct arrival *at)
{
    static const struct {
        const char *name;
        bool (*apply)(const struct arrival *at, bool of_thread);
        bool of_thread;
    } kinds[] = {
        {"thread_name", apply_name, true},
        {"process_name", apply_name, false},
        {"thread_sort_index", apply_sort_index, true},
        {"process_sort_index", apply_sort_index, false},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (bytes_equal(text_of(at->import->db, at->name), bytes_of(kinds[i].name)))
            return kinds[i].apply(at, kinds[i].of_thread);
    import_count(at->import, STAT_tracemill_json_metadata_skipped);
    return true;
}

static const struct phase {
    bool (*apply)(const struct arrival *at);
    uint16_t needs; /* enum json_flag */
} phases[UINT8_MAX + 1] = {
    ['B'] = {apply_begin},
    ['E'] = {apply_end},
    ['X'] = {apply_complete, HAS_DUR},
    ['b'] = {apply_async, HAS_PID | HAS_ASYNC_ID},
    ['e'] = {apply_async, HAS_PID | HAS_ASYNC_ID},
    ['n'] = {apply_async, HAS_PID | HAS_ASYNC_ID},
    ['i'] = {apply_instant},
    ['I'] = {apply_instant},
    ['R'] = {apply_instant},
    ['s'] = {apply_flow},
    ['t'] = {apply_flow},
    ['f'] = {apply_flow},
    ['C'] = {apply_counters, HAS_ARGS},
    ['T'] = {apply_thread_state, HAS_DUR},
    ['M'] = {apply_metadata},
};

static bool has_what_it_needs(const struct json_event *event)
{
    const struct phase *phase = &phases[(uint8_t)event->phase];
    unsigned needs = phase->needs;
    if (phase->apply == apply_instant && event->scope != 'g')
        needs = event->scope == 'p' ? HAS_PID : HAS_TID;
    return (event->flags & needs) == needs;
}

enum skip_cause json_event_fault(const struct json_event *event)
{
    const struct phase *phase = &phases[(uint8_t)event->phase];
    if (event->phase == 'P')
        return event->flags & HAS_FRAME_ID ||
                       (event->flags & HAS_FLOW_ID && event->flags & HAS_ARGS)
                   ? NOT_SKIPPED
                   : SKIPPED_VALUE;
    /* A "T" with an id and no duration is a step of the older async events. */
    if (!phase->apply ||
        (event->phase == 'T' && !has_what_it_needs(event) && event->flags & HAS_ASYNC_ID))
        return SKIPPED_KIND;
    if (!has_what_it_needs(event) || (phase->apply == apply_flow && !(event->flags & HAS_FLOW_ID)))
        return SKIPPED_VALUE;
    return event->phase == 'X' && event->dur < 0 ? SKIPPED_TIME : NOT_SKIPPED;
}

void json_apply_event(void *context, const struct event_record *record,
                      const struct event_store_view *store)
{
    struct import *import = context;
    const struct json_event *event = event_store_body(store, record->ref);
    struct arrival at = {import, event, store, record->ts, json_pid(import, event, store)};
    int64_t tid = json_tid(import, event, store);
    if (event->flags & PID_IS_TEXT)
        name_process(import, at.pid, text_id(&at, event->pid));
    if (event->flags & TID_IS_TEXT)
        thread_set_name(import, thread_get(import, tid), text_id(&at, event->tid),
                        THREAD_NAME_OTHER);
    at.utid = thread_get_in_process(import, tid, at.pid);
    at.category = text_id(&at, event->category);
    at.name = text_id(&at, event->name);
    at.args = packed_args_at(store, event->args);
    const struct phase *phase = &phases[(uint8_t)event->phase];
    if (!phase->apply)
        ++*stats_at(import->stats, STAT_tracemill_json_events_skipped, (uint8_t)event->phase);
    else if (!has_what_it_needs(event) || !phase->apply(&at))
        import_count(import, STAT_json_parser_failure);
}
