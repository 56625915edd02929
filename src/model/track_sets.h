/* Slices that may overlap, spread over as few tracks as keep each one properly nested. A set is
 * identified as a track is. Its tracks, or lanes, share a track_group_id.
 *
 * Each call returns the track on which to put the slice. A new lane takes its name from the kind;
 * for other names, arguments or a parent, ask track_needs_details(). */
#pragma once

#include "model/tracks.h"

struct track_set;

/* It stays valid to the end of the conversion. */
struct track_set *track_set_get(struct import *import, const struct track_kind *kind,
                                const struct dimension_values *values);

/* Slices whose begin and end share a cookie. Those with one cookie nest. */
uint32_t track_set_begin(struct import *import, struct track_set *set, int64_t cookie);
uint32_t track_set_end(struct import *import, struct track_set *set, int64_t cookie);

/* The same, but one end undoes any number of begins. See SLICE_BEGIN_UNNESTABLE. */
uint32_t track_set_begin_unnestable(struct import *import, struct track_set *set, int64_t cookie);

/* Slices of known duration.
 * `place` finds an idle lane; `nest` also takes one where it fits inside. */
uint32_t track_set_place(struct import *import, struct track_set *set, int64_t ts, int64_t dur);
uint32_t track_set_nest(struct import *import, struct track_set *set, int64_t ts, int64_t dur);

/* Lane 0. */
uint32_t track_set_first(struct import *import, struct track_set *set);
