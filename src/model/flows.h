/* Flows: arrows from one slice to another. A flow id names a chain of them, which each step
 * extends from the slice that it last reached. */
#pragma once

#include "model/slices.h"

/* A flow with no id, between two slice ids of any age. Nothing is added if either is NULL_CELL. */
void flow_connect(struct import *import, int64_t slice_out, int64_t slice_in);

/* A NULL slice, as slice_top() gives for an empty track, is counted. So are a begin of an active
 * id, and a step or end of one that is not active. After an end that does not close, the next
 * arrow leaves from the same slice again. */
void flow_begin(struct import *import, const struct slice *slice, uint64_t id);
void flow_step(struct import *import, const struct slice *slice, uint64_t id);
void flow_end(struct import *import, const struct slice *slice, uint64_t id, bool close);

/* What slice_note_flow() does. The first is a step if the id is active, and otherwise a begin. */
void flow_pass(struct import *import, const struct slice *slice, uint64_t id);
void flow_end_if_active(struct import *import, const struct slice *slice, uint64_t id);

/* Ends it at the next slice that the track gets. */
void flow_end_at_next_slice(struct import *import, uint32_t track, uint64_t id);

bool flow_is_active(struct import *import, uint64_t id);

/* For slices.c: the merge calls the first, and the follower then prefetches the place of an id. */
const struct flows *flows_of_import(struct import *import);
void flows_foresee(const struct flows *flows, uint64_t id);

/* The id for Chrome's older flow events. Its flows get the category and name as arguments. */
uint64_t flow_legacy_id(struct import *import, uint64_t source_id, string_id category,
                        string_id name);
