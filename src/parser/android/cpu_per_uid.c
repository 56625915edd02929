/* The CPU time of each uid on each cluster, in milliseconds. In a generation of its sequence a uid
 * is first listed with its time since boot, and afterwards with what it has added. */
#include "model/threads.h"
#include "model/tracks.h"
#include "parser/android/android.h"
#include "parser/android/polls.h"

enum { APP_ID_RANGE = 10000, SHARED_APP_IDS = 50000, ISOLATED_APP_IDS = 90000 };

static const struct track_kind uid_kind = {"android_cpu_per_uid",
                                           TRACK_OF_COUNTERS,
                                           {{"uid"}, {"cluster"}},
                                           .name = "CPU for UID {0} CL{1}",
                                           .unit = "ms"};

static const struct track_kind total_kind = {"android_cpu_per_uid_totals",
                                             TRACK_OF_COUNTERS,
                                             {{"type", DIMENSION_TEXT}, {"cluster"}},
                                             .name = "CPU for {0} CL{1}",
                                             .unit = "ms"};

struct generation_times {
    struct polls polls;
    uint32_t cluster_count;
    struct map times; /* By uid and cluster. */
};

struct cpu_times {
    struct map generations;
    struct map latest_times; /* By uid and cluster, across generations. */
    struct map sums;         /* By track, for those that add up several uids. */
    struct polls polls;      /* Of the sums. */
    VEC(uint32_t) listed_sums;
};

IMPORT_STATE(cpu_times_of, struct cpu_times)

static void add_to_sum(struct cpu_times *all, uint32_t track, uint64_t growth)
{
    *map_slot(&all->sums, track) += growth;
    VEC_PUSH(&all->listed_sums, track);
}

static void add_time(struct import *import, const struct packet *packet,
                     struct generation_times *generation, uint32_t uid, uint32_t cluster,
                     uint64_t listed)
{
    struct cpu_times *all = cpu_times_of(import);
    const uint64_t key = (uint64_t)uid << 32 | cluster;
    const uint64_t time = *map_slot(&generation->times, key) += listed;
    uint64_t *latest = map_find(&all->latest_times, key);
    const uint64_t growth = latest && time > *latest ? time - *latest : 0;
    *map_slot(&all->latest_times, key) = time;

    const uint32_t app_id = uid % UIDS_PER_ANDROID_USER, range = app_id - app_id % APP_ID_RANGE;
    const string_id total = intern_c(import->db, range ? "Apps" : "System");
    add_to_sum(all, track_get(import, &total_kind, DIMENSIONS(total, cluster)), growth);
    /* These uids are short-lived and stand for no app, so each range has one track. */
    if (range == SHARED_APP_IDS || range == ISOLATED_APP_IDS)
        add_to_sum(all, track_get(import, &uid_kind, DIMENSIONS(uid - uid % APP_ID_RANGE, cluster)),
                   growth);
    else
        poll_report(import, packet, &generation->polls,
                    track_get(import, &uid_kind, DIMENSIONS(uid, cluster)), (double)time);
}

void cpu_per_uid_scan(struct import *import, const struct packet *packet)
{
    CpuPerUidData *data = PACKET_UNPACK(import, packet->payload, cpu_per_uid_data);
    if (!data)
        return;
    struct cpu_times *all = cpu_times_of(import);
    struct generation_times *generation =
        map_object(&all->generations, packet->state->generation->serial, sizeof *generation);
    if (data->has_cluster_count)
        generation->cluster_count = data->cluster_count;
    const size_t clusters = MAX(generation->cluster_count, 1);
    all->listed_sums.count = 0;
    for (size_t i = 0; i < data->n_total_time_ms && i / clusters < data->n_uid; i++)
        add_time(import, packet, generation, data->uid[i / clusters], (uint32_t)(i % clusters),
                 data->total_time_ms[i]);
    VEC_FOR_EACH (track, &all->listed_sums)
        poll_report(import, packet, &all->polls, *track, (double)*map_find(&all->sums, *track));
    poll_end(&generation->polls, packet);
    poll_end(&all->polls, packet);
    PACKET_FREE(data);
}
