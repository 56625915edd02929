/* The triggers that started, stopped or cloned the recording. */
#include "generated/wire/packet.h"
#include "model/metadata.h"
#include "model/slices.h"
#include "model/track_kinds.h"
#include "parser/system/system.h"

/* The trace's own trigger is the first of the highest rank. */
enum trigger_rank { NO_TRIGGER, PLAIN_TRIGGER, CLONE_TRIGGER };

IMPORT_STATE(highest_rank, enum trigger_rank)

void trigger_apply(struct import *import, const struct packet *packet)
{
    Trigger *trigger = PACKET_UNPACK(import, packet->payload, trigger);
    if (!trigger)
        return;
    struct arg_list args = args_new(import->db);
    if (trigger->has_producer_name)
        args_add_string(&args, "producer_name", FIELD_TEXT(trigger, producer_name));
    if (trigger->has_trusted_producer_uid)
        args_add(&args, "trusted_producer_uid", ARG_INT, trigger->trusted_producer_uid);
    uint32_t track = track_get(import, &triggers_kind, NO_DIMENSIONS);
    string_id name = FIELD_STRING(import->db, trigger, trigger_name);
    slice_add_args(import, slice_instant(import, packet->ts, track, NULL_STRING, name), &args);
    VEC_FREE(&args);
    PACKET_FREE(trigger);

    enum trigger_rank rank = packet->field == TracePacket_trigger ? PLAIN_TRIGGER : CLONE_TRIGGER;
    if (rank <= *highest_rank(import))
        return;
    *highest_rank(import) = rank;
    metadata_set_text(import, "trace_trigger", text_of(import->db, name));
    if (rank == CLONE_TRIGGER)
        stats_set(import->stats, STAT_traced_clone_trigger_timestamp_ns, packet->ts);
}
