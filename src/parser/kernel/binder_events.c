/* Binder's ftrace events. */
#include "parser/kernel/binder.h"
#include "parser/kernel/families.h"

IMPORT_STATE(code_texts, struct map)

/* It is spelled as the trace has it, and the kernel does not pad it in text. */
static string_id describe_code(struct import *import, const struct ftrace_event *event)
{
    const uint32_t code = ftrace_u32(event, BinderTransactionFtraceEvent_code);
    uint64_t *const text = map_slot(code_texts(import), (uint64_t)event->is_text << 32 | code);
    if (UNLIKELY(!*text))
        *text =
            intern_printf(import->db, "0x%0*x Java Layer Dependent", event->is_text ? 1 : 2, code);
    return (string_id)*text;
}

static void on_transaction(struct import *import, const struct ftrace_event *event)
{
    const struct binder_transaction transaction = {
        .id = ftrace_i32(event, BinderTransactionFtraceEvent_debug_id),
        .node = ftrace_i32(event, BinderTransactionFtraceEvent_target_node),
        .from_tid = event->pid,
        .to_pid = ftrace_u32(event, BinderTransactionFtraceEvent_to_proc),
        .to_tid = ftrace_u32(event, BinderTransactionFtraceEvent_to_thread),
        .flags = ftrace_u32(event, BinderTransactionFtraceEvent_flags),
        .code = describe_code(import, event),
        .is_reply = ftrace_i32(event, BinderTransactionFtraceEvent_reply) == 1,
    };
    binder_send(import, event->ts, ftrace_thread(import, event), &transaction);
}

static void on_received(struct import *import, const struct ftrace_event *event)
{
    binder_receive(import, event->ts, ftrace_thread(import, event), event->pid,
                   ftrace_i32(event, BinderTransactionReceivedFtraceEvent_debug_id));
}

static void on_allocation(struct import *import, const struct ftrace_event *event)
{
    binder_allocate(import, ftrace_thread(import, event),
                    ftrace_u64(event, BinderTransactionAllocBufFtraceEvent_data_size),
                    ftrace_u64(event, BinderTransactionAllocBufFtraceEvent_offsets_size));
}

static void on_command(struct import *import, const struct ftrace_event *event)
{
    binder_command(import, ftrace_thread(import, event),
                   ftrace_u32(event, BinderCommandFtraceEvent_cmd));
}

static void on_return(struct import *import, const struct ftrace_event *event)
{
    binder_return(import, event->ts, ftrace_thread(import, event),
                  ftrace_u32(event, BinderReturnFtraceEvent_cmd));
}

static void on_lock(struct import *import, const struct ftrace_event *event)
{
    binder_lock_wanted(import, event->ts, ftrace_thread(import, event));
}

static void on_locked(struct import *import, const struct ftrace_event *event)
{
    binder_lock_taken(import, event->ts, ftrace_thread(import, event));
}

static void on_unlock(struct import *import, const struct ftrace_event *event)
{
    binder_lock_released(import, event->ts, ftrace_thread(import, event));
}

const struct ftrace_handler binder_handlers[] = {
    {FtraceEvent_binder_transaction, on_transaction},
    {FtraceEvent_binder_transaction_received, on_received},
    {FtraceEvent_binder_transaction_alloc_buf, on_allocation},
    {FtraceEvent_binder_command, on_command},
    {FtraceEvent_binder_return, on_return},
    {FtraceEvent_binder_lock, on_lock},
    {FtraceEvent_binder_locked, on_locked},
    {FtraceEvent_binder_unlock, on_unlock},
    {0},
};
