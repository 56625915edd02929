#include "generated/wire/packet.h"
#include "parser/android/android.h"

const struct packet_family android_families[] = {
    {TracePacket_android_log, .scan = logcat_scan},
    {TracePacket_packages_list, .scan = packages_scan},
    {TracePacket_user_list, .scan = users_scan},
    {TracePacket_android_game_intervention_list, .apply = game_interventions_apply},
    {TracePacket_android_aflags, .apply = feature_flags_apply},
    {TracePacket_battery, .apply = battery_apply},
    {TracePacket_power_rails, .scan = power_rails_scan},
    {TracePacket_android_energy_estimation_breakdown, .scan = energy_breakdown_scan},
    {TracePacket_entity_state_residency, .scan = entity_states_scan},
    {TracePacket_android_system_property, .apply = system_properties_apply},
    {TracePacket_initial_display_state, .apply = display_state_apply},
    {TracePacket_kernel_wakelock_data, .scan = kernel_wakelocks_scan},
    {TracePacket_cpu_per_uid_data, .scan = cpu_per_uid_scan},
    {TracePacket_app_wakelock_bundle, .scan = app_wakelocks_scan},
    {TracePacket_network_packet, .apply = network_packet_apply},
    {TracePacket_network_packet_bundle, .scan = network_bundle_scan},
    {TracePacket_bluetooth_trace_event, .apply = bluetooth_apply},
    {0},
};
