/* CPUs: frequency limits, throttling, the scheduler's load figures and hotplug. */
#include "parser/kernel/families.h"

static const struct track_kind throttle_kind = {
    "cpu_frequency_throttle", TRACK_OF_COUNTERS, {{"cpu"}}, .name = "cpufreq_throttle"};
static const struct track_kind utilization_kind = {
    "cpu_utilization", TRACK_OF_COUNTERS, {{"cpu"}}, .name = "Cpu {0} Util"};
static const struct track_kind capacity_kind = {
    "cpu_capacity", TRACK_OF_COUNTERS, {{"cpu"}}, .name = "Cpu {0} Cap"};
static const struct track_kind running_kind = {
    "cpu_nr_running", TRACK_OF_COUNTERS, {{"cpu"}}, .name = "Cpu {0} Nr Running"};
static const struct track_kind hotplug_kind = {
    "cpu_hotplug", TRACK_OF_SLICES, {{"cpu"}}, .name = "CPU Hotplug {0}"};

static const struct rule hotplug_step[] = {
    {BEGIN, &hotplug_kind, .on = {FIELD(cpu)}, .category = "cpu", .name = FORMAT("cpuhp({idx})"),
     .args = ARGS({"action_cpu", ARG_UINT, EVENT_CPU}, {"cpuhp_idx", ARG_INT, FIELD(idx)})},
    {NO_ACTION},
};

const struct ftrace_handler cpu_handlers[] = {
    RULES(cpu_frequency_limits,
          {SAMPLE, &cpu_max_limit_kind, .on = {FIELD(cpu_id)}, .value = FIELD(max_freq)},
          {SAMPLE, &cpu_min_limit_kind, .on = {FIELD(cpu_id)}, .value = FIELD(min_freq)}),
    RULES(dcvsh_freq, {SAMPLE, &throttle_kind, .on = {FIELD(cpu)}, .value = FIELD(freq)}),
    RULES(sched_cpu_util_cfs,
          {SAMPLE, &utilization_kind, .on = {FIELD(cpu)}, .value = FIELD(cpu_util)},
          {SAMPLE, &capacity_kind, .on = {FIELD(cpu)}, .value = FIELD(capacity)},
          {SAMPLE, &running_kind, .on = {FIELD(cpu)}, .value = FIELD(nr_running)}),
    {FtraceEvent_cpuhp_enter, rules_apply, hotplug_step},
    {FtraceEvent_cpuhp_multi_enter, rules_apply, hotplug_step},
    RULES(cpuhp_exit, {END, &hotplug_kind, .on = {FIELD(cpu)}}),
    {0},
};
