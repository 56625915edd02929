/* The tracks that events name by uuid. Each goes through three steps, as late as it can:
 *
 *   declared   in the scan, by its TrackDescriptor. Workers read this much.
 *   resolved   in the merge, to the thread or process that it or an ancestor stands for
 *   opened     as a row of `track`, or as a member of a set of siblings that share their rows
 */
#pragma once

#include "model/track_sets.h"

/* A track and its ancestors. One in a longer chain is refused. */
enum { TRACK_ANCESTRY_MAX = 99 };

enum track_scope { SCOPE_GLOBAL, SCOPE_PROCESS, SCOPE_THREAD, TRACK_SCOPES };

/* These numbers are a dimension of the merged tracks. */
enum sibling_merging { MERGE_BY_NAME, MERGE_NEVER, MERGE_BY_KEY };

/* The slice column that a counter also fills. */
enum thread_measure { MEASURES_NOTHING, MEASURES_THREAD_TIME, MEASURES_INSTRUCTIONS };

/* What all descriptors of one uuid must agree on. */
struct track_identity {
    uint64_t parent_uuid;
    int64_t pid, tid;
    int64_t multiplier;          /* As declared. */
    enum track_scope stands_for; /* SCOPE_GLOBAL: neither a process nor a thread. */
    enum track_content content;
    enum sibling_merging merging;
    string_id merge_key, category, builtin_type, y_axis_share_key;
    bool is_incremental;
};

struct declared_track {
    /* What is read for every event comes first. */
    bool is_resolved, is_open;
    enum thread_measure measure;
    uint32_t utid, upid; /* NO_ID outside that scope. */
    uint32_t track;      /* Unless it has a set. */
    struct track_set *set;
    double multiplier; /* Of a counter's values: at least 1. */

    uint64_t uuid;
    uint32_t ordinal; /* Of its first descriptor. */
    struct track_identity identity;
    string_id name, description, unit;
    int64_t rank;        /* Among its siblings, or NULL_CELL. */
    int64_t trusted_pid; /* Of the writer, or 0. */
    const char *child_ordering;
    bool is_sandboxed, keeps_apart_from_system, ranks_processes, ranks_threads;

    /* What each row of the track gets. */
    string_id shown_name;
    uint32_t parent_track;
    bool has_first_packet;
};

struct declared_tracks {
    struct map by_uuid;
    struct map uuid_by_utid, uuid_by_upid;
};

struct declared_tracks *declared_tracks(struct import *import);

static inline struct declared_track *declared_track_find(const struct declared_tracks *tracks,
                                                         uint64_t uuid)
{
    return map_find_object(&tracks->by_uuid, uuid);
}

/* In the scan. One that contradicts an earlier descriptor is counted and ignored. */
void declared_track_add(struct import *import, const struct declared_track *declared);

/* In the merge, where a uuid with no descriptor is a global track. */
struct declared_track *declared_track_get(struct import *import, uint64_t uuid);

/* Both are false, having counted why, if its ancestry is broken. A track with no name takes
 * `event_name`. `has_first_packet` is about the sequence that first uses it. */
bool declared_track_resolve(struct import *import, struct declared_track *declared);
NOINLINE bool declared_track_open(struct import *import, struct declared_track *declared,
                                  string_id event_name, bool has_first_packet);

/* The rows of an open track that has a set. */
uint32_t declared_track_begin(struct import *import, const struct declared_track *declared);
uint32_t declared_track_end(struct import *import, const struct declared_track *declared);
