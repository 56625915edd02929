#include "parser/kernel/symbol.h"

#include "generated/wire/ftrace.h"
#include "model/packed.h"

#include <inttypes.h>

uint8_t symbol_field_of(uint32_t event)
{
    static const uint8_t fields[] = {
        [FtraceEvent_funcgraph_entry] = FuncgraphEntryFtraceEvent_func,
        [FtraceEvent_funcgraph_exit] = FuncgraphExitFtraceEvent_func,
        [FtraceEvent_hrtimer_expire_entry] = HrtimerExpireEntryFtraceEvent_function,
        [FtraceEvent_mm_shrink_slab_start] = MmShrinkSlabStartFtraceEvent_shrink,
        [FtraceEvent_sched_blocked_reason] = SchedBlockedReasonFtraceEvent_caller,
        [FtraceEvent_workqueue_activate_work] = WorkqueueActivateWorkFtraceEvent_function,
        [FtraceEvent_workqueue_execute_end] = WorkqueueExecuteEndFtraceEvent_function,
        [FtraceEvent_workqueue_execute_start] = WorkqueueExecuteStartFtraceEvent_function,
        [FtraceEvent_workqueue_queue_work] = WorkqueueQueueWorkFtraceEvent_function,
    };
    return event < COUNT_OF(fields) ? fields[event] : 0;
}

static uint64_t symbol_iid(const struct ftrace_event *event)
{
    return ftrace_u64(event, event->payload->kind->symbol_field);
}

string_id ftrace_symbol(struct import *import, const struct ftrace_event *event)
{
    const struct linked_value *symbol = ftrace_detail(event->payload);
    string_id name = packed_text_id(import->db, event->store, symbol->ref);
    if (!name)
        import_count(import, STAT_interned_data_tokenizer_errors);
    return name;
}

string_id ftrace_symbol_or_address(struct import *import, const struct ftrace_event *event)
{
    string_id name = ftrace_symbol(import, event);
    if (name)
        return name;
    struct linked_value *symbol = ftrace_detail(event->payload);
    if (!symbol->address)
        symbol->address = intern_printf(import->db, "%#" PRIx64, symbol_iid(event));
    return symbol->address;
}
