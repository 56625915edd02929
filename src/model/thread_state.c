#include "model/thread_state.h"

#include "generated/tables/sched.h"
#include "model/bounds.h"
#include "model/machine.h"
#include "model/origin.h"
#include "model/threads.h"

/* The parts of _thread_state.packed. */
enum { STATE_MASK = 0xff, IO_WAIT_SHIFT = 8, IRQ_CONTEXT_SHIFT = 10, CPU_SHIFT = 12 };

/* Rows leave memory, so this keeps what is needed to change them. */
struct thread_rows {
    struct {
        int64_t id;
        struct thread_state_row *row; /* NULL until the thread has one. */
    } latest;
    int64_t latest_ts;
    int64_t blocked_id; /* The row in which it last blocked, unless it has run since. */
    uint32_t latest_packed;
    task_state blocked_state;
    bool has_blocked;
};

struct thread_states {
    VEC(struct thread_rows) threads; /* By utid. */
};

IMPORT_STATE(states_of, struct thread_states)

/* The pointer lasts until the next call. */
static ALWAYS_INLINE struct thread_rows *rows_of(struct import *import, uint32_t utid)
{
    struct thread_states *states = states_of(import);
    return VEC_AT(&states->threads, utid);
}

static task_state latest_state(const struct thread_rows *rows)
{
    return rows->latest_packed & STATE_MASK;
}

static bool is_blocked(task_state state)
{
    return state != TASK_RUNNING && state != TASK_RUNNABLE;
}

static ALWAYS_INLINE void close_row(struct database *db, const struct thread_rows *rows, int64_t ts)
{
    if (rows->latest.row)
        ROW_SET_AT(db, thread_state, &rows->latest, dur, time_since(ts, rows->latest_ts));
}

static ALWAYS_INLINE struct thread_state_row *open_row(struct import *import,
                                                       struct thread_rows *rows, int64_t ts,
                                                       uint32_t utid, uint32_t packed)
{
    const struct thread_state_row row = {.since_origin = since_origin(import, ts),
                                         .dur = -1,
                                         .utid = utid,
                                         .packed = packed,
                                         .waker_utid = NULL_CELL,
                                         .waker_gap = NULL_CELL};
    const int64_t id = thread_state_row_count(import->db);
    const task_state state = packed & STATE_MASK;
    rows->latest.id = id;
    rows->latest_ts = ts;
    rows->latest_packed = packed;
    if (state != TASK_RUNNABLE) {
        rows->has_blocked = state != TASK_RUNNING;
        rows->blocked_id = id;
        rows->blocked_state = state;
    }
    return rows->latest.row = thread_state_row_put(import->db, row);
}

static uint32_t pack_cpu(const struct import *import, uint32_t cpu)
{
    return cpu < CPU_COUNT_MAX ? (ucpu_of(import, cpu) + 1) << CPU_SHIFT : 0;
}

void thread_state_switch(struct import *import, int64_t ts, uint32_t cpu, uint32_t prev_utid,
                         task_state prev_state, uint32_t next_utid)
{
    struct database *db = import->db;
    if (prev_utid != import->idle_utid) {
        struct thread_rows *prev = rows_of(import, prev_utid);
        /* If it was not running, events were lost, and when its state ended is unknown. */
        if (latest_state(prev) == TASK_RUNNING)
            close_row(db, prev, ts);
        open_row(import, prev, ts, prev_utid, prev_state);
    }
    if (next_utid != import->idle_utid) {
        struct thread_rows *next = rows_of(import, next_utid);
        close_row(db, next, ts);
        open_row(import, next, ts, next_utid, TASK_RUNNING | pack_cpu(import, cpu));
    }
}

static void make_runnable(struct import *import, int64_t ts, uint32_t utid, uint32_t waker_utid,
                          enum irq_context irq_context)
{
    if (utid == import->idle_utid)
        return;
    const struct thread_rows *waker = rows_of(import, waker_utid);
    /* A waker is not seen running if its CPU's events start later or were lost. */
    int64_t waker_gap = latest_state(waker) == TASK_RUNNING
                            ? thread_state_row_count(import->db) - waker->latest.id
                            : NULL_CELL;
    struct thread_state_row *row = open_row(import, rows_of(import, utid), ts, utid,
                                            TASK_RUNNABLE | irq_context << IRQ_CONTEXT_SHIFT);
    row->waker_utid = waker_utid;
    row->waker_gap = waker_gap;
    bounds_cover(import, ts);
}

void thread_state_wake(struct import *import, int64_t ts, uint32_t utid, uint32_t waker_utid,
                       enum irq_context irq_context)
{
    const struct thread_rows *rows = rows_of(import, utid);
    if (is_blocked(latest_state(rows))) {
        close_row(import->db, rows, ts);
        make_runnable(import, ts, utid, waker_utid, irq_context);
        return;
    }
    *spurious_sched_wakeup_row_add(import->db) = (struct spurious_sched_wakeup_row){
        .ts = ts,
        .thread_state_id = rows->latest.id,
        .irq_context = irq_context ? irq_context == IRQ_CONTEXT_YES : NULL_CELL,
        .utid = utid,
        .waker_utid = waker_utid,
    };
}

void thread_state_spawn(struct import *import, int64_t ts, uint32_t utid, uint32_t parent_utid)
{
    make_runnable(import, ts, utid, parent_utid, IRQ_CONTEXT_NO);
}

void thread_state_explain(struct import *import, uint32_t utid, bool io_wait, string_id function)
{
    const struct thread_rows *rows = rows_of(import, utid);
    if (!rows->has_blocked)
        return;
    ROW_SET(import->db, thread_state, rows->blocked_id, packed,
            rows->blocked_state | (1 + io_wait) << IO_WAIT_SHIFT);
    if (function)
        ROW_SET(import->db, thread_state, rows->blocked_id, blocked_function, function);
}

struct thread_state_mark thread_state_latest(struct import *import, uint32_t utid)
{
    const struct thread_rows *rows = rows_of(import, utid);
    return (struct thread_state_mark){rows->latest.row ? rows->latest.id : NULL_CELL,
                                      rows->latest_ts, latest_state(rows)};
}

void thread_state_enter(struct import *import, int64_t ts, uint32_t utid, task_state state,
                        uint32_t cpu)
{
    if (utid == import->idle_utid)
        return;
    struct thread_rows *rows = rows_of(import, utid);
    close_row(import->db, rows, ts);
    open_row(import, rows, ts, utid, state | pack_cpu(import, cpu));
    cpu_get(import, cpu);
    bounds_cover(import, ts);
}

void thread_state_correct(struct import *import, uint32_t utid, task_state state)
{
    struct thread_rows *rows = rows_of(import, utid);
    if (!rows->latest.row)
        return;
    rows->latest_packed = (rows->latest_packed & ~(uint32_t)STATE_MASK) | state;
    ROW_SET(import->db, thread_state, rows->latest.id, packed, rows->latest_packed);
}

void thread_state_set_waker(struct import *import, uint32_t utid, uint32_t waker_utid,
                            int64_t waker_id)
{
    const struct thread_rows *rows = rows_of(import, utid);
    if (!rows->latest.row)
        return;
    ROW_SET(import->db, thread_state, rows->latest.id, waker_utid, waker_utid);
    if (waker_id != NULL_CELL)
        ROW_SET(import->db, thread_state, rows->latest.id, waker_gap, rows->latest.id - waker_id);
}

void thread_state_add_whole(struct import *import, int64_t ts, int64_t dur, uint32_t utid,
                            task_state state, int64_t io_wait, string_id function)
{
    uint32_t packed = state | (io_wait == NULL_CELL ? 0 : 1 + (io_wait != 0)) << IO_WAIT_SHIFT;
    struct thread_state_row *row = open_row(import, &(struct thread_rows){0}, ts, utid, packed);
    row->dur = dur;
    if (function)
        row->blocked_function = function;
    bounds_cover(import, ts);
    bounds_cover(import, MAX(ts, time_add(ts, dur)));
}
