#include "parser/android/polls.h"

#include "model/counters.h"
#include "parser/android/android.h"

struct sample {
    uint32_t track;
    double value;
};

struct last_sample {
    double value;
    const struct polls *polls; /* Those that last listed it, or NULL if none has. */
    uint64_t sampled_at;       /* Their count then, or 0. */
};

IMPORT_STATE(samples_by_track, struct map)

static void apply_sample(struct import *import, const struct packet *part)
{
    const struct sample *sample = (const struct sample *)(uintptr_t)part->extra;
    counter_add(import, part->ts, sample->track, sample->value);
}

static void schedule_sample(struct import *import, const struct packet *packet, int64_t ts,
                            struct sample sample)
{
    struct sample *kept = pool_alloc(sizeof *kept);
    *kept = sample;
    packet_schedule_part(import, packet, ts, NO_BYTES, (uintptr_t)kept, apply_sample);
}

void poll_report(struct import *import, const struct packet *packet, const struct polls *polls,
                 uint32_t track, double value)
{
    struct last_sample *last = map_object(samples_by_track(import), track, sizeof *last);
    if (last->polls && last->value == value) {
        if (last->polls != polls)
            *last = (struct last_sample){value, polls, 0};
        return;
    }
    if (last->polls && last->sampled_at != last->polls->count)
        schedule_sample(import, packet, last->polls->last_ts, (struct sample){track, last->value});
    schedule_sample(import, packet, packet->ts, (struct sample){track, value});
    *last = (struct last_sample){value, polls, polls->count + 1};
}
