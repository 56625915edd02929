#include "model/sched_rows.h"

#include "base/follower.h"
#include "generated/tables/sched.h"
#include "model/machine.h"
#include "model/origin.h"

enum note_kind { NOTE_SWITCH, NOTE_UNPAIRED_SWITCH, NOTE_WAKING, NOTE_SPAWN, NOTE_REASON };

struct note {
    int64_t since_origin;
    struct sched_rows *rows;
    uint32_t utid;       /* The one that runs next, is woken or has blocked. */
    uint32_t other_utid; /* The one that ran, or woke it. */
    union {
        int32_t priority;
        string_id function;
    };
    uint16_t cpu;
    uint8_t kind;
    uint8_t detail; /* The other's state, the irq_context, or io_wait. */
};

/* The follower's, for one import. */
struct sched_rows {
    struct thread_states states;
    VEC(struct sched_slice) running; /* By CPU. */
    uint32_t first_ucpu;
};

/* The merge's. */
struct notebook {
    struct follower *follower;
    struct sched_rows *rows;
};

DATABASE_STATE(follower_of, struct follower)
IMPORT_STATE(notebook_state, struct notebook)

static ALWAYS_INLINE struct sched_slice add_slice(struct database *db, int64_t since_origin,
                                                  uint32_t ucpu, uint32_t utid, int32_t priority)
{
    const struct sched_row row = {.since_origin = since_origin,
                                  .dur = -1,
                                  .utid = utid,
                                  .priority = priority,
                                  .packed = (int64_t)ucpu << SCHED_CPU_SHIFT};
    int64_t id = sched_row_count(db);
    return (struct sched_slice){id, since_origin, ucpu, sched_row_put(db, row)};
}

static ALWAYS_INLINE void end_slice(struct database *db, const struct sched_slice *slice,
                                    int64_t since_origin, task_state end_state)
{
    ROW_SET_AT(db, sched, slice, dur, time_since(since_origin, slice->since_origin));
    ROW_SET_AT(db, sched, slice, packed, (int64_t)slice->ucpu << SCHED_CPU_SHIFT | end_state);
}

static ALWAYS_INLINE void take_switch(struct sched_rows *rows, const struct note *note)
{
    struct sched_slice *slice = VEC_AT(&rows->running, note->cpu);
    const uint32_t ucpu = rows->first_ucpu + note->cpu;
    if (LIKELY(note->kind == NOTE_SWITCH))
        end_slice(rows->states.db, slice, note->since_origin, note->detail);
    *slice = add_slice(rows->states.db, note->since_origin, ucpu, note->utid, note->priority);
    thread_states_switch(&rows->states, note->since_origin, ucpu, note->other_utid, note->detail,
                         note->utid);
}

static FLATTEN void take_notes(void *context, const void *batch, size_t count)
{
    (void)context;
    const struct note *note = batch;
    for (const struct note *end = note + count; note < end; note++) {
        PREFETCH_BEYOND(note, KIB);
        struct thread_states *states = &note->rows->states;
        if (note->kind <= NOTE_UNPAIRED_SWITCH)
            take_switch(note->rows, note);
        else if (LIKELY(note->kind == NOTE_WAKING))
            thread_states_wake(states, note->since_origin, note->utid, note->other_utid,
                               note->detail);
        else if (note->kind == NOTE_SPAWN)
            thread_states_spawn(states, note->since_origin, note->utid, note->other_utid);
        else
            thread_states_explain(states, note->utid, note->detail, note->function);
    }
}

static COLD void open_notebook(struct import *import, struct notebook *notebook)
{
    static const struct follower_spec spec = {sizeof(struct note), take_notes};
    notebook->follower = follower_of(import);
    if (!notebook->follower->spec)
        follower_init(notebook->follower, &spec, NULL, import->db->jobs.helpers);
    notebook->rows = pool_alloc_buffer(sizeof *notebook->rows);
    *notebook->rows =
        (struct sched_rows){thread_states_new(import), .first_ucpu = ucpu_of(import, 0)};
}

static ALWAYS_INLINE const struct notebook *notebook_of(struct import *import)
{
    struct notebook *notebook = notebook_state(import);
    if (UNLIKELY(!notebook->rows))
        open_notebook(import, notebook);
    return notebook;
}

/* The caller fills in what else the kind has. */
static ALWAYS_INLINE struct note *add_note(struct import *import, enum note_kind kind,
                                           uint32_t utid, uint8_t detail)
{
    const struct notebook *notebook = notebook_of(import);
    struct note *note = follower_note(notebook->follower, sizeof *note);
    note->rows = notebook->rows;
    note->utid = utid;
    note->kind = kind;
    note->detail = detail;
    return note;
}

void sched_note_switch(struct import *import, int64_t ts, uint32_t cpu,
                       struct switched_threads threads)
{
    struct note *note = add_note(import, threads.ends_slice ? NOTE_SWITCH : NOTE_UNPAIRED_SWITCH,
                                 threads.next_utid, threads.prev_state);
    note->since_origin = since_origin(import, ts);
    note->other_utid = threads.prev_utid;
    note->priority = threads.next_priority;
    note->cpu = (uint16_t)cpu;
}

void sched_note_waking(struct import *import, int64_t ts, uint32_t utid, uint32_t waker_utid,
                       enum irq_context irq_context)
{
    struct note *note = add_note(import, NOTE_WAKING, utid, irq_context);
    note->since_origin = since_origin(import, ts);
    note->other_utid = waker_utid;
}

void sched_note_spawn(struct import *import, int64_t ts, uint32_t utid, uint32_t parent_utid)
{
    struct note *note = add_note(import, NOTE_SPAWN, utid, 0);
    note->since_origin = since_origin(import, ts);
    note->other_utid = parent_utid;
}

void sched_note_reason(struct import *import, uint32_t utid, bool io_wait, string_id function)
{
    add_note(import, NOTE_REASON, utid, io_wait)->function = function;
}

struct thread_states *thread_states_now(struct import *import)
{
    const struct notebook *notebook = notebook_of(import);
    follower_catch_up(notebook->follower);
    return &notebook->rows->states;
}

struct sched_slice sched_slice_open(struct import *import, int64_t ts, uint32_t cpu, uint32_t utid,
                                    int32_t priority)
{
    follower_catch_up(follower_of(import));
    task_states_begin(import);
    cpu_get(import, cpu);
    bounds_cover(import, ts);
    return add_slice(import->db, since_origin(import, ts), ucpu_of(import, cpu), utid, priority);
}

void sched_slice_close(struct import *import, const struct sched_slice *slice, int64_t ts,
                       task_state end_state)
{
    follower_catch_up(follower_of(import));
    bounds_cover(import, ts);
    end_slice(import->db, slice, since_origin(import, ts), end_state);
}

void sched_rows_finish(struct import *import)
{
    if (!notebook_state(import)->rows)
        return;
    const struct time_span woken = thread_states_now(import)->woken;
    if (woken.first > woken.last)
        return;
    bounds_cover(import, time_add(woken.first, import->origin_ts));
    bounds_cover(import, time_add(woken.last, import->origin_ts));
}
