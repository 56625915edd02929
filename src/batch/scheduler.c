#include "batch/scheduler.h"

#include "base/alloc.h"
#include "base/units.h"
#include "batch/budget.h"
#include "batch/progress.h"
#include "batch/stop_signals.h"
#include "batch/store.h"
#include "batch/worker.h"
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

static double timeout_of(const struct scheduler *s, const struct task *task)
{
    return s->options->timeout > 0 ? s->options->timeout : DEFAULT_TIMEOUT_SECONDS(task->size);
}

static void take_slots(struct scheduler *s, struct runner *runner, unsigned slots)
{
    s->free_slots = s->free_slots + runner->slots - slots;
    runner->slots = slots;
    runner->deadline = monotonic_seconds() + timeout_of(s, runner->task);
}

static struct task *release(struct scheduler *s, struct runner *runner)
{
    struct task *task = runner->task;
    take_slots(s, runner, 0);
    runner->task = NULL;
    return task;
}

/* If the worker is gone, that shows when its report is due. */
static void send_order(struct scheduler *s, const struct runner *runner, int kind, const char *path)
{
    struct order *order = &s->order;
    order->kind = kind;
    order->depth = runner->task->depth;
    order->jobs = runner->slots;
    order->memory = runner->slots * s->budget.slot_memory;
    snprintf(order->source, sizeof order->source, "%s", runner->task->source);
    snprintf(order->path, sizeof order->path, "%s", path);
    message_send(runner->child.socket, order, sizeof *order);
}

static struct runner *idle_runner(struct scheduler *s)
{
    VEC_FOR_EACH (runner, &s->runners)
        if (!(*runner)->task)
            return *runner;
    VEC_PUSH(&s->runners, xcalloc(1, sizeof(struct runner)));
    return *VEC_LAST(&s->runners);
}

static void start(struct scheduler *s, struct task *task)
{
    struct runner *runner = idle_runner(s);
    if (!runner->child.pid)
        child_start(&runner->child, worker_serve, &s->settings);
    int64_t unfinished = MAX(s->progress.total_bytes - s->progress.done_bytes, 1);
    unsigned wanted =
        budget_slots_wanted(s->budget, task->size, (double)task->weight / (double)unfinished);
    runner->task = task;
    task->began = monotonic_seconds();
    take_slots(s, runner, task->is_retry ? s->free_slots : MIN(wanted, s->free_slots));
    send_order(s, runner, ORDER_INSPECT, task->spool ? task->spool : task->source);
}

static void retire(struct scheduler *s, struct task *task)
{
    s->progress.done_bytes += task->weight;
    if (task->origin->tasks == 1 && task->origin->is_unpacked)
        ledger_finish_archive(s->ledger, task->origin);
    task_free(task);
}

static void conclude(struct scheduler *s, struct task *task, struct outcome *outcome)
{
    if (outcome->may_pass_alone && !task->is_retry) {
        progress_retry(&s->progress, task->source, outcome->error.message);
        task->is_retry = true;
        VEC_PUSH(&s->retries, task);
        return;
    }
    if (task->damage && outcome->status != STATUS_SKIPPED) {
        const char *rest = outcome->error.message;
        fail(&outcome->error, "%s%s%s", task->damage, *rest ? "; " : "", rest);
        outcome->status = outcome->status == STATUS_OK ? STATUS_DAMAGED : outcome->status;
    }
    ledger_record(s->ledger, task, outcome);
    s->progress.done_bytes += task->weight;
    task->weight = 0;
    progress_trace(&s->progress, outcome->status, task->source, outcome->error.message);
    retire(s, task);
}

static void conclude_unconverted(struct scheduler *s, struct task *task, enum status status,
                                 const char *why)
{
    struct outcome outcome = {.status = status};
    fail(&outcome.error, "%s", why);
    conclude(s, task, &outcome);
}

/* Without a `cause`, the way that the process ended is the cause. */
static void lose_worker(struct scheduler *s, struct runner *runner, const struct error *cause)
{
    struct outcome outcome = {.status = STATUS_FAILED, .may_pass_alone = true};
    child_stop(&runner->child, &outcome.error);
    if (cause)
        outcome.error = *cause;
    if (runner->task)
        conclude(s, release(s, runner), &outcome);
}

static void on_identified(struct scheduler *s, struct runner *runner)
{
    struct task *task = runner->task;
    memcpy(task->content_hash, s->report.content_hash, sizeof task->content_hash);
    if (ledger_keep_content(s->ledger, task)) {
        retire(s, release(s, runner));
        return;
    }
    char *database = store_database_path(task->source, task->content_hash);
    char *path = xasprintf("%s/%s", s->options->folder, database);
    send_order(s, runner, ORDER_CONVERT, path);
    free(path);
    free(database);
}

static void on_member(struct scheduler *s, struct runner *runner)
{
    const struct member *member = &s->report.member;
    struct task *task = task_of_member(runner->task, member);
    take_slots(s, runner, 0);
    if (task->spool)
        start(s, task);
    else
        conclude_unconverted(s, task, member->status, member->error.message);
}

static void on_unpacked(struct scheduler *s, struct task *task)
{
    ledger_record_archive(s->ledger, task);
    task->origin->is_unpacked |= task->depth == 0;
    retire(s, task);
}

static void hear(struct scheduler *s, struct runner *runner)
{
    struct report *report = &s->report;
    if (message_receive(runner->child.socket, report, sizeof *report) != sizeof *report)
        lose_worker(s, runner, NULL);
    else if (report->kind == REPORT_FATAL)
        lose_worker(s, runner, &report->last_words);
    else if (report->kind == REPORT_IDENTIFIED)
        on_identified(s, runner);
    else if (report->kind == REPORT_MEMBER)
        on_member(s, runner);
    else if (report->kind == REPORT_UNPACKED)
        on_unpacked(s, release(s, runner));
    else
        conclude(s, release(s, runner), &report->outcome);
}

/* The innermost one, so that archives are finished before others are opened. */
static struct runner *waiting_archive(const struct scheduler *s)
{
    struct runner *found = NULL;
    VEC_FOR_EACH (runner, &s->runners)
        if ((*runner)->task && !(*runner)->slots &&
            (!found || (*runner)->task->depth > found->task->depth))
            found = *runner;
    return found;
}

static void start_file(struct scheduler *s)
{
    struct input input = queue_take(s->queue);
    if (input.problem)
        conclude_unconverted(s, task_of_file(&input), STATUS_FAILED, input.problem);
    else
        start(s, task_of_file(&input));
}

/* Puts a free slot to use. False if there is nothing to start for now. */
static bool start_next(struct scheduler *s)
{
    struct runner *archive = waiting_archive(s);
    bool has_other_work = archive || !queue_is_empty(s->queue);
    s->is_retrying = s->retries.count &&
                     (s->is_retrying || !has_other_work || s->retries.count >= RETRIES_WAITING_MAX);
    if (s->is_retrying) {
        if (s->free_slots < s->budget.slots)
            return false;
        start(s, s->retries.items[--s->retries.count]);
    } else if (archive) {
        take_slots(s, archive, 1);
        send_order(s, archive, ORDER_CONTINUE, "");
    } else if (has_other_work) {
        start_file(s);
    }
    return s->is_retrying || has_other_work;
}

static void wait_for_reports(struct scheduler *s)
{
    size_t count = s->runners.count;
    double now = monotonic_seconds(), wait = TICK_MILLISECONDS / 1000.0;
    for (size_t i = 0; i < count; i++) {
        const struct runner *runner = s->runners.items[i];
        *VEC_AT(&s->polled, i) =
            (struct pollfd){runner->child.pid ? runner->child.socket : -1, POLLIN};
        if (runner->slots)
            wait = MAX(MIN(wait, runner->deadline - now), 0);
    }
    if (poll(s->polled.items, count, (int)(wait * 1000) + 1) < 0)
        return;
    now = monotonic_seconds();
    for (size_t i = 0; i < count; i++) {
        struct runner *runner = s->runners.items[i];
        if (s->polled.items[i].revents) {
            hear(s, runner);
        } else if (runner->slots && now > runner->deadline) {
            struct error cause;
            fail(&cause, "timed out after %s", format_seconds(timeout_of(s, runner->task)).text);
            lose_worker(s, runner, &cause);
        }
    }
}

static void stop_workers(struct scheduler *s)
{
    VEC_FOR_EACH (runner, &s->runners) {
        child_stop(&(*runner)->child, NULL);
        if ((*runner)->task)
            task_free((*runner)->task);
        free(*runner);
    }
    VEC_FOR_EACH (task, &s->retries)
        task_free(*task);
    VEC_FREE(&s->runners);
    VEC_FREE(&s->retries);
    VEC_FREE(&s->polled);
}

int scheduler_run(const struct batch_options *options, struct queue *queue, struct ledger *ledger)
{
    char *scratch = xasprintf("%s/" STORE_SCRATCH, options->folder);
    struct scheduler s = {.options = options,
                          .queue = queue,
                          .ledger = ledger,
                          .settings = {scratch, options->sync},
                          .budget = budget_plan(options->jobs, options->memory),
                          .progress = progress_begin(queue->bytes)};
    s.free_slots = s.budget.slots;
    int stop_signal = 0;
    stop_signals_hold();
    for (double committed = monotonic_seconds(); !(stop_signal = stop_signals_take());) {
        while (s.free_slots && start_next(&s))
            continue;
        if (s.free_slots == s.budget.slots)
            break;
        progress_tick(&s.progress);
        wait_for_reports(&s);
        if (monotonic_seconds() > committed + COMMIT_SECONDS) {
            ledger_commit(ledger);
            committed = monotonic_seconds();
        }
    }
    stop_workers(&s);
    stop_signals_release();
    progress_end(&s.progress);
    free(scratch);
    return stop_signal;
}
