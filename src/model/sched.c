#include "model/sched.h"

#include "model/bounds.h"
#include "model/machine.h"
#include "model/threads.h"
#include "storage/arg_sets.h"

enum { INTERRUPT_FLAGS = 0x18 }; /* The kernel's TRACE_FLAG_HARDIRQ and TRACE_FLAG_SOFTIRQ. */

/* What the last switch on a CPU left running. */
struct running {
    struct sched_task task;
    uint32_t utid;
    bool is_known, has_slice;
};

/* The keys of a task's arguments. */
struct task_keys {
    string_id name, tid, priority;
};

struct sched_words {
    const struct strings *strings;
    string_id switch_name, waking_name;
    struct task_keys prev, next, woken;
    string_id prev_state, target_cpu;
};

struct scheduler {
    VEC(struct running) cpus;
    struct sched_words words;
};

IMPORT_STATE(scheduler_of, struct scheduler)

static struct task_keys keys_of_task(struct database *db, const char *prefix)
{
    struct task_keys keys = {intern_printf(db, "%scomm", prefix)};
    keys.tid = intern_printf(db, "%spid", prefix);
    keys.priority = intern_printf(db, "%sprio", prefix);
    return keys;
}

static COLD struct running *add_cpu(struct import *import, uint32_t cpu)
{
    struct scheduler *scheduler = scheduler_of(import);
    struct sched_words *words = &scheduler->words;
    struct database *db = import->db;
    if (!words->strings) {
        words->strings = &db->strings;
        words->switch_name = intern_c(db, "sched_switch");
        words->waking_name = intern_c(db, "sched_waking");
        words->prev = keys_of_task(db, "prev_");
        words->next = keys_of_task(db, "next_");
        words->woken = keys_of_task(db, "");
        words->prev_state = intern_c(db, "prev_state");
        words->target_cpu = intern_c(db, "target_cpu");
    }
    return VEC_AT(&scheduler->cpus, cpu);
}

static ALWAYS_INLINE struct running *running_on(struct import *import, uint32_t cpu)
{
    struct scheduler *scheduler = scheduler_of(import);
    return LIKELY(cpu < scheduler->cpus.count) ? &scheduler->cpus.items[cpu] : add_cpu(import, cpu);
}

static void spell_field(const struct sched_words *words, string_id key, enum arg_type type,
                        int64_t value, struct spelled_args *into)
{
    spelled_args_add(into, words->strings, &(struct arg){key, key, type, value});
}

static void spell_task(const struct sched_words *words, struct task_keys keys,
                       struct sched_task task, struct spelled_args *into)
{
    spell_field(words, keys.name, ARG_STRING, task.name, into);
    spell_field(words, keys.tid, ARG_INT, task.tid, into);
    spell_field(words, keys.priority, ARG_INT, task.priority, into);
}

static void spell_switch(const struct arg_source *source, struct spelled_args *into)
{
    const struct sched_switch *change = source->first;
    const struct sched_words *words = change->words;
    spell_task(words, words->prev, change->prev, into);
    spell_field(words, words->prev_state, ARG_INT, change->prev_state, into);
    spell_task(words, words->next, change->next, into);
}

static void spell_waking(const struct arg_source *source, struct spelled_args *into)
{
    const struct compact_waking *waking = source->first;
    const struct sched_words *words = waking->words;
    spell_task(words, words->woken, waking->woken, into);
    spell_field(words, words->target_cpu, ARG_INT, waking->target_cpu, into);
}

static uint64_t hash_of_task(struct sched_task task)
{
    return key_mix((uint64_t)task.tid << 32 | task.name, (uint32_t)task.priority);
}

static NOINLINE void prepare_switch(struct import *import, struct sched_switch *change)
{
    const uint64_t prev = key_mix(hash_of_task(change->prev), (uint64_t)change->prev_state);
    change->fields.spell = spell_switch;
    change->fields.hash = key_mix(prev, 0) + key_mix(~hash_of_task(change->next), 0);
    change->words = &scheduler_of(import)->words;
}

static ALWAYS_INLINE void add_switch_row(struct import *import, int64_t ts, uint32_t cpu,
                                         uint32_t prev_utid, struct sched_switch *change)
{
    const struct ftrace_source source = {scheduler_of(import)->words.switch_name, cpu};
    ftrace_row_add(import, ts, source, prev_utid, &change->fields);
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

static ALWAYS_INLINE void start_slice(struct import *import, int64_t ts, uint32_t cpu,
                                      struct running *running, struct switched_threads threads)
{
    if (import->omits_ftrace_rows) { /* Otherwise the switch's row has seen to both. */
        bounds_cover(import, ts);
        if (UNLIKELY(!running->has_slice))
            cpu_get(import, cpu);
    }
    running->has_slice = true;
    sched_note_switch(import, ts, cpu, threads);
}

FLATTEN void sched_switch(struct import *import, int64_t ts, uint32_t cpu,
                          struct sched_switch *change)
{
    struct running *running = running_on(import, cpu);
    const uint32_t next_utid = named_thread(import, change->next.tid, change->next.name);
    const uint32_t prev_utid = named_thread(import, change->prev.tid, change->prev.name);
    const struct switched_threads threads = {
        prev_utid, next_utid, change->next.priority, state_left_in(import, change->prev_state),
        .ends_slice = running->has_slice && running->task.tid == change->prev.tid};
    if (running->has_slice && !threads.ends_slice)
        import_count(import, STAT_mismatched_sched_switch_tids);
    if (!import->omits_ftrace_rows) {
        if (UNLIKELY(!change->words))
            prepare_switch(import, change);
        add_switch_row(import, ts, cpu, prev_utid, change);
    }
    set_running(running, change->next, next_utid);
    start_slice(import, ts, cpu, running, threads);
}

void sched_waking(struct import *import, int64_t ts, uint32_t waker_utid, uint32_t tid,
                  string_id name)
{
    sched_note_waking(import, ts, named_thread(import, tid, name), waker_utid, IRQ_CONTEXT_UNKNOWN);
}

/* Earlier rows may still refer to the switch as it was, so another `prev` needs a copy. */
static NOINLINE struct sched_switch *give_prev(struct import *import, struct sched_switch *change,
                                               struct sched_task prev)
{
    struct sched_switch *whole = change;
    if (change->as_last_seen) {
        whole = pool_alloc(sizeof *whole);
        whole->next = change->next;
        whole->prev_state = change->prev_state;
    }
    whole->prev = prev;
    prepare_switch(import, whole);
    return change->as_last_seen = whole;
}

static ALWAYS_INLINE struct sched_switch *
with_prev(struct import *import, struct sched_switch *change, const struct running *running)
{
    /* Its name may have changed while it ran. */
    const struct sched_task prev = {running->task.tid, running->task.priority,
                                    thread_name(import, running->utid)};
    struct sched_switch *whole = change->as_last_seen;
    return LIKELY(whole && whole->prev.tid == prev.tid && whole->prev.priority == prev.priority &&
                  whole->prev.name == prev.name)
               ? whole
               : give_prev(import, change, prev);
}

void sched_compact_switch(struct import *import, int64_t ts, uint32_t cpu,
                          struct sched_switch *change, bool row_only)
{
    struct running *running = running_on(import, cpu);
    const uint32_t next_utid = named_thread(import, change->next.tid, change->next.name);
    if (UNLIKELY(!running->is_known)) {
        import_count(import, STAT_compact_sched_switch_skipped);
        set_running(running, change->next, next_utid);
        return;
    }
    const struct switched_threads threads = {running->utid, next_utid, change->next.priority,
                                             state_left_in(import, change->prev_state),
                                             .ends_slice = running->has_slice};
    if (!import->omits_ftrace_rows)
        add_switch_row(import, ts, cpu, running->utid, with_prev(import, change, running));
    set_running(running, change->next, next_utid);
    if (LIKELY(!row_only))
        start_slice(import, ts, cpu, running, threads);
}

static ALWAYS_INLINE void add_waking_row(struct import *import, int64_t ts, uint32_t cpu,
                                         uint32_t waker_utid, struct compact_waking *waking)
{
    const struct sched_words *words = &scheduler_of(import)->words;
    if (UNLIKELY(!waking->words)) {
        waking->fields.spell = spell_waking;
        waking->fields.hash = key_mix(hash_of_task(waking->woken), waking->target_cpu);
        waking->words = words;
    }
    const struct ftrace_source source = {words->waking_name, cpu, waking->common_flags};
    ftrace_row_add(import, ts, source, waker_utid, &waking->fields);
}

void sched_compact_waking(struct import *import, int64_t ts, uint32_t cpu,
                          struct compact_waking *waking, bool row_only)
{
    const struct running *running = running_on(import, cpu);
    if (UNLIKELY(!running->is_known)) {
        import_count(import, STAT_compact_sched_waking_skipped);
        return;
    }
    if (!import->omits_ftrace_rows)
        add_waking_row(import, ts, cpu, running->utid, waking);
    if (LIKELY(!row_only))
        sched_note_waking(import, ts, thread_get(import, waking->woken.tid), running->utid,
                          waking->common_flags & INTERRUPT_FLAGS ? IRQ_CONTEXT_YES
                                                                 : IRQ_CONTEXT_NO);
}
