#include "parser/text/systrace/kinds.h"

#include "generated/wire/ftrace.h"
#include "parser/text/systrace/details.h"

/* clang-format off */
#define NAMED(name) {#name, sizeof #name - 1}
#define EVENT(name) NAMED(name), FtraceEvent_##name
#define KEY(message, field, key) message##FtraceEvent_##field, key
#define SAME(message, field) KEY(message, field, #field)

#define WAKING {{SAME(SchedWaking, pid)}, {SAME(SchedWaking, prio), AS_OPTIONAL_NUMBER}, \
                {SAME(SchedWaking, comm), AS_TEXT, " pid="}, {SAME(SchedWaking, success), AS_OPTIONAL_NUMBER}}, \
               details_split_wakeup

static const struct systrace_kind kinds[] = {
    {EVENT(sched_switch),
     {{SAME(SchedSwitch, prev_pid)}, {SAME(SchedSwitch, prev_prio)}, {SAME(SchedSwitch, prev_comm), AS_TEXT, " prev_pid="},
      {SAME(SchedSwitch, next_pid)}, {SAME(SchedSwitch, next_prio)}, {SAME(SchedSwitch, next_comm), AS_TEXT, " next_pid="},
      {SAME(SchedSwitch, prev_state), AS_TASK_STATE}},
     details_split_switch},
    {EVENT(sched_waking), WAKING},
    {NAMED(sched_wakeup), FtraceEvent_sched_waking, WAKING, .is_wakeup = true},
    {NAMED(sched_wakeup_new), FtraceEvent_sched_waking, WAKING, .is_wakeup = true},
    {EVENT(sched_blocked_reason),
     {{SAME(SchedBlockedReason, pid)}, {KEY(SchedBlockedReason, io_wait, "iowait")}, {SAME(SchedBlockedReason, caller), AS_SYMBOL}}},
    {EVENT(cpu_idle), {{SAME(CpuIdle, cpu_id)}, {SAME(CpuIdle, state)}}},
    {EVENT(cpu_frequency), {{SAME(CpuFrequency, cpu_id)}, {SAME(CpuFrequency, state)}}},
    {EVENT(cpu_frequency_limits),
     {{SAME(CpuFrequencyLimits, cpu_id)},
      {KEY(CpuFrequencyLimits, max_freq, "max"), .old_key = "max_freq"},
      {KEY(CpuFrequencyLimits, min_freq, "min"), .old_key = "min_freq"}}},
    {EVENT(clock_set_rate), {{SAME(ClockSetRate, name), AS_TEXT}, {SAME(ClockSetRate, state)}}},
    {EVENT(clock_enable), {{SAME(ClockEnable, name), AS_TEXT}, {SAME(ClockEnable, state)}}},
    {EVENT(clock_disable), {{SAME(ClockDisable, name), AS_TEXT}, {SAME(ClockDisable, state)}}},
    {EVENT(thermal_temperature), {{SAME(ThermalTemperature, thermal_zone), AS_TEXT, " id="}, {SAME(ThermalTemperature, temp)}}},
    {EVENT(cdev_update), {{SAME(CdevUpdate, type), AS_TEXT, " target="}, {SAME(CdevUpdate, target)}}},
    {EVENT(workqueue_execute_start), {{KEY(WorkqueueExecuteStart, function, "function "), AS_SYMBOL_AFTER}}},
    {EVENT(workqueue_execute_end)},
    {EVENT(rss_stat), {{SAME(RssStat, member)}, {SAME(RssStat, size)}}},
    {EVENT(binder_transaction),
     {{KEY(BinderTransaction, debug_id, "transaction")}, {KEY(BinderTransaction, target_node, "dest_node")},
      {KEY(BinderTransaction, to_proc, "dest_proc")}, {KEY(BinderTransaction, to_thread, "dest_thread")},
      {SAME(BinderTransaction, reply)}, {SAME(BinderTransaction, flags), AS_PREFIXED_NUMBER},
      {SAME(BinderTransaction, code), AS_PREFIXED_NUMBER}}},
    {EVENT(binder_transaction_received), {{KEY(BinderTransactionReceived, debug_id, "transaction")}}},
    {EVENT(binder_transaction_alloc_buf), {{SAME(BinderTransactionAllocBuf, data_size)}, {SAME(BinderTransactionAllocBuf, offsets_size)}}},
    {EVENT(binder_command), {{SAME(BinderCommand, cmd), AS_PREFIXED_NUMBER}}},
    {EVENT(binder_return), {{SAME(BinderReturn, cmd), AS_PREFIXED_NUMBER}}},
    {EVENT(binder_lock)},
    {EVENT(binder_locked)},
    {EVENT(binder_unlock)},
};
/* clang-format on */

const struct systrace_kind *systrace_kind_named(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (bytes_equal(name, kinds[i].name))
            return &kinds[i];
    return NULL;
}
