#include "batch/scheduler.h"

#include "base/alloc.h"
#include "base/stop_signals.h"
#include "base/units.h"
#include "batch/budget.h"
#include "batch/progress.h"
#include "batch/worker/worker.h"
#include "catalog/store.h"
#include "query/child.h"

#include <poll.h>

#define COMMIT_SECONDS 0.5
#define DEFAULT_TIMEOUT_SECONDS(size) (600 + (double)(size) / 1e6)

/* Retries wait for the end, unless this many pile up: a member keeps its scratch file meanwhile. */
enum { RETRIES_WAITING_MAX = 16, TICK_MILLISECONDS = 100 };

struct runner {
    struct child child;
    struct task *task; /* NULL if it is idle. */
    unsigned slots;    /* 0 if it is idle, or waiting to go on with its archive. */
    double deadline;
};

struct scheduler {
    const struct batch_options *options;
    struct queue *queue;
    struct ledger *ledger;
    struct worker_settings settings;
    struct budget budget;
    unsigned free_slots;
    VEC(struct runner *) runners;
    VEC(struct pollfd) polled;
    VEC(struct task *) retries;
    bool is_retrying;
    struct progress progress;
    struct order order;
    struct report report;
};

static double timeout_of(const struct scheduler *scheduler, const struct task *task)
{
    return scheduler->options->timeout > 0 ? scheduler->options->timeout
                                           : DEFAULT_TIMEOUT_SECONDS(task->size);
}

static void take_slots(struct scheduler *scheduler, struct runner *runner, unsigned slots)
{
    scheduler->free_slots = scheduler->free_slots + runner->slots - slots;
    runner->slots = slots;
    runner->deadline = monotonic_seconds() + timeout_of(scheduler, runner->task);
}

static struct task *release(struct scheduler *scheduler, struct runner *runner)
{
    struct task *task = runner->task;
    take_slots(scheduler, runner, 0);
    runner->task = NULL;
    return task;
}

/* If the worker is gone, that shows when its report is due. */
static void send_order(struct scheduler *scheduler, const struct runner *runner, int kind,
                       const char *path)
{
    struct order *order = &scheduler->order;
    order->kind = kind;
    order->depth = runner->task->depth;
    order->jobs = runner->slots;
    order->memory = runner->slots * scheduler->budget.slot_memory;
    snprintf(order->source, sizeof order->source, "%s", runner->task->source);
    snprintf(order->path, sizeof order->path, "%s", path);
    message_send(runner->child.socket, order, sizeof *order);
}

static struct runner *idle_runner(struct scheduler *scheduler)
{
    VEC_FOR_EACH (runner, &scheduler->runners)
        if (!(*runner)->task)
            return *runner;
    VEC_PUSH(&scheduler->runners, xcalloc(1, sizeof(struct runner)));
    return *VEC_LAST(&scheduler->runners);
}

static void start(struct scheduler *scheduler, struct task *task)
{
    struct runner *runner = idle_runner(scheduler);
    if (!runner->child.pid)
        child_start(&runner->child, worker_serve, &scheduler->settings);
    int64_t unfinished = MAX(scheduler->progress.total_bytes - scheduler->progress.done_bytes, 1);
    unsigned wanted = budget_slots_wanted(scheduler->budget, task->size,
                                          (double)task->weight / (double)unfinished);
    runner->task = task;
    task->began = monotonic_seconds();
    take_slots(scheduler, runner,
               task->is_retry ? scheduler->free_slots : MIN(wanted, scheduler->free_slots));
    send_order(scheduler, runner, ORDER_INSPECT, task->spool ? task->spool : task->source);
}

/* An archive's sum comes after its members, so only now is it known which of them to doubt. */
static void finish_origin(struct scheduler *scheduler, const struct origin *origin)
{
    VEC_FOR_EACH (source, &origin->doubted) {
        ledger_doubt_members(scheduler->ledger, origin, *source);
        progress_note(&scheduler->progress, status_name(STATUS_DAMAGED), *source,
                      "its compressed data is corrupt, so all of its traces count as damaged");
    }
    if (origin->is_unpacked)
        ledger_finish_archive(scheduler->ledger, origin);
}

static void retire(struct scheduler *scheduler, struct task *task)
{
    scheduler->progress.done_bytes += task->weight;
    if (task->origin->tasks == 1)
        finish_origin(scheduler, task->origin);
    task_free(task);
}

static void conclude(struct scheduler *scheduler, struct task *task, struct outcome *outcome)
{
    if (outcome->may_pass_alone && !task->is_retry) {
        progress_note(&scheduler->progress, "retry", task->source, outcome->error.message);
        task->is_retry = true;
        VEC_PUSH(&scheduler->retries, task);
        return;
    }
    if (task->damage && outcome->status != STATUS_SKIPPED) {
        const char *rest = outcome->error.message;
        fail(&outcome->error, "%s%s%s", task->damage, *rest ? "; " : "", rest);
        outcome->status = outcome->status == STATUS_OK ? STATUS_DAMAGED : outcome->status;
    }
    ledger_record(scheduler->ledger, task, outcome);
    scheduler->progress.done_bytes += task->weight;
    task->weight = 0;
    progress_trace(&scheduler->progress, outcome->status, task->source, outcome->error.message);
    retire(scheduler, task);
}

static void conclude_unconverted(struct scheduler *scheduler, struct task *task, enum status status,
                                 const char *why)
{
    struct outcome outcome = {.status = status};
    fail(&outcome.error, "%s", why);
    conclude(scheduler, task, &outcome);
}

/* Without a `cause`, the way that the process ended is the cause. */
static void lose_worker(struct scheduler *scheduler, struct runner *runner,
                        const struct error *cause)
{
    struct outcome outcome = {.status = STATUS_FAILED, .may_pass_alone = true};
    child_stop(&runner->child, &outcome.error);
    if (cause)
        outcome.error = *cause;
    if (runner->task)
        conclude(scheduler, release(scheduler, runner), &outcome);
}

static void on_identified(struct scheduler *scheduler, struct runner *runner)
{
    struct task *task = runner->task;
    memcpy(task->content_hash, scheduler->report.content_hash, sizeof task->content_hash);
    if (ledger_keep_content(scheduler->ledger, task)) {
        retire(scheduler, release(scheduler, runner));
        return;
    }
    char *database = store_database_path(task->source, task->content_hash);
    char *path = xasprintf("%s/%s", scheduler->options->folder, database);
    send_order(scheduler, runner, ORDER_CONVERT, path);
    free(path);
    free(database);
}

static void on_member(struct scheduler *scheduler, struct runner *runner)
{
    const struct member *member = &scheduler->report.member;
    struct task *task = task_of_member(runner->task, member);
    take_slots(scheduler, runner, 0);
    if (task->spool)
        start(scheduler, task);
    else
        conclude_unconverted(scheduler, task,
                             member->state == MEMBER_NOT_A_FILE ? STATUS_SKIPPED : STATUS_FAILED,
                             member->error.message);
}

static void on_unpacked(struct scheduler *scheduler, struct task *task)
{
    ledger_record_archive(scheduler->ledger, task);
    task->origin->is_unpacked |= task->depth == 0;
    retire(scheduler, task);
}

static void hear(struct scheduler *scheduler, struct runner *runner)
{
    struct report *report = &scheduler->report;
    if (message_receive(runner->child.socket, report, sizeof *report) != sizeof *report) {
        lose_worker(scheduler, runner, NULL);
        return;
    }
    if (report->doubts_members)
        VEC_PUSH(&runner->task->origin->doubted, xstrdup(runner->task->source));
    if (report->kind == REPORT_FATAL)
        lose_worker(scheduler, runner, &report->last_words);
    else if (report->kind == REPORT_IDENTIFIED)
        on_identified(scheduler, runner);
    else if (report->kind == REPORT_MEMBER)
        on_member(scheduler, runner);
    else if (report->kind == REPORT_UNPACKED)
        on_unpacked(scheduler, release(scheduler, runner));
    else
        conclude(scheduler, release(scheduler, runner), &report->outcome);
}

/* The innermost one, so that archives are finished before others are opened. */
static struct runner *waiting_archive(const struct scheduler *scheduler)
{
    struct runner *found = NULL;
    VEC_FOR_EACH (runner, &scheduler->runners)
        if ((*runner)->task && !(*runner)->slots &&
            (!found || (*runner)->task->depth > found->task->depth))
            found = *runner;
    return found;
}

static void start_file(struct scheduler *scheduler)
{
    struct input input = queue_take(scheduler->queue);
    if (input.problem)
        conclude_unconverted(scheduler, task_of_file(&input), STATUS_FAILED, input.problem);
    else
        start(scheduler, task_of_file(&input));
}

/* Puts a free slot to use. False if there is nothing to start for now. */
static bool start_next(struct scheduler *scheduler)
{
    struct runner *archive = waiting_archive(scheduler);
    bool has_other_work = archive || !queue_is_empty(scheduler->queue);
    scheduler->is_retrying =
        scheduler->retries.count && (scheduler->is_retrying || !has_other_work ||
                                     scheduler->retries.count >= RETRIES_WAITING_MAX);
    if (scheduler->is_retrying) {
        if (scheduler->free_slots < scheduler->budget.slots)
            return false;
        start(scheduler, scheduler->retries.items[--scheduler->retries.count]);
    } else if (archive) {
        take_slots(scheduler, archive, 1);
        send_order(scheduler, archive, ORDER_CONTINUE, "");
    } else if (has_other_work) {
        start_file(scheduler);
    }
    return scheduler->is_retrying || has_other_work;
}

static void wait_for_reports(struct scheduler *scheduler)
{
    size_t count = scheduler->runners.count;
    double now = monotonic_seconds(), wait = TICK_MILLISECONDS / 1000.0;
    for (size_t i = 0; i < count; i++) {
        const struct runner *runner = scheduler->runners.items[i];
        *VEC_AT(&scheduler->polled, i) =
            (struct pollfd){runner->child.pid ? runner->child.socket : -1, POLLIN};
        if (runner->slots)
            wait = MAX(MIN(wait, runner->deadline - now), 0);
    }
    if (poll(scheduler->polled.items, count, (int)(wait * 1000) + 1) < 0)
        return;
    now = monotonic_seconds();
    for (size_t i = 0; i < count; i++) {
        struct runner *runner = scheduler->runners.items[i];
        if (scheduler->polled.items[i].revents) {
            hear(scheduler, runner);
        } else if (runner->slots && now > runner->deadline) {
            struct error cause;
            fail(&cause, "timed out after %s",
                 format_seconds(timeout_of(scheduler, runner->task)).text);
            lose_worker(scheduler, runner, &cause);
        }
    }
}

static void stop_workers(struct scheduler *scheduler)
{
    VEC_FOR_EACH (runner, &scheduler->runners) {
        child_stop(&(*runner)->child, NULL);
        if ((*runner)->task)
            task_free((*runner)->task);
        free(*runner);
    }
    VEC_FOR_EACH (task, &scheduler->retries)
        task_free(*task);
    VEC_FREE(&scheduler->runners);
    VEC_FREE(&scheduler->retries);
    VEC_FREE(&scheduler->polled);
}

int scheduler_run(const struct batch_options *options, struct queue *queue, struct ledger *ledger)
{
    char *scratch = xasprintf("%s/" STORE_SCRATCH, options->folder);
    struct scheduler scheduler = {.options = options,
                                  .queue = queue,
                                  .ledger = ledger,
                                  .settings = {scratch, options->sync, options->no_ftrace_raw},
                                  .budget = budget_plan(options->jobs, options->memory),
                                  .progress = progress_begin(queue->bytes)};
    scheduler.free_slots = scheduler.budget.slots;
    int stop_signal = 0;
    stop_signals_hold();
    for (double committed = monotonic_seconds(); !(stop_signal = stop_signals_take());) {
        while (scheduler.free_slots && start_next(&scheduler))
            continue;
        if (scheduler.free_slots == scheduler.budget.slots)
            break;
        progress_tick(&scheduler.progress);
        wait_for_reports(&scheduler);
        if (monotonic_seconds() > committed + COMMIT_SECONDS) {
            ledger_commit(ledger);
            committed = monotonic_seconds();
        }
    }
    stop_workers(&scheduler);
    stop_signals_release();
    progress_end(&scheduler.progress);
    free(scratch);
    return stop_signal;
}
