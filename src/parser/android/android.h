/* The packets of Android's probes: their handlers, which families.c registers. */
#pragma once

#include "parser/android/android.pb-c.h"
#include "parser/proto/packet.h"
#include "parser/system/fields.h"

packet_handler app_wakelocks_scan;
packet_handler battery_apply;
packet_handler bluetooth_apply;
packet_handler cpu_per_uid_scan;
packet_handler display_state_apply;
packet_handler energy_breakdown_scan;
packet_handler entity_states_scan;
packet_handler game_interventions_apply;
packet_handler kernel_wakelocks_scan;
packet_handler logcat_scan;
packet_handler network_bundle_scan;
packet_handler network_packet_apply;
packet_handler packages_scan;
packet_handler power_rails_scan;
packet_handler system_properties_apply;
packet_handler users_scan;

/* The first package that was listed with that app id, or NULL_STRING. */
string_id package_of_app(struct import *import, uint32_t app_id);

/* Schedules one of the events that a packet holds. */
static inline void schedule_part(struct import *import, const struct packet *packet, int64_t ts,
                                 struct bytes payload, uint64_t extra, packet_handler *apply)
{
    struct packet part = *packet;
    part.ts = ts;
    part.has_ts = true;
    part.payload = payload;
    part.extra = extra;
    packet_schedule(import, &part, apply);
}

/* The message that the packet's sequence interned. If there is none, it is absent and counted. */
static inline struct bytes interned_or_counted(struct import *import, const struct packet *packet,
                                               uint32_t field, uint64_t iid)
{
    struct bytes message = sequence_interned(packet->state, field, iid);
    if (!message.data)
        import_count(import, STAT_interned_data_tokenizer_errors);
    return message;
}
