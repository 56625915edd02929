/* Events of kernels other than Linux. They report each task's new state on its own, so a context
 * switch is two events, in either order: one task stops running and another starts. */
#include "generated/wire/graphics.h"
#include "generated/wire/packet.h"
#include "model/counters.h"
#include "model/machine.h"
#include "model/sched.h"
#include "model/thread_state.h"
#include "model/threads.h"
#include "parser/system/system.h"

enum {
    CREATED = GenericKernelTaskStateEvent_TASK_STATE_CREATED,
    RUNNING = GenericKernelTaskStateEvent_TASK_STATE_RUNNING,
    DEAD = GenericKernelTaskStateEvent_TASK_STATE_DEAD,
    DESTROYED = GenericKernelTaskStateEvent_TASK_STATE_DESTROYED,
};

static const char *const state_names[] = {
    [CREATED] = "Created",
    [GenericKernelTaskStateEvent_TASK_STATE_RUNNABLE] = "R",
    [RUNNING] = "Running",
    [GenericKernelTaskStateEvent_TASK_STATE_INTERRUPTIBLE_SLEEP] = "S",
    [GenericKernelTaskStateEvent_TASK_STATE_UNINTERRUPTIBLE_SLEEP] = "D",
    [GenericKernelTaskStateEvent_TASK_STATE_STOPPED] = "T",
    [DEAD] = "Z",
    [DESTROYED] = "X",
};

struct task_event {
    int64_t ts, tid;
    uint32_t cpu, state;
    int32_t priority;
    string_id name;
};

struct running_task {
    bool present;
    int64_t tid;
    uint32_t utid;
    struct sched_slice slice;
};

/* A slice that ended because another task started, before its own task said why. */
struct unexplained_end {
    bool present;
    int64_t ts;
    struct sched_slice slice;
};

struct scheduler {
    VEC(struct running_task) running;        /* By CPU. */
    VEC(struct unexplained_end) unexplained; /* By utid. */
};

IMPORT_STATE(scheduler_of, struct scheduler)

static task_state state_of(struct import *import, uint32_t state)
{
    return task_state_named(import, bytes_of(state_names[state]));
}

static bool can_follow(struct import *import, uint32_t utid, uint32_t state)
{
    if (state == CREATED || state == DESTROYED)
        return state == DESTROYED;
    task_state before = thread_state_latest(import, utid).state;
    return before != state_of(import, DEAD) && !(state == RUNNING && before == TASK_RUNNING);
}

/* NO_ID if the event contradicts the thread's last one. */
static uint32_t thread_of(struct import *import, const struct task_event *event)
{
    uint32_t utid = thread_find(import, event->tid);
    if (utid != NO_ID && !can_follow(import, utid, event->state))
        return NO_ID;
    bool is_new = utid == NO_ID;
    if (is_new)
        utid = thread_start(import, event->state == CREATED ? event->ts : NULL_CELL, event->tid);
    if (is_new || event->state != DESTROYED)
        thread_set_name(import, utid, event->name, THREAD_NAME_KERNEL_EVENT);
    if (event->state == DESTROYED)
        thread_end(import, event->ts, event->tid);
    return utid;
}

static void enter(struct import *import, int64_t ts, uint32_t utid, task_state state, uint32_t cpu)
{
    struct thread_state_mark latest = thread_state_latest(import, utid);
    if (latest.id != NULL_CELL && latest.ts == ts)
        import_count(import, STAT_generic_task_state_invalid_order);
    thread_state_enter(import, ts, utid, state, cpu);
}

static void start_running(struct import *import, const struct task_event *event, uint32_t utid)
{
    struct scheduler *scheduler = scheduler_of(import);
    struct running_task *task = VEC_AT(&scheduler->running, event->cpu);
    if (task->present) {
        sched_slice_close(import, &task->slice, event->ts, TASK_UNKNOWN);
        *VEC_AT(&scheduler->unexplained, task->utid) =
            (struct unexplained_end){true, event->ts, task->slice};
        enter(import, event->ts, task->utid, TASK_UNKNOWN, STATE_WITHOUT_CPU);
    }
    *task = (struct running_task){
        true, event->tid, utid,
        sched_slice_open(import, event->ts, event->cpu, utid, event->priority)};
    enter(import, event->ts, utid, TASK_RUNNING, event->cpu);
}

static void leave_cpu(struct import *import, const struct task_event *event, uint32_t utid)
{
    struct scheduler *scheduler = scheduler_of(import);
    struct running_task *task = VEC_AT(&scheduler->running, event->cpu);
    struct unexplained_end *end = VEC_AT(&scheduler->unexplained, utid);
    task_state state = state_of(import, event->state);
    if (task->present && task->tid == event->tid) {
        sched_slice_close(import, &task->slice, event->ts, state);
        task->present = false;
    } else if (end->present && end->ts == event->ts) {
        sched_slice_close(import, &end->slice, event->ts, state);
        thread_state_correct(import, utid, state);
        end->present = false;
        return;
    }
    enter(import, event->ts, utid, state, STATE_WITHOUT_CPU);
}

void generic_task_state_apply(struct import *import, const struct packet *packet)
{
    const struct field_set fields = fields_of(packet->payload);
    const struct task_event event = {
        .ts = packet->ts,
        .tid = (int64_t)fields_number(&fields, GenericKernelTaskStateEvent_tid),
        .cpu = (uint32_t)fields_number(&fields, GenericKernelTaskStateEvent_cpu),
        .state = (uint32_t)fields_number(&fields, GenericKernelTaskStateEvent_state),
        .priority = (int32_t)fields_number(&fields, GenericKernelTaskStateEvent_prio),
        .name = intern(import->db, fields_bytes(&fields, GenericKernelTaskStateEvent_comm)),
    };
    if (event.state < CREATED || event.state > DESTROYED) {
        import_count(import, STAT_task_state_invalid);
        return;
    }
    if (event.cpu >= CPU_COUNT_MAX) {
        packet_count_malformed(import);
        return;
    }
    uint32_t utid = thread_of(import, &event);
    if (utid == NO_ID)
        import_count(import, STAT_generic_task_state_invalid_order);
    else if (event.state == RUNNING)
        start_running(import, &event, utid);
    else
        leave_cpu(import, &event, utid);
}

void generic_task_rename_apply(struct import *import, const struct packet *packet)
{
    int64_t tid = (int64_t)proto_find(packet->payload, GenericKernelTaskRenameEvent_tid).value;
    string_id name =
        intern(import->db, proto_find(packet->payload, GenericKernelTaskRenameEvent_comm).bytes);
    thread_set_name_with_process(import, thread_get(import, tid), name, THREAD_NAME_KERNEL_EVENT);
}

void generic_cpu_frequency_apply(struct import *import, const struct packet *packet)
{
    uint32_t cpu = (uint32_t)proto_find(packet->payload, GenericKernelCpuFrequencyEvent_cpu).value;
    int64_t hz = (int64_t)proto_find(packet->payload, GenericKernelCpuFrequencyEvent_freq_hz).value;
    counter_add(import, packet->ts, track_get(import, &cpu_frequency_kind, DIMENSIONS(cpu)),
                (double)hz / 1000);
}

void generic_gpu_frequency_apply(struct import *import, const struct packet *packet)
{
    uint32_t gpu = (uint32_t)proto_find(packet->payload, GenericGpuFrequencyEvent_gpu_id).value;
    uint32_t khz =
        (uint32_t)proto_find(packet->payload, GenericGpuFrequencyEvent_frequency_khz).value;
    counter_add(import, packet->ts,
                track_get(import, &gpu_frequency_kind, DIMENSIONS(gpu_get(import, gpu), gpu)), khz);
}
