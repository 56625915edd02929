/* Tracks. A track is identified by its type and the values of that type's dimensions:
 *
 *     static const struct track_kind limit_kind = {
 *         "cpu_limit", TRACK_OF_COUNTERS, {{"cpu"}, {"bound", DIMENSION_TEXT}}, "Cpu {0} {1}"};
 *     uint32_t track = track_get(import, &limit_kind, DIMENSIONS(cpu, intern_c(db, "Max")));
 *
 * Dimensions named utid, upid, cpu and ugpu decide which of the *_track views show it. A look-up
 * costs one map search. The name, unit and parent_id of track_row_at() can be set at any time. */
#pragma once

#include "generated/tables/tracks.h"
#include "model/model.h"
#include "storage/arg_list.h"

enum dimension_type { DIMENSION_NUMBER, DIMENSION_TEXT /* Its value is a string_id. */ };

enum { DIMENSIONS_MAX = 6 };

struct dimension {
    const char *name;
    enum dimension_type type;
};

struct dimension_values {
    int64_t of[DIMENSIONS_MAX];
};

/* Must be static, as look-ups go by its address. Two kinds with one type share their tracks. */
struct track_kind {
    const char *type;
    enum track_content content;
    struct dimension dimensions[DIMENSIONS_MAX];
    const char *name; /* Optional, like what follows. "{N}" stands for dimension N. */
    const char *unit;
    const char *(*describe)(const struct database *db, const struct dimension_values *values);
};

#define DIMENSIONS(...) (&(const struct dimension_values){{__VA_ARGS__}})
#define NO_DIMENSIONS DIMENSIONS(0)

/* `find` gives NO_ID for a missing track, and `get` adds it. */
uint32_t track_find(struct import *import, const struct track_kind *kind,
                    const struct dimension_values *values);
uint32_t track_get(struct import *import, const struct track_kind *kind,
                   const struct dimension_values *values);

/* The same, with the name that it gets if it is new. */
uint32_t track_get_named(struct import *import, const struct track_kind *kind,
                         const struct dimension_values *values, string_id name);

/* Always a new track, which look-ups do not find. */
uint32_t track_create(struct import *import, const struct track_kind *kind,
                      const struct dimension_values *values);

/* True only the first time that it is asked about a track: the moment to set its details. */
bool track_needs_details(struct import *import, uint32_t track);

/* Replaces its source arguments, and empties the list. The views read `description` from them. */
void track_set_args(struct import *import, uint32_t track, struct arg_list *args);

/* The track of a thread's own slices. It costs an array look-up. */
uint32_t thread_track(struct import *import, uint32_t utid);

/* For track_sets.c: what stands for a kind and values in a map, and the track of one lane. */
NOINLINE uint64_t track_key(const struct track_kind *kind, const struct dimension_values *values);
uint64_t track_quick_key(const struct track_kind *kind, const struct dimension_values *values);
NOINLINE uint32_t track_create_lane(struct import *import, const struct track_kind *kind,
                                    const struct dimension_values *values, uint32_t lane);
