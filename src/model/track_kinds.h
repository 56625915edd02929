/* The kinds of track that more than one importer fills. Each comment lists the dimensions. */
#pragma once

#include "model/tracks.h"

extern const struct track_kind cpu_frequency_kind;   /* cpu */
extern const struct track_kind cpu_idle_kind;        /* cpu */
extern const struct track_kind gpu_frequency_kind;   /* ugpu, gpu */
extern const struct track_kind clock_frequency_kind; /* device (text) */
extern const struct track_kind cpu_max_limit_kind;   /* cpu */
extern const struct track_kind cpu_min_limit_kind;   /* cpu */
extern const struct track_kind clock_state_kind;     /* device (text) */
extern const struct track_kind temperature_kind;     /* zone (text) */
extern const struct track_kind cooling_kind;         /* device (text) */
extern const struct track_kind battery_counter_kind; /* Use battery_track(). */
extern const struct track_kind atrace_counter_kind;  /* upid, name (text) */
extern const struct track_kind battery_stats_kind;   /* key (text) */
extern const struct track_kind screen_state_kind;
extern const struct track_kind device_state_kind;
extern const struct track_kind triggers_kind;
extern const struct track_kind legacy_global_instants_kind;
extern const struct track_kind process_instant_kind; /* upid */

/* `battery` is empty on a device with only one. */
uint32_t battery_track(struct import *import, struct bytes battery, struct bytes counter);

/* For the kernel's calls in a thread. Every CPU has an idle task of its own, though all have pid 0.
 */
uint32_t function_graph_track(struct import *import, uint32_t utid, uint32_t cpu);

/* For Chrome's instants of a whole process, or with NO_ID of the whole trace. */
uint32_t chrome_instant_track(struct import *import, uint32_t upid);

/* A counter of a process that threads report. A thread whose process is never learnt gets a track
 * of the second kind. Their first dimension is the upid or utid, and the rest are the same. */
struct process_counter_kind {
    struct track_kind of_process, of_thread;
};

extern const struct process_counter_kind oom_score_adj_kind;
extern const struct process_counter_kind process_memory_kind; /* key (text), such as "rss.anon" */

/* The memory that a GPU holds for a process, or in all if `upid` is NO_ID. */
uint32_t gpu_memory_track(struct import *import, uint32_t gpu, uint32_t upid);
