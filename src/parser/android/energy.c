/* The energy that each consumer, such as the display, is estimated to have used, and
 * for which app. */
#include "model/counters.h"
#include "parser/android/android.h"
#include "storage/arg_sets.h"

static const struct track_kind total_kind = {"android_energy_estimation_breakdown",
                                             TRACK_OF_COUNTERS,
                                             .dimensions = {{"energy_consumer_id"}}};

static const struct track_kind share_kind = {"android_energy_estimation_breakdown_per_uid",
                                             TRACK_OF_COUNTERS,
                                             .dimensions = {{"energy_consumer_id"}, {"uid"}}};

struct consumer {
    string_id name, type;
    int32_t ordinal;
};

IMPORT_STATE(consumers_by_id, struct map)

static void add_consumer(struct import *import, const EnergyBreakdown__Consumer *described)
{
    if (!described->has_energy_consumer_id) {
        import_count(import, STAT_energy_descriptor_invalid);
    } else if (!map_find(consumers_by_id(import), described->energy_consumer_id)) {
        struct consumer *consumer =
            map_object(consumers_by_id(import), described->energy_consumer_id, sizeof *consumer);
        *consumer =
            (struct consumer){FIELD_STRING(import->db, described, name),
                              FIELD_STRING(import->db, described, type), described->ordinal};
    }
}

static void add_samples(struct import *import, int64_t ts, const struct consumer *consumer,
                        const EnergyBreakdown *used)
{
    uint32_t track =
        track_get_named(import, &total_kind, DIMENSIONS(used->energy_consumer_id), consumer->name);
    if (track_needs_details(import, track)) {
        struct arg_list args = args_new(import->db);
        args_add(&args, "consumer_type", ARG_STRING, consumer->type);
        args_add(&args, "ordinal", ARG_INT, consumer->ordinal);
        track_set_args(import, track, &args);
        VEC_FREE(&args);
    }
    counter_add(import, ts, track, (double)used->energy_uws);

    for (size_t i = 0; i < used->n_per_uid_breakdown; i++) {
        const EnergyBreakdown__Share *share = used->per_uid_breakdown[i];
        if (!share->has_uid || !share->has_energy_uws) {
            import_count(import, STAT_energy_uid_breakdown_missing_values);
            continue;
        }
        track = track_get_named(import, &share_kind,
                                DIMENSIONS(used->energy_consumer_id, share->uid), consumer->name);
        counter_add(import, ts, track, (double)share->energy_uws);
    }
}

static void apply_breakdown(struct import *import, const struct packet *packet)
{
    EnergyBreakdown *used = PACKET_UNPACK(import, packet->payload, energy_breakdown);
    if (!used)
        return;
    const struct consumer *consumer =
        map_find_object(consumers_by_id(import), used->energy_consumer_id);
    if (consumer && used->has_energy_consumer_id && used->has_energy_uws)
        add_samples(import, packet->ts, consumer, used);
    else
        import_count(import, STAT_energy_breakdown_missing_values);
    PACKET_FREE(used);
}

void energy_breakdown_scan(struct import *import, const struct packet *packet)
{
    EnergyBreakdown *message = PACKET_UNPACK(import, packet->payload, energy_breakdown);
    if (!message)
        return;
    const EnergyBreakdown__Consumers *consumers = message->energy_consumer_descriptor;
    for (size_t i = 0; consumers && i < consumers->n_energy_consumers; i++)
        add_consumer(import, consumers->energy_consumers[i]);
    if (!consumers)
        packet_schedule(import, packet, apply_breakdown);
    PACKET_FREE(message);
}
