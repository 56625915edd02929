/* Readings of a battery. */
#include "model/counters.h"
#include "parser/android/android.h"

#include <math.h>

static uint32_t track_of(struct import *import, const BatteryCounters *battery, const char *counter)
{
    return battery_track(import, FIELD_TEXT(battery, name), bytes_of(counter));
}

/* Some batteries report energy instead of charge. */
static void add_charge(struct import *import, int64_t ts, const BatteryCounters *battery)
{
    if (!battery->has_charge_counter_uah &&
        !(battery->has_energy_counter_uwh && battery->has_voltage_uv))
        return;
    uint32_t track = track_of(import, battery, "charge_uah");
    if (battery->has_charge_counter_uah)
        counter_add(import, ts, track, (double)battery->charge_counter_uah);
    else if (battery->voltage_uv > 0)
        counter_add(import, ts, track,
                    trunc((double)battery->energy_counter_uwh * 1e6 / (double)battery->voltage_uv));
}

void battery_apply(struct import *import, const struct packet *packet)
{
    BatteryCounters *battery = PACKET_UNPACK(import, packet->payload, battery_counters);
    if (!battery)
        return;
    add_charge(import, packet->ts, battery);
    double current = (double)battery->current_ua, voltage = (double)battery->voltage_uv;
    const struct {
        const char *name;
        bool given;
        double value;
    } readings[] = {
        {"capacity_pct", battery->has_capacity_percent, battery->capacity_percent},
        {"current_ua", battery->has_current_ua, current},
        {"current.avg_ua", battery->has_current_avg_ua, (double)battery->current_avg_ua},
        {"voltage_uv", battery->has_voltage_uv, voltage},
        {"power_mw", battery->has_current_ua && battery->has_voltage_uv,
         floor(fabs(current * voltage) / 1e9)},
    };
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        if (readings[i].given)
            counter_add(import, packet->ts, track_of(import, battery, readings[i].name),
                        readings[i].value);
    PACKET_FREE(battery);
}
