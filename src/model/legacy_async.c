#include "model/legacy_async.h"

#include "model/track_sets.h"
#include "model/translations.h"
#include "storage/arg_sets.h"

static const struct track_kind process_kind = {
    "legacy_async_process_slice", TRACK_OF_SLICES,
    .dimensions = {{"upid"}, {"scope", DIMENSION_TEXT}, {"name", DIMENSION_TEXT}}};

static const struct track_kind global_kind = {
    "legacy_async_global_slice", TRACK_OF_SLICES,
    .dimensions = {{"scope", DIMENSION_TEXT}, {"name", DIMENSION_TEXT}}};

IMPORT_STATE(first_names, struct map)

/* Events with one id share a set, which goes by the name of the first. */
static struct track_set *set_of(struct import *import, const struct legacy_async_event *event,
                                string_id name)
{
    uint64_t key = key_mix((uint64_t)event->id, event->id_is_process_scoped ? event->upid : NO_ID);
    uint64_t *number = map_slot(first_names(import), key);
    if (!*number)
        *number = (uint64_t)name + 1;
    int64_t first_name = (int64_t)*number - 1;
    if (event->id_is_process_scoped)
        return track_set_get(import, &process_kind,
                             DIMENSIONS(event->upid, event->scope, first_name));
    return track_set_get(import, &global_kind, DIMENSIONS(event->scope, first_name));
}

static void describe(struct import *import, uint32_t track, const struct legacy_async_event *event,
                     string_id name)
{
    track_row_at(import->db, track)->name = name;
    struct arg_list args = args_new(import->db);
    args_add_string(&args, "source", BYTES("chrome"));
    args_add(&args, "trace_id_is_process_scoped", ARG_BOOL, event->id_is_process_scoped);
    args_add(&args, "upid", ARG_UINT, event->upid);
    args_add(&args, "source_scope", ARG_STRING, event->scope);
    track_set_args(import, track, &args);
    VEC_FREE(&args);
}

uint32_t legacy_async_track(struct import *import, const struct legacy_async_event *event)
{
    string_id name = event->id_is_process_scoped
                         ? translate(import, TRANSLATE_PROCESS_TRACK, event->name)
                         : event->name;
    struct track_set *set = set_of(import, event, name);
    uint32_t track = event->phase == ASYNC_END ? track_set_end(import, set, event->id)
                                               : track_set_begin(import, set, event->id);
    if (event->phase == ASYNC_INSTANT)
        track_set_end(import, set, event->id);
    if (track_needs_details(import, track))
        describe(import, track, event, name);
    return track;
}
