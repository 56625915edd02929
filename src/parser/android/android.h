/* The packets of Android's probes: their handlers, which families.c registers. */
#pragma once

#include "parser/android/android.pb-c.h"
#include "parser/proto/field_values.h"
#include "parser/proto/packet.h"

packet_handler app_wakelocks_scan;
packet_handler battery_apply;
packet_handler bluetooth_apply;
packet_handler cpu_per_uid_scan;
packet_handler display_state_apply;
packet_handler energy_breakdown_scan;
packet_handler entity_states_scan;
packet_handler feature_flags_apply;
packet_handler game_interventions_apply;
packet_handler kernel_wakelocks_scan;
packet_handler logcat_scan;
packet_handler network_bundle_scan;
packet_handler network_packet_apply;
packet_handler packages_scan;
packet_handler power_rails_scan;
packet_handler system_properties_apply;
packet_handler users_scan;
