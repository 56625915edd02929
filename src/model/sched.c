#include "model/sched.h"

#include "generated/tables/sched.h"
#include "model/bounds.h"
#include "model/ftrace_rows.h"
#include "model/machine.h"
#include "model/origin.h"
#include "model/thread_state.h"
#include "model/threads.h"
#include "storage/arg_sets.h"

enum {
    CPU_SHIFT = 8,          /* In _sched.packed. */
    INTERRUPT_FLAGS = 0x18, /* The kernel's TRACE_FLAG_HARDIRQ and TRACE_FLAG_SOFTIRQ. */
};

/* What the last switch on a CPU left running. */
struct running {
    struct sched_slice slice;
    struct sched_task task;
    uint32_t utid;
    bool is_known, has_slice;
};

/* The two events' names, and the keys of their arguments. */
#define SCHED_WORDS(X)                                                                           \
    X(sched_switch)                                                                              \
    X(prev_comm)                                                                                 \
    X(prev_pid) X(prev_prio) X(prev_state) X(next_comm) X(next_pid) X(next_prio) X(sched_waking) \
        X(comm) X(pid) X(prio) X(target_cpu)

struct sched_words {
#define DECLARE(word) string_id word;
    SCHED_WORDS(DECLARE)
#undef DECLARE
};

struct scheduler {
    VEC(struct running) cpus;
    struct sched_words words;
};

IMPORT_STATE(scheduler_of, struct scheduler)

static COLD struct running *add_cpu(struct import *import, uint32_t cpu)
{
    struct scheduler *scheduler = scheduler_of(import);
#define INTERN(word) scheduler->words.word = intern_c(import->db, #word);
    SCHED_WORDS(INTERN)
#undef INTERN
    return VEC_AT(&scheduler->cpus, cpu);
}

static ALWAYS_INLINE struct running *running_on(struct import *import, uint32_t cpu)
{
    struct scheduler *scheduler = scheduler_of(import);
    return LIKELY(cpu < scheduler->cpus.count) ? &scheduler->cpus.items[cpu] : add_cpu(import, cpu);
}

static ALWAYS_INLINE struct sched_slice add_slice(struct import *import, int64_t ts, uint32_t cpu,
                                                  uint32_t utid, int32_t priority)
{
    const uint32_t ucpu = ucpu_of(import, cpu);
    const struct sched_row row = {.since_origin = since_origin(import, ts),
                                  .dur = -1,
                                  .utid = utid,
                                  .priority = priority,
                                  .packed = (int64_t)ucpu << CPU_SHIFT};
    int64_t id = sched_row_count(import->db);
    return (struct sched_slice){id, ts, ucpu, sched_row_put(import->db, row)};
}

static ALWAYS_INLINE void end_slice(struct database *db, const struct sched_slice *slice,
                                    int64_t ts, task_state end_state)
{
    ROW_SET_AT(db, sched, slice, dur, time_since(ts, slice->ts));
    ROW_SET_AT(db, sched, slice, packed, (int64_t)slice->ucpu << CPU_SHIFT | end_state);
}

struct sched_slice sched_slice_open(struct import *import, int64_t ts, uint32_t cpu, uint32_t utid,
                                    int32_t priority)
{
    task_states_begin(import);
    cpu_get(import, cpu);
    bounds_cover(import, ts);
    return add_slice(import, ts, cpu, utid, priority);
}

void sched_slice_close(struct import *import, const struct sched_slice *slice, int64_t ts,
                       task_state end_state)
{
    bounds_cover(import, ts);
    end_slice(import->db, slice, ts, end_state);
}

static struct arg field_arg(string_id key, enum arg_type type, int64_t value)
{
    return (struct arg){key, key, type, value};
}

static NOINLINE uint32_t store_switch_args(struct import *import, const struct sched_switch *change)
{
    const struct sched_words *words = &scheduler_of(import)->words;
    const struct arg args[] = {
        field_arg(words->prev_comm, ARG_STRING, change->prev.name),
        field_arg(words->prev_pid, ARG_INT, change->prev.tid),
        field_arg(words->prev_prio, ARG_INT, change->prev.priority),
        field_arg(words->prev_state, ARG_INT, change->prev_state),
        field_arg(words->next_comm, ARG_STRING, change->next.name),
        field_arg(words->next_pid, ARG_INT, change->next.tid),
        field_arg(words->next_prio, ARG_INT, change->next.priority),
    };
    return arg_set_to_memo(arg_set_store(import->db, args, COUNT_OF(args)));
}

static ALWAYS_INLINE void add_switch_row(struct import *import, int64_t ts, uint32_t cpu,
                                         uint32_t prev_utid, struct sched_switch *change)
{
    if (import->omits_ftrace_rows)
        return;
    if (UNLIKELY(!arg_set_memo_is_valid(import->db, change->args_memo)))
        change->args_memo = store_switch_args(import, change);
    ftrace_row_add(import, ts,
                   (struct ftrace_source){scheduler_of(import)->words.sched_switch, cpu, 0},
                   prev_utid, arg_set_from_memo(change->args_memo));
}

static ALWAYS_INLINE uint32_t named_thread(struct import *import, uint32_t tid, string_id name)
{
    uint32_t utid = thread_get(import, tid);
    thread_set_name(import, utid, name, THREAD_NAME_KERNEL_EVENT);
    return utid;
}

static ALWAYS_INLINE task_state state_left_in(struct import *import, int64_t prev_state)
{
    task_state state = task_state_of_bits(import, (uint16_t)prev_state);
    if (UNLIKELY(state == TASK_UNKNOWN))
        import_count(import, STAT_task_state_invalid);
    return state;
}

static void set_running(struct running *running, struct sched_task task, uint32_t utid)
{
    running->task = task;
    running->utid = utid;
    running->is_known = true;
}

static ALWAYS_INLINE void start_running(struct import *import, int64_t ts, uint32_t cpu,
                                        struct running *running, uint32_t prev_utid,
                                        task_state prev_state)
{
    if (import->omits_ftrace_rows) { /* Otherwise the switch's row has seen to both. */
        bounds_cover(import, ts);
        if (UNLIKELY(!running->has_slice))
            cpu_get(import, cpu);
    }
    running->slice = add_slice(import, ts, cpu, running->utid, running->task.priority);
    running->has_slice = true;
    thread_state_switch(import, ts, cpu, prev_utid, prev_state, running->utid);
}

FLATTEN void sched_switch(struct import *import, int64_t ts, uint32_t cpu,
                          struct sched_switch *change)
{
    struct running *running = running_on(import, cpu);
    uint32_t next_utid = named_thread(import, change->next.tid, change->next.name);
    uint32_t prev_utid = named_thread(import, change->prev.tid, change->prev.name);
    task_state prev_state = state_left_in(import, change->prev_state);
    if (running->has_slice && running->task.tid == change->prev.tid)
        end_slice(import->db, &running->slice, ts, prev_state);
    else if (running->has_slice)
        import_count(import, STAT_mismatched_sched_switch_tids);
    add_switch_row(import, ts, cpu, prev_utid, change);
    set_running(running, change->next, next_utid);
    start_running(import, ts, cpu, running, prev_utid, prev_state);
}

void sched_waking(struct import *import, int64_t ts, uint32_t waker_utid, uint32_t tid,
                  string_id name)
{
    thread_state_wake(import, ts, named_thread(import, tid, name), waker_utid, IRQ_CONTEXT_UNKNOWN);
}

void sched_compact_switch(struct import *import, int64_t ts, uint32_t cpu,
                          struct sched_switch *change, bool row_only)
{
    struct running *running = running_on(import, cpu);
    uint32_t next_utid = named_thread(import, change->next.tid, change->next.name);
    if (UNLIKELY(!running->is_known)) {
        import_count(import, STAT_compact_sched_switch_skipped);
        set_running(running, change->next, next_utid);
        return;
    }
    task_state prev_state = state_left_in(import, change->prev_state);
    if (running->has_slice)
        end_slice(import->db, &running->slice, ts, prev_state);
    uint32_t prev_utid = running->utid;
    struct sched_task prev = running->task;
    prev.name = thread_name(import, prev_utid); /* It may have changed. */
    if (UNLIKELY(memcmp(&prev, &change->prev, sizeof prev) != 0)) {
        change->prev = prev;
        change->args_memo = 0;
    }
    add_switch_row(import, ts, cpu, prev_utid, change);
    set_running(running, change->next, next_utid);
    if (LIKELY(!row_only))
        start_running(import, ts, cpu, running, prev_utid, prev_state);
}

static NOINLINE uint32_t store_waking_args(struct import *import,
                                           const struct compact_waking *waking)
{
    const struct sched_words *words = &scheduler_of(import)->words;
    const struct arg args[] = {
        field_arg(words->comm, ARG_STRING, waking->woken.name),
        field_arg(words->pid, ARG_INT, waking->woken.tid),
        field_arg(words->prio, ARG_INT, waking->woken.priority),
        field_arg(words->target_cpu, ARG_INT, waking->target_cpu),
    };
    return arg_set_to_memo(arg_set_store(import->db, args, COUNT_OF(args)));
}

static ALWAYS_INLINE void add_waking_row(struct import *import, int64_t ts, uint32_t cpu,
                                         uint32_t waker_utid, struct compact_waking *waking)
{
    if (import->omits_ftrace_rows)
        return;
    if (UNLIKELY(!arg_set_memo_is_valid(import->db, waking->args_memo)))
        waking->args_memo = store_waking_args(import, waking);
    struct ftrace_source source = {scheduler_of(import)->words.sched_waking, cpu,
                                   waking->common_flags};
    ftrace_row_add(import, ts, source, waker_utid, arg_set_from_memo(waking->args_memo));
}

void sched_compact_waking(struct import *import, int64_t ts, uint32_t cpu,
                          struct compact_waking *waking, bool row_only)
{
    const struct running *running = running_on(import, cpu);
    if (UNLIKELY(!running->is_known)) {
        import_count(import, STAT_compact_sched_waking_skipped);
        return;
    }
    add_waking_row(import, ts, cpu, running->utid, waking);
    if (LIKELY(!row_only))
        thread_state_wake(import, ts, thread_get(import, waking->woken.tid), running->utid,
                          waking->common_flags & INTERRUPT_FLAGS ? IRQ_CONTEXT_YES
                                                                 : IRQ_CONTEXT_NO);
}
