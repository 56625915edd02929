/* Zircon's context switches and wake-ups, as rows of `sched` and `thread_state`. */
#include "model/sched.h"
#include "model/thread_state.h"
#include "model/threads.h"
#include "parser/fuchsia/event.h"

struct scheduled_thread {
    int64_t pid;
    struct sched_slice slice;
    bool is_running;
};

IMPORT_STATE(threads_by_tid, struct map)

static struct scheduled_thread *thread_of(struct import *import, int64_t tid)
{
    return map_object(threads_by_tid(import), (uint64_t)tid, sizeof(struct scheduled_thread));
}

void fuchsia_set_process(struct import *import, struct fuchsia_thread thread)
{
    thread_of(import, thread.tid)->pid = thread.pid;
}

static task_state state_left_in(struct import *import, uint32_t state)
{
    /* New, running, suspended, blocked, dying and dead. */
    static const char *const names[] = {"R", "R", "T", "S", "Z", "X"};
    return state < COUNT_OF(names) ? task_state_named(import, bytes_of(names[state]))
                                   : TASK_UNKNOWN;
}

/* With no waker, the thread is taken to have woken itself. */
static void wake(struct import *import, int64_t ts, uint32_t utid,
                 const struct fuchsia_change *change)
{
    uint32_t waker = change->waker_tid == NULL_CELL ? utid : thread_get(import, change->waker_tid);
    int64_t waker_row = thread_state_latest(import, waker).id;
    thread_state_enter(import, ts, utid, task_state_named(import, BYTES("W")), change->cpu);
    thread_state_set_waker(import, utid, waker, waker_row);
}

void fuchsia_apply_change(struct import *import, int64_t ts, enum fuchsia_change_type type,
                          const struct fuchsia_change *change)
{
    struct scheduled_thread *thread = thread_of(import, change->tid);
    if (change->may_be_idle && !thread->pid)
        return;
    task_states_begin(import);
    uint32_t utid = thread_get_in_process(import, change->tid, thread->pid);
    if (type == FUCHSIA_WAKES) {
        wake(import, ts, utid, change);
        return;
    }
    task_state state = TASK_RUNNING;
    if (type == FUCHSIA_ENTERS_CPU) {
        thread->slice = sched_slice_open(import, ts, change->cpu, utid, change->priority);
    } else {
        state = state_left_in(import, change->outgoing_state);
        if (thread->is_running)
            sched_slice_close(import, &thread->slice, ts, state);
    }
    thread->is_running = type == FUCHSIA_ENTERS_CPU;
    thread_state_enter(import, ts, utid, state, change->cpu);
}
