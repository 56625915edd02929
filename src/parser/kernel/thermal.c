/* Temperatures and cooling devices, from Linux's thermal core and from Exynos firmware. */
#include "parser/kernel/families.h"

static const struct track_kind exynos_temperature_kind = {"acpm_thermal_temperature",
                                                          TRACK_OF_COUNTERS,
                                                          {{"thermal_zone", DIMENSION_TEXT}},
                                                          .name = "{0} Temperature"};
static const struct track_kind exynos_cooling_kind = {"acpm_cooling_device_counter",
                                                      TRACK_OF_COUNTERS,
                                                      {{"thermal_zone", DIMENSION_TEXT}},
                                                      .name = "Tj-{0} Cooling Device"};

static const struct value_name exynos_zones[] = {{0, "BIG"}, {1, "MID"},       {2, "LITTLE"},
                                                 {3, "GPU"}, {4, "ISP"},       {5, "TPU"},
                                                 {6, "AUR"}, {OTHERWISE, NULL}};

static const struct rule_arg exynos_args[] = {{"thermal_zone_id", ARG_INT, FIELD(tz_id)}, {NULL}};

static const struct rule exynos_reading[] = {
    {SAMPLE, &exynos_temperature_kind, .on = {LOOKUP(tz_id, exynos_zones)},
     .value = FIELD(current_temp), .args = exynos_args},
    {SAMPLE, &exynos_cooling_kind, .on = {LOOKUP(tz_id, exynos_zones)}, .value = FIELD(cdev_state),
     .args = exynos_args},
    {NO_ACTION},
};

static void on_exynos_reading(struct import *import, const struct ftrace_event *event)
{
    if (name_of_value(exynos_zones, field_named(import, event, "tz_id")))
        rules_apply(import, event);
    else
        import_count(import, STAT_ftrace_thermal_exynos_acpm_unknown_tz_id);
}

const struct ftrace_handler thermal_handlers[] = {
    RULES(thermal_temperature,
          {SAMPLE, &temperature_kind, .on = {FIELD(thermal_zone)}, .value = FIELD(temp)}),
    RULES(cdev_update, {SAMPLE, &cooling_kind, .on = {FIELD(type)}, .value = FIELD(target)}),
    {FtraceEvent_thermal_exynos_acpm_high_overhead, on_exynos_reading, exynos_reading},
    {FtraceEvent_thermal_exynos_acpm_bulk, on_exynos_reading, exynos_reading,
     .time_field = ThermalExynosAcpmBulkFtraceEvent_timestamp},
    {0},
};
