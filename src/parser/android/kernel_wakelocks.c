/* How long each of the kernel's wakelocks has been held, in nanoseconds. A poll lists only those
 * that grew, and by how much. A counter gets a sample when it changes, and one more at the poll
 * before, to show when it last stood still. */
#include "parser/android/android.h"
#include "parser/model/counters.h"

enum { NS_PER_MS = 1000000 };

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
struct polls {
    uint64_t count;
    int64_t last_ts;      /* Of the last that is complete. */
    struct map wakelocks; /* By id. */
    struct map held_ms;   /* By name. */
};

struct wakelock {
    string_id name, type;
};

struct last_sample {
    uint64_t held_ms;
    const struct polls *polls; /* Those that last listed it, or NULL if none has. */
    uint64_t sampled_at;       /* Their count then, or 0. */
};

struct wakelocks {
    struct map polls_by_generation;
    struct map samples_by_track;
};

IMPORT_STATE(wakelocks_of, struct wakelocks)

struct sample {
    uint32_t track;
    uint64_t held_ms;
};

static void apply_sample(struct import *import, const struct packet *part)
{
    const struct sample *sample = (const struct sample *)(uintptr_t)part->extra;
    counter_add(import, part->ts, sample->track, (double)sample->held_ms * NS_PER_MS);
}

static void schedule_sample(struct import *import, const struct packet *packet, int64_t ts,
                            struct sample sample)
{
    struct sample *kept = pool_alloc(sizeof *kept);
    *kept = sample;
    schedule_part(import, packet, ts, NO_BYTES, (uintptr_t)kept, apply_sample);
}

static void report(struct import *import, const struct packet *packet, const struct polls *polls,
                   const struct wakelock *wakelock)
{
    uint32_t track = track_get(import, &wakelock_kind, DIMENSIONS(wakelock->name, wakelock->type));
    uint64_t held_ms = *map_find(&polls->held_ms, wakelock->name);
    struct last_sample *last =
        map_object(&wakelocks_of(import)->samples_by_track, track, sizeof *last);
    if (last->polls && last->held_ms == held_ms) {
        if (last->polls != polls)
            *last = (struct last_sample){held_ms, polls, 0};
        return;
    }
    if (last->polls && last->sampled_at != last->polls->count)
        schedule_sample(import, packet, last->polls->last_ts,
                        (struct sample){track, last->held_ms});
    schedule_sample(import, packet, packet->ts, (struct sample){track, held_ms});
    *last = (struct last_sample){held_ms, polls, polls->count + 1};
}

static void add_wakelock(struct import *import, struct polls *polls,
                         const KernelWakelockData__Wakelock *described)
{
    if (map_find(&polls->wakelocks, described->wakelock_id)) {
        import_count(import, STAT_kernel_wakelock_reused_id);
        return;
    }
    uint32_t type = (uint32_t)described->wakelock_type;
    struct wakelock *wakelock =
        map_object(&polls->wakelocks, described->wakelock_id, sizeof *wakelock);
    wakelock->name = intern(import->db, optional_text(true, FIELD_TEXT(described, wakelock_name)));
    wakelock->type = intern_c(import->db, type_names[type < COUNT_OF(type_names) ? type : 0]);
}

static void read_poll(struct import *import, const struct packet *packet, struct polls *polls,
                      const KernelWakelockData *data)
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
    polls->count++;
    polls->last_ts = packet->ts;
}

void kernel_wakelocks_scan(struct import *import, const struct packet *packet)
{
    KernelWakelockData *data = PACKET_UNPACK(import, packet->payload, kernel_wakelock_data);
    if (!data)
        return;
    struct polls *polls = map_object(&wakelocks_of(import)->polls_by_generation,
                                     packet->state->generation->serial, sizeof *polls);
    for (size_t i = 0; i < data->n_wakelock; i++)
        add_wakelock(import, polls, data->wakelock[i]);
    read_poll(import, packet, polls, data);
    for (size_t bit = 0; bit < COUNT_OF(recorder_errors); bit++)
        if (data->error_flags >> bit & 1)
            import_count(import, recorder_errors[bit]);
    PACKET_FREE(data);
}
