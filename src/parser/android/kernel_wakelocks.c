/* How long each of the kernel's wakelocks has been held, in nanoseconds. A poll lists only those
 * that grew, and by how much. */
#include "base/time_units.h"
#include "model/tracks.h"
#include "parser/android/android.h"
#include "parser/android/polls.h"

static const struct track_kind wakelock_kind = {
    "android_kernel_wakelock",
    TRACK_OF_COUNTERS,
    {{"wakelock_name", DIMENSION_TEXT}, {"wakelock_type", DIMENSION_TEXT}},
    .name = "{0}",
    .unit = "ms"};

static const char *const type_names[] = {"unknown", "kernel", "native"};

/* In the order of the bits of error_flags. */
static const enum stat_name recorder_errors[] = {
    STAT_kernel_wakelock_zero_value_reported,
    STAT_kernel_wakelock_non_monotonic_value_reported,
    STAT_kernel_wakelock_implausibly_large_value_reported,
};

/* Ids and totals start again with each generation of their sequence. */
struct wakelock_polls {
    struct polls polls;
    struct map wakelocks; /* By id. */
    struct map held_ms;   /* By name. */
};

struct wakelock {
    string_id name, type;
};

IMPORT_STATE(polls_by_generation, struct map)

static void report(struct import *import, const struct packet *packet,
                   const struct wakelock_polls *polls, const struct wakelock *wakelock)
{
    uint32_t track = track_get(import, &wakelock_kind, DIMENSIONS(wakelock->name, wakelock->type));
    uint64_t held_ms = *map_find(&polls->held_ms, wakelock->name);
    poll_report(import, packet, &polls->polls, track, (double)held_ms * NS_PER_MS);
}

static void add_wakelock(struct import *import, struct wakelock_polls *polls,
                         const KernelWakelockData__Wakelock *described)
{
    if (map_find(&polls->wakelocks, described->wakelock_id)) {
        import_count(import, STAT_kernel_wakelock_reused_id);
        return;
    }
    uint32_t type = (uint32_t)described->wakelock_type;
    struct wakelock *wakelock =
        map_object(&polls->wakelocks, described->wakelock_id, sizeof *wakelock);
    wakelock->name = intern(import->db, text_or_empty(FIELD_TEXT(described, wakelock_name)));
    wakelock->type = intern_c(import->db, NAME_OR(type_names, type, type_names[0]));
}

static void read_poll(struct import *import, const struct packet *packet,
                      struct wakelock_polls *polls, const KernelWakelockData *data)
{
    size_t count = MIN(data->n_wakelock_id, data->n_time_held_millis);
    for (size_t i = 0; i < count; i++) {
        const struct wakelock *wakelock = map_find_object(&polls->wakelocks, data->wakelock_id[i]);
        if (wakelock)
            *map_slot(&polls->held_ms, wakelock->name) += data->time_held_millis[i];
        else
            import_count(import, STAT_kernel_wakelock_unknown_id);
    }
    /* Only now, as several ids may share a name. */
    for (size_t i = 0; i < count; i++) {
        const struct wakelock *wakelock = map_find_object(&polls->wakelocks, data->wakelock_id[i]);
        if (wakelock)
            report(import, packet, polls, wakelock);
    }
    poll_end(&polls->polls, packet);
}

void kernel_wakelocks_scan(struct import *import, const struct packet *packet)
{
    KernelWakelockData *data = PACKET_UNPACK(import, packet->payload, kernel_wakelock_data);
    if (!data)
        return;
    struct wakelock_polls *polls =
        map_object(polls_by_generation(import), packet->state->generation->serial, sizeof *polls);
    for (size_t i = 0; i < data->n_wakelock; i++)
        add_wakelock(import, polls, data->wakelock[i]);
    read_poll(import, packet, polls, data);
    for (size_t bit = 0; bit < COUNT_OF(recorder_errors); bit++)
        if (data->error_flags >> bit & 1)
            import_count(import, recorder_errors[bit]);
    PACKET_FREE(data);
}
