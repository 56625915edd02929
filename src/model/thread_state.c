#include "model/thread_state.h"

#include "generated/tables/sched.h"
#include "model/machine.h"
#include "model/origin.h"
#include "model/sched_rows.h"

/* Rows leave memory, so this keeps what is needed to change them. */
struct thread_rows {
    struct {
        int64_t id;
        struct thread_state_row *row; /* NULL until the thread has one. */
    } latest;
    int64_t latest_time;
    int64_t blocked_id; /* The row in which it last blocked, unless it has run since. */
    uint32_t latest_packed;
    task_state blocked_state;
    bool has_blocked;
};

struct thread_states thread_states_new(const struct import *import)
{
    return (struct thread_states){import->db, &import->origin_ts, import->idle_utid,
                                  .woken = EMPTY_TIME_SPAN};
}

/* The pointer lasts until the next call. */
static ALWAYS_INLINE struct thread_rows *rows_of(struct thread_states *states, uint32_t utid)
{
    return VEC_AT(&states->threads, utid);
}

static task_state latest_state(const struct thread_rows *rows)
{
    return rows->latest_packed & TASK_STATE_MASK;
}

static bool is_blocked(task_state state)
{
    return state != TASK_RUNNING && state != TASK_RUNNABLE;
}

static ALWAYS_INLINE void close_row(struct database *db, const struct thread_rows *rows,
                                    int64_t time)
{
    if (rows->latest.row)
        ROW_SET_AT(db, thread_state, &rows->latest, dur, time_since(time, rows->latest_time));
}

static ALWAYS_INLINE struct thread_state_row *open_row(struct database *db,
                                                       struct thread_rows *rows, int64_t time,
                                                       uint32_t utid, uint32_t packed)
{
    const struct thread_state_row row = {.since_origin = time,
                                         .dur = -1,
                                         .utid = utid,
                                         .packed = packed,
                                         .waker_utid = NULL_CELL,
                                         .waker_gap = NULL_CELL};
    const int64_t id = thread_state_row_count(db);
    const task_state state = packed & TASK_STATE_MASK;
    rows->latest.id = id;
    rows->latest_time = time;
    rows->latest_packed = packed;
    if (state != TASK_RUNNABLE) {
        rows->has_blocked = state != TASK_RUNNING;
        rows->blocked_id = id;
        rows->blocked_state = state;
    }
    return rows->latest.row = thread_state_row_put(db, row);
}

static uint32_t pack_cpu(uint32_t ucpu)
{
    return (ucpu + 1) << STATE_CPU_SHIFT;
}

void thread_states_switch(struct thread_states *states, int64_t time, uint32_t ucpu,
                          uint32_t prev_utid, task_state prev_state, uint32_t next_utid)
{
    struct database *db = states->db;
    if (prev_utid != states->idle_utid) {
        struct thread_rows *prev = rows_of(states, prev_utid);
        /* If it was not running, events were lost, and when its state ended is unknown. */
        if (latest_state(prev) == TASK_RUNNING)
            close_row(db, prev, time);
        open_row(states->db, prev, time, prev_utid, prev_state);
    }
    if (next_utid != states->idle_utid) {
        struct thread_rows *next = rows_of(states, next_utid);
        close_row(db, next, time);
        open_row(states->db, next, time, next_utid, TASK_RUNNING | pack_cpu(ucpu));
    }
}

static void make_runnable(struct thread_states *states, int64_t time, uint32_t utid,
                          uint32_t waker_utid, enum irq_context irq_context)
{
    if (utid == states->idle_utid)
        return;
    const struct thread_rows *waker = rows_of(states, waker_utid);
    /* A waker is not seen running if its CPU's events start later or were lost. */
    int64_t waker_gap = latest_state(waker) == TASK_RUNNING
                            ? thread_state_row_count(states->db) - waker->latest.id
                            : NULL_CELL;
    struct thread_state_row *row = open_row(states->db, rows_of(states, utid), time, utid,
                                            TASK_RUNNABLE | irq_context << STATE_IRQ_CONTEXT_SHIFT);
    row->waker_utid = waker_utid;
    row->waker_gap = waker_gap;
    time_span_cover(&states->woken, time);
}

void thread_states_wake(struct thread_states *states, int64_t time, uint32_t utid,
                        uint32_t waker_utid, enum irq_context irq_context)
{
    const struct thread_rows *rows = rows_of(states, utid);
    if (is_blocked(latest_state(rows))) {
        close_row(states->db, rows, time);
        make_runnable(states, time, utid, waker_utid, irq_context);
        return;
    }
    *spurious_sched_wakeup_row_add(states->db) = (struct spurious_sched_wakeup_row){
        .ts = time_add(time, *states->origin_ts),
        .thread_state_id = rows->latest.id,
        .irq_context = irq_context ? irq_context == IRQ_CONTEXT_YES : NULL_CELL,
        .utid = utid,
        .waker_utid = waker_utid,
    };
}

void thread_states_spawn(struct thread_states *states, int64_t time, uint32_t utid,
                         uint32_t parent_utid)
{
    make_runnable(states, time, utid, parent_utid, IRQ_CONTEXT_NO);
}

void thread_states_explain(struct thread_states *states, uint32_t utid, bool io_wait,
                           string_id function)
{
    const struct thread_rows *rows = rows_of(states, utid);
    if (!rows->has_blocked)
        return;
    ROW_SET(states->db, thread_state, rows->blocked_id, packed,
            rows->blocked_state | (1 + io_wait) << STATE_IO_WAIT_SHIFT);
    if (function)
        ROW_SET(states->db, thread_state, rows->blocked_id, blocked_function, function);
}

struct thread_state_mark thread_state_latest(struct import *import, uint32_t utid)
{
    const struct thread_rows *rows = rows_of(thread_states_now(import), utid);
    return (struct thread_state_mark){rows->latest.row ? rows->latest.id : NULL_CELL,
                                      time_add(rows->latest_time, import->origin_ts),
                                      latest_state(rows)};
}

void thread_state_enter(struct import *import, int64_t ts, uint32_t utid, task_state state,
                        uint32_t cpu)
{
    if (utid == import->idle_utid)
        return;
    struct thread_rows *rows = rows_of(thread_states_now(import), utid);
    const int64_t time = since_origin(import, ts);
    close_row(import->db, rows, time);
    open_row(import->db, rows, time, utid,
             state | (cpu < CPU_COUNT_MAX ? pack_cpu(ucpu_of(import, cpu)) : 0));
    cpu_get(import, cpu);
    bounds_cover(import, ts);
}

void thread_state_correct(struct import *import, uint32_t utid, task_state state)
{
    struct thread_rows *rows = rows_of(thread_states_now(import), utid);
    if (!rows->latest.row)
        return;
    rows->latest_packed = (rows->latest_packed & ~(uint32_t)TASK_STATE_MASK) | state;
    ROW_SET(import->db, thread_state, rows->latest.id, packed, rows->latest_packed);
}

void thread_state_set_waker(struct import *import, uint32_t utid, uint32_t waker_utid,
                            int64_t waker_id)
{
    const struct thread_rows *rows = rows_of(thread_states_now(import), utid);
    if (!rows->latest.row)
        return;
    ROW_SET(import->db, thread_state, rows->latest.id, waker_utid, waker_utid);
    if (waker_id != NULL_CELL)
        ROW_SET(import->db, thread_state, rows->latest.id, waker_gap, rows->latest.id - waker_id);
}

void thread_state_add_whole(struct import *import, int64_t ts, int64_t dur, uint32_t utid,
                            task_state state, int64_t io_wait, string_id function)
{
    uint32_t packed = state | (io_wait == NULL_CELL ? 0 : 1 + (io_wait != 0))
                                  << STATE_IO_WAIT_SHIFT;
    struct thread_state_row *row = open_row(thread_states_now(import)->db, &(struct thread_rows){0},
                                            since_origin(import, ts), utid, packed);
    row->dur = dur;
    if (function)
        row->blocked_function = function;
    bounds_cover(import, ts);
    bounds_cover(import, MAX(ts, time_add(ts, dur)));
}
