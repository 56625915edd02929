/* Slices, counters and flows. */
#include "parser/fuchsia/event.h"

#include "model/counters.h"
#include "model/flows.h"
#include "model/legacy_async.h"
#include "model/threads.h"

#include <inttypes.h>

static const struct track_kind counter_kind = {
    "fuchsia_counter", TRACK_OF_COUNTERS, {{"upid"}, {"name", DIMENSION_TEXT}}, .name = "{1}"};

/* A flow's id belongs to the process that began it. Another process may continue the flow, unless
 * several have begun one with that id. */
struct flow_owners {
    struct map numbers; /* Of the open flows, by pid and id. */
    struct map owners;  /* The pid, or SEVERAL_OWNERS, by id. */
    uint64_t count;
};

#define SEVERAL_OWNERS UINT64_MAX

IMPORT_STATE(flows_of, struct flow_owners)

static uint64_t begin_flow(struct flow_owners *flows, uint64_t pid, uint64_t id)
{
    uint64_t *number = map_slot(&flows->numbers, key_mix(pid, id));
    if (!*number) {
        *number = ++flows->count;
        const uint64_t *owner = map_find(&flows->owners, id);
        uint64_t new_owner = owner && *owner != pid ? SEVERAL_OWNERS : pid;
        *map_slot(&flows->owners, id) = new_owner;
    }
    return *number;
}

static void apply_flow(struct import *import, enum fuchsia_event_type type, uint32_t track,
                       const struct fuchsia_event *event)
{
    struct flow_owners *flows = flows_of(import);
    uint64_t pid = (uint64_t)event->thread.pid, id = event->word;
    if (type == FUCHSIA_FLOW_BEGIN) {
        flow_begin(import, slice_top(import, track), begin_flow(flows, pid, id));
        return;
    }
    const uint64_t *owner = map_find(&flows->owners, id);
    if (owner && !map_find(&flows->numbers, key_mix(pid, id)))
        pid = *owner;
    const uint64_t *number = map_find(&flows->numbers, key_mix(pid, id));
    if (!number) {
        import_count(import, STAT_tracemill_fuchsia_flow_unmatched);
    } else if (type == FUCHSIA_FLOW_STEP) {
        flow_step(import, slice_top(import, track), *number);
    } else {
        flow_end(import, slice_top(import, track), *number, true);
        map_remove(&flows->numbers, key_mix(pid, id));
        map_remove(&flows->owners, id);
    }
}

static void apply_counter(struct import *import, int64_t ts, const struct fuchsia_event *event)
{
    struct database *db = import->db;
    uint32_t upid = process_get(import, event->thread.pid);
    for (const struct arg *arg = event->args; arg < event->args + event->arg_count; arg++) {
        string_id name =
            intern_printf(db, "%.*s:%.*s:%" PRIu64, BYTES_FORMAT(text_of(db, event->name)),
                          BYTES_FORMAT(text_of(db, arg->key)), event->word);
        double value = 0;
        memcpy(&value, &arg->value, sizeof value);
        counter_add(import, ts, track_get(import, &counter_kind, DIMENSIONS(upid, name)), value);
    }
}

static uint32_t track_of(struct import *import, enum fuchsia_event_type type,
                         const struct fuchsia_event *event)
{
    if (type < FUCHSIA_ASYNC_BEGIN || type > FUCHSIA_ASYNC_END)
        return thread_track(import,
                            thread_get_in_process(import, event->thread.tid, event->thread.pid));
    const struct legacy_async_event async = {
        .phase = type == FUCHSIA_ASYNC_BEGIN ? ASYNC_BEGIN
                 : type == FUCHSIA_ASYNC_END ? ASYNC_END
                                             : ASYNC_INSTANT,
        .name = event->name,
        .upid = process_get(import, event->thread.pid),
        .id = (int64_t)event->word,
    };
    return legacy_async_track(import, &async);
}

static struct slice *apply_slice(struct import *import, int64_t ts, enum fuchsia_event_type type,
                                 const struct fuchsia_event *event)
{
    uint32_t track = track_of(import, type, event);
    if (type == FUCHSIA_BEGIN || type == FUCHSIA_ASYNC_BEGIN)
        return slice_begin(import, ts, track, event->category, event->name);
    if (type == FUCHSIA_END)
        return slice_end(import, ts, track, NULL_STRING, NULL_STRING);
    if (type == FUCHSIA_ASYNC_END)
        return slice_end(import, ts, track, event->category, event->name);
    return slice_complete(import, ts, type == FUCHSIA_COMPLETE ? (int64_t)event->word : 0, track,
                          event->category, event->name);
}

void fuchsia_apply_event(struct import *import, int64_t ts, enum fuchsia_event_type type,
                         const struct fuchsia_event *event)
{
    if (type == FUCHSIA_COUNTER) {
        apply_counter(import, ts, event);
    } else if (type >= FUCHSIA_FLOW_BEGIN) {
        apply_flow(import, type, track_of(import, type, event), event);
    } else {
        struct arg_list args = args_new(import->db);
        for (size_t i = 0; i < event->arg_count; i++)
            VEC_PUSH(&args, event->args[i]);
        slice_add_args(import, apply_slice(import, ts, type, event), &args);
        VEC_FREE(&args);
    }
}
