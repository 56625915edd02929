#include "parser/text/systrace/kinds.h"

#include "model/counters.h"
#include "model/sched.h"
#include "model/slices.h"
#include "model/thread_state.h"
#include "model/threads.h"
#include "parser/ftrace/rss_stat.h"
#include "parser/kernel/binder.h"
#include "parser/text/systrace/details.h"

/* From three details: its pid, priority and name. */
static struct sched_task task_of(const int64_t *details)
{
    return (struct sched_task){(uint32_t)details[0], (int32_t)details[1], (string_id)details[2]};
}

static void on_switch(struct import *import, const struct systrace_event *event)
{
    struct sched_switch change = {task_of(event->details), task_of(event->details + 3),
                                  event->details[6]};
    sched_switch(import, event->ts, event->cpu, &change);
}

static void on_waking(struct import *import, const struct systrace_event *event)
{
    sched_waking(import, event->ts, event->utid, (uint32_t)event->details[0],
                 (string_id)event->details[2]);
}

/* Older kernels also report the attempts that found the thread awake. */
static void on_wakeup(struct import *import, const struct systrace_event *event)
{
    if (event->details[3] != 0)
        on_waking(import, event);
}

static void on_blocked_reason(struct import *import, const struct systrace_event *event)
{
    thread_state_explain(import, thread_get(import, event->details[0]), event->details[1],
                         (string_id)event->details[2]);
}

/* The details are the track's dimension and the value. */
static void on_sample(struct import *import, const struct systrace_event *event)
{
    counter_add(import, event->ts, track_get(import, event->track, DIMENSIONS(event->details[0])),
                (double)event->details[1]);
}

/* Kernels spell each limit in one of two ways. */
static void add_limit(struct import *import, const struct systrace_event *event,
                      const struct track_kind *kind, const int64_t spellings[2])
{
    int64_t limit = spellings[spellings[0] == NULL_CELL];
    if (limit != NULL_CELL)
        counter_add(import, event->ts, track_get(import, kind, DIMENSIONS(event->details[0])),
                    (double)limit);
}

static void on_limits(struct import *import, const struct systrace_event *event)
{
    add_limit(import, event, &cpu_max_limit_kind, event->details + 1);
    add_limit(import, event, &cpu_min_limit_kind, event->details + 3);
}

static void on_work_start(struct import *import, const struct systrace_event *event)
{
    slice_begin(import, event->ts, thread_track(import, event->utid),
                intern_c(import->db, "workqueue"), (string_id)event->details[0]);
}

static void on_work_end(struct import *import, const struct systrace_event *event)
{
    slice_end(import, event->ts, thread_track(import, event->utid),
              intern_c(import->db, "workqueue"), NULL_STRING);
}

static void on_rss_stat(struct import *import, const struct systrace_event *event)
{
    rss_stat_import(import, event->ts, (uint32_t)event->tid,
                    &(struct rss_stat){(uint32_t)event->details[0], event->details[1]});
}

static void on_binder_send(struct import *import, const struct systrace_event *event)
{
    const int64_t *details = event->details;
    const struct binder_transaction transaction = {
        .id = (int32_t)details[0],
        .node = (int32_t)details[1],
        .from_tid = (uint32_t)event->tid,
        .to_pid = (uint32_t)details[2],
        .to_tid = (uint32_t)details[3],
        .is_reply = details[4] == 1,
        .flags = (uint32_t)details[5],
        .code = binder_describe_code(import, text_of(import->db, details[6])),
    };
    binder_send(import, event->ts, event->utid, &transaction);
}

static void on_binder_receive(struct import *import, const struct systrace_event *event)
{
    binder_receive(import, event->ts, event->utid, (uint32_t)event->tid,
                   (int32_t)event->details[0]);
}

static void on_binder_allocate(struct import *import, const struct systrace_event *event)
{
    binder_allocate(import, event->utid, (uint64_t)event->details[0], (uint64_t)event->details[1]);
}

static void on_binder_command(struct import *import, const struct systrace_event *event)
{
    binder_command(import, event->utid, (uint32_t)event->details[0]);
}

static void on_binder_return(struct import *import, const struct systrace_event *event)
{
    binder_return(import, event->ts, event->utid, (uint32_t)event->details[0]);
}

static void on_binder_lock(struct import *import, const struct systrace_event *event)
{
    binder_lock_wanted(import, event->ts, event->utid);
}

static void on_binder_locked(struct import *import, const struct systrace_event *event)
{
    binder_lock_taken(import, event->ts, event->utid);
}

static void on_binder_unlock(struct import *import, const struct systrace_event *event)
{
    binder_lock_released(import, event->ts, event->utid);
}

/* clang-format off */
#define NAMED(name) {#name, sizeof #name - 1}

#define WAKEUP_DETAILS {{"pid"}, {"prio", AS_OPTIONAL_NUMBER}, {"comm", AS_TEXT, " pid="}, {"success", AS_OPTIONAL_NUMBER}}

static const struct systrace_kind kinds[] = {
    {NAMED(sched_switch), on_switch,
     {{"prev_pid"}, {"prev_prio"}, {"prev_comm", AS_TEXT, " prev_pid="},
      {"next_pid"}, {"next_prio"}, {"next_comm", AS_TEXT, " next_pid="}, {"prev_state", AS_TASK_STATE}},
     NULL, details_split_switch},
    {NAMED(sched_waking), on_waking, WAKEUP_DETAILS, NULL, details_split_wakeup},
    {NAMED(sched_wakeup), on_wakeup, WAKEUP_DETAILS, NULL, details_split_wakeup, true},
    {NAMED(sched_wakeup_new), on_wakeup, WAKEUP_DETAILS, NULL, details_split_wakeup, true},
    {NAMED(sched_blocked_reason), on_blocked_reason, {{"pid"}, {"iowait"}, {"caller", AS_TEXT}}},
    {NAMED(cpu_idle), on_sample, {{"cpu_id"}, {"state"}}, &cpu_idle_kind},
    {NAMED(cpu_frequency), on_sample, {{"cpu_id"}, {"state"}}, &cpu_frequency_kind},
    {NAMED(cpu_frequency_limits), on_limits,
     {{"cpu_id"}, {"max", AS_OPTIONAL_NUMBER}, {"max_freq", AS_OPTIONAL_NUMBER},
      {"min", AS_OPTIONAL_NUMBER}, {"min_freq", AS_OPTIONAL_NUMBER}}},
    {NAMED(clock_set_rate), on_sample, {{"name", AS_TEXT}, {"state"}}, &clock_frequency_kind},
    {NAMED(clock_enable), on_sample, {{"name", AS_TEXT}, {"state"}}, &clock_state_kind},
    {NAMED(clock_disable), on_sample, {{"name", AS_TEXT}, {"state"}}, &clock_state_kind},
    {NAMED(thermal_temperature), on_sample, {{"thermal_zone", AS_TEXT, " id="}, {"temp"}}, &temperature_kind},
    {NAMED(cdev_update), on_sample, {{"type", AS_TEXT, " target="}, {"target"}}, &cooling_kind},
    {NAMED(workqueue_execute_start), on_work_start, {{"function ", AS_TEXT_AFTER}}},
    {NAMED(workqueue_execute_end), on_work_end},
    {NAMED(rss_stat), on_rss_stat, {{"member"}, {"size"}}},
    {NAMED(binder_transaction), on_binder_send,
     {{"transaction"}, {"dest_node"}, {"dest_proc"}, {"dest_thread"}, {"reply"},
      {"flags", AS_PREFIXED_NUMBER}, {"code", AS_TEXT}}},
    {NAMED(binder_transaction_received), on_binder_receive, {{"transaction"}}},
    {NAMED(binder_transaction_alloc_buf), on_binder_allocate, {{"data_size"}, {"offsets_size"}}},
    {NAMED(binder_command), on_binder_command, {{"cmd", AS_PREFIXED_NUMBER}}},
    {NAMED(binder_return), on_binder_return, {{"cmd", AS_PREFIXED_NUMBER}}},
    {NAMED(binder_lock), on_binder_lock},
    {NAMED(binder_locked), on_binder_locked},
    {NAMED(binder_unlock), on_binder_unlock},
};
/* clang-format on */

const struct systrace_kind *systrace_kind_named(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (bytes_equal(name, kinds[i].name))
            return &kinds[i];
    return NULL;
}
