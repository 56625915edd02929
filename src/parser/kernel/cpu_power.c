/* Each CPU's frequency and idle state, as counters. */
#include "generated/wire/ftrace.h"
#include "model/counters.h"
#include "parser/kernel/families.h"

static void add_sample(struct import *import, const struct ftrace_event *event, uint32_t cpu_field,
                       uint32_t state_field)
{
    uint32_t *track_plus_one = &event->payload->memo;
    if (UNLIKELY(!*track_plus_one))
        *track_plus_one =
            1 + track_get(import, ftrace_datum(event), DIMENSIONS(ftrace_u32(event, cpu_field)));
    counter_add(import, event->ts, *track_plus_one - 1, ftrace_u32(event, state_field));
}

static void apply_frequency(struct import *import, const struct ftrace_event *event)
{
    add_sample(import, event, CpuFrequencyFtraceEvent_cpu_id, CpuFrequencyFtraceEvent_state);
}

static void apply_idle(struct import *import, const struct ftrace_event *event)
{
    add_sample(import, event, CpuIdleFtraceEvent_cpu_id, CpuIdleFtraceEvent_state);
}

const struct ftrace_handler cpu_power_handlers[] = {
    {FtraceEvent_cpu_frequency, apply_frequency, &cpu_frequency_kind},
    {FtraceEvent_cpu_idle, apply_idle, &cpu_idle_kind},
    {0},
};
