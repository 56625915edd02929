/* What the kernel reports of firmware: Qualcomm's secure monitor, ChromeOS's sensor hub, and the
 * interconnect and coprocessors of Pixel phones, which stamp their own events. */
#include "parser/kernel/families.h"

static const struct track_kind sensor_kind = {"cros_ec_sensorhub_data",
                                              TRACK_OF_COUNTERS,
                                              {{"ec_sensor_num"}},
                                              .name = "cros_ec.cros_ec_sensorhub_data.{0}"};
static const struct track_kind interconnect_kind = {"interconnect_events", TRACK_OF_SLICES,
                                                    .name = "Interconnect Events"};
static const struct track_kind cpm_kind = {
    "pixel_cpm_counters", TRACK_OF_COUNTERS, {{"name", DIMENSION_TEXT}}, .name = "{0}"};
static const struct track_kind fwtp_counter_kind = {
    "pixel_fwtp_counters", TRACK_OF_COUNTERS, {{"name", DIMENSION_TEXT}}, .name = "{0}"};
static const struct track_kind fwtp_slice_kind = {"pixel_fwtp_slices", TRACK_OF_SLICES};

static int64_t since_sample(const struct ftrace_event *event, uint32_t field)
{
    return time_since(ftrace_i64(event, field),
                      ftrace_i64(event, CrosEcSensorhubDataFtraceEvent_current_timestamp));
}

static int64_t kernel_delay(struct import *import, const struct ftrace_event *event)
{
    (void)import;
    return since_sample(event, CrosEcSensorhubDataFtraceEvent_current_time);
}

static int64_t hub_delay(struct import *import, const struct ftrace_event *event)
{
    (void)import;
    return since_sample(event, CrosEcSensorhubDataFtraceEvent_fifo_timestamp);
}

/* All share one track, named after the first, and none nest. */
static void on_fwtp_slice(struct import *import, const struct ftrace_event *event)
{
    const string_id name = ftrace_string(import, event, FwtpPerfettoSliceFtraceEvent_name);
    const uint32_t track = track_get_named(import, &fwtp_slice_kind, NO_DIMENSIONS, name);
    slice_end(import, event->ts, track, NULL_STRING, NULL_STRING);
    if (ftrace_u32(event, FwtpPerfettoSliceFtraceEvent_begin))
        slice_begin(import, event->ts, track,
                    ftrace_string(import, event, FwtpPerfettoSliceFtraceEvent_category), name);
}

const struct ftrace_handler firmware_handlers[] = {
    RULES(scm_call_start, {BEGIN, THREAD_TRACK, .name = FORMAT("scm id={#x0}")}),
    RULES(scm_call_end, {END, THREAD_TRACK}),
    RULES(cros_ec_sensorhub_data,
          {SAMPLE, &sensor_kind, .on = {FIELD(ec_sensor_num)}, .value = CALL(kernel_delay),
           .args = ARGS({"ec_num", ARG_INT, FIELD(ec_sensor_num)},
                        {"ec_delta", ARG_INT, CALL(hub_delay)},
                        {"sample_ts", ARG_INT, FIELD(current_timestamp)})}),
    RULES(google_icc_event,
          {INSTANT, &interconnect_kind, .category = "google_icc_event", .name = FIELD(event)}),
    RULES(google_irm_event,
          {INSTANT, &interconnect_kind, .category = "google_irm_event", .name = FIELD(event)}),
    {FtraceEvent_param_set_value_cpm, rules_apply,
     RULE_LIST({SAMPLE, &cpm_kind, .on = {FIELD(body)}, .value = FIELD(value)}),
     .time_field = ParamSetValueCpmFtraceEvent_timestamp},
    {FtraceEvent_fwtp_perfetto_counter, rules_apply,
     RULE_LIST({SAMPLE, &fwtp_counter_kind, .on = {FIELD(name)}, .value = FIELD(value)}),
     .time_field = FwtpPerfettoCounterFtraceEvent_timestamp},
    {FtraceEvent_fwtp_perfetto_slice, on_fwtp_slice,
     .time_field = FwtpPerfettoSliceFtraceEvent_timestamp},
    {0},
};
