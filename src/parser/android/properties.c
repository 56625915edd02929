/* The state of the device when recording began: its debug.tracing.* properties and its display. */
#include "model/counters.h"
#include "model/metadata.h"
#include "model/slices.h"
#include "parser/android/android.h"

static const struct track_kind property_kind = {"sysprop_counter", TRACK_OF_COUNTERS,
                                                .dimensions = {{"sysprop_name", DIMENSION_TEXT}}};

/* Properties that hold a number, which becomes either a counter or a row of `metadata`. */
static const struct {
    const char *key, *counter, *metadata;
} numeric_properties[] = {
    {"battery_status", .counter = "BatteryStatus"},
    {"desktop_mode_visible_tasks", .counter = "desktop_mode_visible_tasks"},
    {"mcc", .counter = "mcc"},
    {"mnc", .counter = "mnc"},
    {"plug_type", .counter = "PlugType"},
    {"profile_boot_classpath", .metadata = "android_profile_boot_classpath"},
    {"profile_system_server", .metadata = "android_profile_system_server"},
};

/* `key` is the name without its prefix. */
static void add_number(struct import *import, int64_t ts, struct bytes name, struct bytes key,
                       int32_t value)
{
    struct database *db = import->db;
    if (bytes_equal(key, BYTES("screen_state")))
        counter_add(import, ts, track_get(import, &screen_state_kind, NO_DIMENSIONS), value);
    if (bytes_start_with(key, BYTES("battery_stats.")))
        counter_add(import, ts, track_get(import, &battery_stats_kind, DIMENSIONS(intern(db, key))),
                    value);
    for (size_t i = 0; i < COUNT_OF(numeric_properties); i++) {
        if (!bytes_equal(key, bytes_of(numeric_properties[i].key)))
            continue;
        string_id counter = intern_c(db, numeric_properties[i].counter);
        if (counter)
            counter_add(
                import, ts,
                track_get_named(import, &property_kind, DIMENSIONS(intern(db, name)), counter),
                value);
        else
            metadata_set_int(import, numeric_properties[i].metadata, value);
    }
}

static void add_property(struct import *import, int64_t ts, struct bytes name, struct bytes value)
{
    const struct bytes prefix = BYTES("debug.tracing.");
    if (!bytes_start_with(name, prefix))
        return;
    struct bytes key = bytes_after(name, prefix.size);
    int64_t number = 0;
    if (bytes_equal(key, BYTES("device_state")))
        slice_instant(import, ts, track_get(import, &device_state_kind, NO_DIMENSIONS), NULL_STRING,
                      intern(import->db, value));
    else if (bytes_to_int(value, 10, &number))
        add_number(import, ts, name, key, (int32_t)number);
}

void system_properties_apply(struct import *import, const struct packet *packet)
{
    SystemProperties *properties = PACKET_UNPACK(import, packet->payload, system_properties);
    if (!properties)
        return;
    for (size_t i = 0; i < properties->n_values; i++)
        add_property(import, packet->ts, FIELD_TEXT(properties->values[i], name),
                     FIELD_TEXT(properties->values[i], value));
    PACKET_FREE(properties);
}

void display_state_apply(struct import *import, const struct packet *packet)
{
    DisplayState *display = PACKET_UNPACK(import, packet->payload, display_state);
    if (!display)
        return;
    counter_add(import, packet->ts, track_get(import, &screen_state_kind, NO_DIMENSIONS),
                display->state);
    PACKET_FREE(display);
}
