/* Events in the life of a thread: its start, name, scheduling, signals and end. */
#include "generated/wire/ftrace.h"
#include "model/sched.h"
#include "model/sched_rows.h"
#include "model/slices.h"
#include "model/threads.h"
#include "model/tracks.h"
#include "parser/kernel/families.h"
#include "parser/kernel/kinds.h"

enum { LINUX_CLONE_THREAD = 0x10000 };

static void apply_switch(struct import *import, const struct ftrace_event *event)
{
    struct sched_switch *change = ftrace_detail(event->payload);
    uint32_t *is_filled = &event->payload->memo;
    if (!*is_filled) {
        *change = (struct sched_switch){
            .prev = {ftrace_u32(event, SchedSwitchFtraceEvent_prev_pid),
                     ftrace_i32(event, SchedSwitchFtraceEvent_prev_prio)},
            .next = {ftrace_u32(event, SchedSwitchFtraceEvent_next_pid),
                     ftrace_i32(event, SchedSwitchFtraceEvent_next_prio)},
            .prev_state = ftrace_i64(event, SchedSwitchFtraceEvent_prev_state)};
        change->prev.name = ftrace_string(import, event, SchedSwitchFtraceEvent_prev_comm);
        change->next.name = ftrace_string(import, event, SchedSwitchFtraceEvent_next_comm);
        *is_filled = true;
    }
    sched_switch(import, event->ts, event->cpu, change);
}

static void apply_waking(struct import *import, const struct ftrace_event *event)
{
    sched_waking(import, event->ts, ftrace_thread(import, event),
                 ftrace_u32(event, SchedWakingFtraceEvent_pid),
                 ftrace_string(import, event, SchedWakingFtraceEvent_comm));
}

static void apply_blocked_reason(struct import *import, const struct ftrace_event *event)
{
    uint32_t utid = thread_get(import, ftrace_u32(event, SchedBlockedReasonFtraceEvent_pid));
    sched_note_reason(import, utid, ftrace_u32(event, SchedBlockedReasonFtraceEvent_io_wait),
                      ftrace_symbol(import, event));
}

static void apply_new_task(struct import *import, const struct ftrace_event *event)
{
    uint32_t tid = ftrace_u32(event, TaskNewtaskFtraceEvent_pid);
    uint32_t utid = NO_ID, parent_utid = ftrace_thread(import, event);
    string_id name = ftrace_string(import, event, TaskNewtaskFtraceEvent_comm);
    if (tid == 0) /* A booting kernel makes each CPU's idle task. */
        return;
    if (ftrace_u64(event, TaskNewtaskFtraceEvent_clone_flags) & LINUX_CLONE_THREAD) {
        utid = thread_start(import, event->ts, tid);
        thread_set_name(import, utid, name, THREAD_NAME_KERNEL_EVENT);
        threads_share_process(import, parent_utid, utid);
    } else {
        uint32_t upid = process_start(import, event->ts, tid, name, THREAD_NAME_KERNEL_EVENT);
        utid = thread_get(import, tid);
        /* The new process may have retired the thread that held the parent's id. */
        parent_utid = thread_get(import, event->pid);
        process_set_parent_thread(import, upid, parent_utid);
    }
    sched_note_spawn(import, event->ts, utid, parent_utid);
}

static void apply_rename(struct import *import, const struct ftrace_event *event)
{
    uint32_t utid = thread_get(import, ftrace_u32(event, TaskRenameFtraceEvent_pid));
    thread_set_name_with_process(import, utid,
                                 ftrace_string(import, event, TaskRenameFtraceEvent_newcomm),
                                 THREAD_NAME_KERNEL_EVENT);
}

static void apply_free(struct import *import, const struct ftrace_event *event)
{
    thread_end(import, event->ts, ftrace_u32(event, SchedProcessFreeFtraceEvent_pid));
}

/* An instant named as the event is. */
static void add_signal(struct import *import, const struct ftrace_event *event, uint32_t utid,
                       int32_t signal)
{
    slice_note(import, (struct slice_event){SLICE_INSTANT, event->ts, thread_track(import, utid),
                                            .name = kind_keys(import, event->payload->kind)[0]});
    slice_note_arg(import, intern_c(import->db, "signal.sig"), ARG_INT, signal);
}

static void apply_signal_sent(struct import *import, const struct ftrace_event *event)
{
    add_signal(import, event, thread_get(import, ftrace_u32(event, SignalGenerateFtraceEvent_pid)),
               ftrace_i32(event, SignalGenerateFtraceEvent_sig));
}

static void apply_signal_delivered(struct import *import, const struct ftrace_event *event)
{
    add_signal(import, event, ftrace_thread(import, event),
               ftrace_i32(event, SignalDeliverFtraceEvent_sig));
}

const struct ftrace_handler task_handlers[] = {
    {FtraceEvent_sched_switch, apply_switch},
    {FtraceEvent_sched_waking, apply_waking},
    {FtraceEvent_sched_blocked_reason, apply_blocked_reason},
    {FtraceEvent_task_newtask, apply_new_task},
    {FtraceEvent_task_rename, apply_rename},
    {FtraceEvent_sched_process_free, apply_free},
    {FtraceEvent_signal_generate, apply_signal_sent},
    {FtraceEvent_signal_deliver, apply_signal_delivered},
    {0},
};
