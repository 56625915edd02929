/* Power management of devices: clocks, frequencies, runtime states, wakelocks and
 * current limits. */
#include "model/counters.h"
#include "parser/kernel/families.h"

#include <stdio.h>

static const struct track_kind device_frequency_kind = {
    "linux_device_frequency", TRACK_OF_COUNTERS, .dimensions = {{"linux_device", DIMENSION_TEXT}}};
static const struct track_kind wakelock_kind = {"wakesource_wakelock", TRACK_OF_SLICES,
                                                .dimensions = {{"wakelock_event", DIMENSION_TEXT}}};
static const struct track_kind current_limit_kind = {
    "bcl_irq", TRACK_OF_COUNTERS, {{"bcl_key", DIMENSION_TEXT}}, .name = "{0}"};
/* It holds slices, but Perfetto lists it among the counter tracks. */
static const struct track_kind runtime_state_kind = {
    "linux_rpm", TRACK_OF_COUNTERS, .dimensions = {{"linux_device", DIMENSION_TEXT}}};

/* A suspended device has no slice. */
static const struct value_name runtime_states[] = {
    {0, "Active"}, {1, "Resuming"}, {2, NULL}, {3, "Suspending"}, {OTHERWISE, "Invalid State"}};

/* How often each wakelock is held, by its name. */
IMPORT_STATE(wakelock_counts, struct map)

static int64_t device_frequency_name(struct import *import, const struct ftrace_event *event)
{
    const struct bytes device = ftrace_text(event, DevfreqFrequencyFtraceEvent_dev_name);
    const ptrdiff_t at = bytes_find(device, BYTES("devfreq_"));
    return at < 0 ? intern_printf(import->db, "devfreq_%.*s", BYTES_FORMAT(device))
                  : intern(import->db, bytes_after(device, (size_t)at));
}

static void on_wakelock_taken(struct import *import, const struct ftrace_event *event)
{
    const string_id lock = ftrace_string(import, event, WakeupSourceActivateFtraceEvent_name);
    if (++*map_slot(wakelock_counts(import), lock) > 1)
        return;
    const uint32_t track = track_get(import, &wakelock_kind, DIMENSIONS(lock));
    struct track_row *const row = track_row_at(import->db, track);
    if (track_needs_details(import, track)) {
        char name[32]; /* Perfetto cuts it here. The track's dimension has the whole name. */
        const int size =
            snprintf(name, sizeof name, "Wakelock(%.*s)", BYTES_FORMAT(text_of(import->db, lock)));
        row->name =
            intern(import->db, bytes_head((struct bytes){name, sizeof name - 1}, (size_t)size));
    }
    slice_begin(import, event->ts, track, NULL_STRING, (string_id)row->name);
}

static void on_wakelock_released(struct import *import, const struct ftrace_event *event)
{
    const string_id lock = ftrace_string(import, event, WakeupSourceDeactivateFtraceEvent_name);
    uint64_t *const count = map_slot(wakelock_counts(import), lock);
    if (*count > 0 && --*count == 0)
        slice_end(import, event->ts, track_get(import, &wakelock_kind, DIMENSIONS(lock)),
                  NULL_STRING, NULL_STRING);
}

static void on_current_limit(struct import *import, const struct ftrace_event *event)
{
    static const struct {
        const char *key;
        uint32_t field;
        bool needs_throttle;
        int unthrottled;
    } readings[] = {
        {"bcl_irq_id", BclIrqTriggerFtraceEvent_id, true, -1},
        {"bcl_irq_throttle", BclIrqTriggerFtraceEvent_throttle},
        {"bcl_irq_cpu0", BclIrqTriggerFtraceEvent_cpu0_limit, true},
        {"bcl_irq_cpu1", BclIrqTriggerFtraceEvent_cpu1_limit, true},
        {"bcl_irq_cpu2", BclIrqTriggerFtraceEvent_cpu2_limit, true},
        {"bcl_irq_tpu", BclIrqTriggerFtraceEvent_tpu_limit, true},
        {"bcl_irq_gpu", BclIrqTriggerFtraceEvent_gpu_limit, true},
        {"bcl_irq_voltage", BclIrqTriggerFtraceEvent_voltage},
        {"bcl_irq_capacity", BclIrqTriggerFtraceEvent_capacity},
    };
    const bool throttled = ftrace_i32(event, BclIrqTriggerFtraceEvent_throttle);
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        const string_id key = static_text(import, readings[i].key);
        counter_add(import, event->ts, track_get(import, &current_limit_kind, DIMENSIONS(key)),
                    readings[i].needs_throttle && !throttled
                        ? readings[i].unthrottled
                        : ftrace_i32(event, readings[i].field));
    }
}

const struct ftrace_handler power_handlers[] = {
    RULES(clock_set_rate,
          {SAMPLE, &clock_frequency_kind, .on = {FIELD(name)}, .value = FIELD(state)}),
    RULES(clock_enable, {SAMPLE, &clock_state_kind, .on = {FIELD(name)}, .value = FIELD(state)}),
    RULES(clock_disable, {SAMPLE, &clock_state_kind, .on = {FIELD(name)}, .value = FIELD(state)}),
    RULES(devfreq_frequency, {SAMPLE, &device_frequency_kind, .on = {FIELD(dev_name)},
                              .track_name = CALL(device_frequency_name), .value = FIELD(freq)}),
    RULES(rpm_status, {END, &runtime_state_kind, .on = {FIELD(name)}},
          {BEGIN, &runtime_state_kind, .on = {FIELD(name)}, .name = LOOKUP(status, runtime_states),
           .when = {IF_NONZERO, LOOKUP(status, runtime_states)}}),
    {FtraceEvent_wakeup_source_activate, on_wakelock_taken},
    {FtraceEvent_wakeup_source_deactivate, on_wakelock_released},
    {FtraceEvent_bcl_irq_trigger, on_current_limit},
    {0},
};
