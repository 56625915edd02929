#include "model/tracks.h"

#include "base/hash.h"
#include "model/machine.h"
#include "storage/arg_sets.h"

struct tracks {
    struct map ids;           /* Under both track_key() and track_quick_key(). */
    VEC(uint32_t) of_threads; /* The id + 1, by utid. */
};

struct all_tracks {
    VEC(bool) has_details;
    struct buffer name;
};

IMPORT_STATE(tracks_of, struct tracks)
DATABASE_STATE(all_tracks, struct all_tracks)

static uint64_t mix_values(uint64_t key, const struct track_kind *kind,
                           const struct dimension_values *values)
{
    for (size_t i = 0; i < DIMENSIONS_MAX && kind->dimensions[i].name; i++)
        key = key_mix(key, (uint64_t)values->of[i]);
    return key;
}

uint64_t track_key(const struct track_kind *kind, const struct dimension_values *values)
{
    return mix_values(hash_bytes(bytes_of(kind->type), 0), kind, values);
}

uint64_t track_quick_key(const struct track_kind *kind, const struct dimension_values *values)
{
    return mix_values((uintptr_t)kind, kind, values);
}

static string_id format_name(struct import *import, const struct track_kind *kind,
                             const struct dimension_values *values)
{
    if (!kind->name)
        return NULL_STRING;
    struct buffer *name = &all_tracks(import)->name;
    name->count = 0;
    for (const char *at = kind->name; *at; at++) {
        if (*at != '{') {
            buffer_append(name, (struct bytes){at, 1});
            continue;
        }
        int index = at[1] - '0';
        if (kind->dimensions[index].type == DIMENSION_TEXT)
            buffer_append(name, text_of(import->db, values->of[index]));
        else
            buffer_printf(name, "%lld", (long long)values->of[index]);
        at += 2;
    }
    return intern(import->db, buffer_bytes(name));
}

static struct arg plain_arg(struct database *db, const char *key, enum arg_type type, int64_t value)
{
    string_id text = intern_c(db, key);
    return (struct arg){text, text, type, value};
}

static void note_owner(struct import *import, struct track_row *row, const char *dimension,
                       int64_t value)
{
    if (strcmp(dimension, "utid") == 0) {
        row->utid = value;
    } else if (strcmp(dimension, "upid") == 0) {
        row->upid = value;
    } else if (strcmp(dimension, "ugpu") == 0) {
        row->ugpu = value;
    } else if (strcmp(dimension, "cpu") == 0) {
        row->cpu = value;
        cpu_get(import, (uint64_t)value);
    }
}

uint32_t track_create_lane(struct import *import, const struct track_kind *kind,
                           const struct dimension_values *values, uint32_t lane)
{
    struct database *db = import->db;
    struct track_row *row = track_row_add(db);
    row->name = format_name(import, kind, values);
    row->type = intern_c(db, kind->type);
    row->content = kind->content;
    row->unit = intern_c(db, kind->unit);
    row->machine_id = import->machine_id;

    struct arg args[DIMENSIONS_MAX + 1];
    size_t count = 0;
    for (; count < DIMENSIONS_MAX && kind->dimensions[count].name; count++) {
        const struct dimension *dimension = &kind->dimensions[count];
        bool is_text = dimension->type == DIMENSION_TEXT;
        args[count] =
            plain_arg(db, dimension->name, is_text ? ARG_STRING : ARG_INT, values->of[count]);
        if (!is_text)
            note_owner(import, row, dimension->name, values->of[count]);
    }
    if (lane != NO_ID)
        args[count++] = plain_arg(db, "track_compressor_idx", ARG_INT, lane);
    if (count)
        row->dimension_arg_set_id = arg_set_store(db, args, count);
    const char *description = kind->describe ? kind->describe(db, values) : NULL;
    if (description) {
        args[0] = plain_arg(db, "description", ARG_STRING, intern_c(db, description));
        row->source_arg_set_id = arg_set_store(db, args, 1);
    }
    return (uint32_t)track_row_count(db) - 1;
}

uint32_t track_create(struct import *import, const struct track_kind *kind,
                      const struct dimension_values *values)
{
    return track_create_lane(import, kind, values, NO_ID);
}

uint32_t track_find(struct import *import, const struct track_kind *kind,
                    const struct dimension_values *values)
{
    struct map *ids = &tracks_of(import)->ids;
    uint64_t quick_key = track_quick_key(kind, values);
    const uint64_t *id = map_find(ids, quick_key);
    if (LIKELY(id))
        return (uint32_t)*id;
    id = map_find(ids, track_key(kind, values));
    if (!id)
        return NO_ID;
    uint32_t track = (uint32_t)*id;
    *map_add(ids, quick_key) = track;
    return track;
}

static NOINLINE uint32_t find_or_create(struct import *import, const struct track_kind *kind,
                                        const struct dimension_values *values, string_id name)
{
    uint32_t track = track_find(import, kind, values);
    if (LIKELY(track != NO_ID))
        return track;
    track = track_create(import, kind, values);
    *map_add(&tracks_of(import)->ids, track_key(kind, values)) = track;
    if (name)
        track_row_at(import->db, track)->name = name;
    return track;
}

uint32_t track_get_named(struct import *import, const struct track_kind *kind,
                         const struct dimension_values *values, string_id name)
{
    const uint64_t *id = map_find(&tracks_of(import)->ids, track_quick_key(kind, values));
    return LIKELY(id) ? (uint32_t)*id : find_or_create(import, kind, values, name);
}

uint32_t track_get(struct import *import, const struct track_kind *kind,
                   const struct dimension_values *values)
{
    return track_get_named(import, kind, values, NULL_STRING);
}

bool track_needs_details(struct import *import, uint32_t track)
{
    bool *has_details = VEC_AT(&all_tracks(import)->has_details, track);
    bool needs = !*has_details;
    *has_details = true;
    return needs;
}

void track_set_args(struct import *import, uint32_t track, struct arg_list *args)
{
    track_row_at(import->db, track)->source_arg_set_id = args_commit(import->db, args);
}

uint32_t thread_track(struct import *import, uint32_t utid)
{
    static const struct track_kind kind = {"thread_execution", TRACK_OF_SLICES,
                                           .dimensions = {{"utid"}}};
    uint32_t *number = VEC_AT(&tracks_of(import)->of_threads, utid);
    if (UNLIKELY(!*number))
        *number = track_get(import, &kind, DIMENSIONS(utid)) + 1;
    return *number - 1;
}
