#include "batch/scheduler.h"

#include "base/alloc.h"
#include "base/stop_signals.h"
#include "base/units.h"
#include "batch/budget.h"
#include "batch/progress.h"
#include "batch/worker/worker.h"
#include "catalog/store.h"
#include "process/supervisor.h"
#include "unpack/unpack.h"

#include <math.h>

#define TICK_SECONDS 0.1
#define COMMIT_SECONDS 0.5
#define DEFAULT_TIMEOUT_SECONDS(size) (600 + (double)(size) / 1e6)

/* Retries wait for the end, unless this many pile up: a member keeps its scratch file meanwhile. */
enum { RETRIES_WAITING_MAX = 16 };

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
    struct supervisor supervisor;
    struct budget budget;
    unsigned free_slots;
    VEC(struct runner *) runners;
    VEC(struct task *) retries;
    bool is_retrying;
    struct progress progress;
};

static double timeout_of(const struct scheduler *scheduler, const struct task *task)
{
    if (task_is_stream(task)) /* Its sender sets the pace. */
        return INFINITY;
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

static void send_order(const struct scheduler *scheduler, const struct runner *runner,
                       Batch__Order__Kind kind, char *path)
{
    Batch__Order order = BATCH__ORDER__INIT;
    order.kind = kind;
    order.depth = runner->task->depth;
    order.jobs = runner->slots;
    order.memory = runner->slots * scheduler->budget.slot_memory;
    order.source = runner->task->source;
    order.path = path;
    order.is_stream = task_is_stream(runner->task);
    child_send(&runner->child, &order.base);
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
    runner->child.owner = runner;
    if (!child_is_running(&runner->child))
        child_start(&runner->child, &scheduler->supervisor);
    int64_t unfinished = MAX(scheduler->progress.total_bytes - scheduler->progress.done_bytes, 1);
    unsigned wanted = budget_slots_wanted(scheduler->budget, task->size,
                                          (double)task->weight / (double)unfinished);
    runner->task = task;
    task->began = monotonic_seconds();
    take_slots(scheduler, runner,
               task->is_retry ? scheduler->free_slots : MIN(wanted, scheduler->free_slots));
    send_order(scheduler, runner, BATCH__ORDER__KIND__INSPECT,
               task->spool ? task->spool : task->source);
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

static void conclude(struct scheduler *scheduler, struct task *task, Batch__Outcome outcome)
{
    if (outcome.may_pass_alone && !task->is_retry) {
        progress_note(&scheduler->progress, "retry", task->source, outcome.error);
        task->is_retry = true;
        VEC_PUSH(&scheduler->retries, task);
        return;
    }
    struct error both;
    if (task->damage && outcome.status != STATUS_SKIPPED) {
        fail(&both, "%s%s%s", task->damage, *outcome.error ? "; " : "", outcome.error);
        outcome.error = both.message;
        outcome.status = outcome.status == STATUS_OK ? STATUS_DAMAGED : outcome.status;
    }
    ledger_record(scheduler->ledger, task, &outcome);
    scheduler->progress.done_bytes += task->weight;
    task->weight = 0;
    progress_trace(&scheduler->progress, outcome.status, task->source, outcome.error);
    retire(scheduler, task);
}

static Batch__Outcome unconverted(enum status status, const char *why)
{
    return (Batch__Outcome){.status = status, .error = (char *)why};
}

static void lose_worker(struct scheduler *scheduler, struct runner *runner, const char *why)
{
    child_stop(&runner->child);
    if (!runner->task)
        return;
    Batch__Outcome outcome =
        unconverted(STATUS_FAILED, error_without_subject(why, runner->task->source));
    outcome.may_pass_alone = !task_is_stream(runner->task); /* What it has read is gone. */
    conclude(scheduler, release(scheduler, runner), outcome);
}

static void on_identified(struct scheduler *scheduler, struct runner *runner,
                          const char *content_hash)
{
    struct task *task = runner->task;
    free(task->content_hash);
    task->content_hash = xstrdup(content_hash);
    if (ledger_keep_content(scheduler->ledger, task)) {
        retire(scheduler, release(scheduler, runner));
        return;
    }
    char *database = store_database_path(task->source, task->content_hash);
    char *path = xasprintf("%s/%s", scheduler->options->folder, database);
    send_order(scheduler, runner, BATCH__ORDER__KIND__CONVERT, path);
    free(path);
    free(database);
}

static void on_member(struct scheduler *scheduler, struct runner *runner,
                      const Batch__Member *member)
{
    struct task *task = task_of_member(runner->task, member);
    if (task_is_stream(runner->task)) { /* Its size shows only as it is read. */
        const int64_t more = member->archive_offset - runner->task->archive_offset;
        runner->task->archive_offset += more;
        scheduler->progress.total_bytes += more;
        scheduler->progress.done_bytes += more;
    }
    take_slots(scheduler, runner, 0);
    if (task->spool)
        start(scheduler, task);
    else
        conclude(scheduler, task,
                 unconverted(member->state == MEMBER_NOT_A_FILE ? STATUS_SKIPPED : STATUS_FAILED,
                             member->error));
}

static void on_unpacked(struct scheduler *scheduler, struct task *task)
{
    ledger_record_archive(scheduler->ledger, task);
    task->origin->is_unpacked |= task->depth == 0;
    retire(scheduler, task);
}

static void hear(struct scheduler *scheduler, struct runner *runner)
{
    struct error why;
    Batch__Report *report = child_receive(&runner->child, &why);
    if (!report) {
        lose_worker(scheduler, runner, why.message);
        return;
    }
    if (report->doubts_members)
        VEC_PUSH(&runner->task->origin->doubted, xstrdup(runner->task->source));
    if (report->kind_case == BATCH__REPORT__KIND_CONTENT_HASH)
        on_identified(scheduler, runner, report->content_hash);
    else if (report->kind_case == BATCH__REPORT__KIND_MEMBER)
        on_member(scheduler, runner, report->member);
    else if (report->kind_case == BATCH__REPORT__KIND_IS_UNPACKED)
        on_unpacked(scheduler, release(scheduler, runner));
    else
        conclude(scheduler, release(scheduler, runner), *report->outcome);
    message_free(report);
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
        conclude(scheduler, task_of_file(&input), unconverted(STATUS_FAILED, input.problem));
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
        send_order(scheduler, archive, BATCH__ORDER__KIND__CONTINUE, "");
    } else if (has_other_work) {
        start_file(scheduler);
    }
    return scheduler->is_retrying || has_other_work;
}

/* The one whose time runs out first. Some runner must have a slot. */
static struct runner *most_urgent(const struct scheduler *scheduler)
{
    struct runner *found = NULL;
    VEC_FOR_EACH (runner, &scheduler->runners)
        if ((*runner)->slots && (!found || (*runner)->deadline < found->deadline))
            found = *runner;
    return found;
}

static void wait_for_report(struct scheduler *scheduler)
{
    struct runner *urgent = most_urgent(scheduler);
    const double left = urgent->deadline - monotonic_seconds();
    if (left < 0 && !child_has_news(&urgent->child)) {
        struct error why;
        fail(&why, "timed out after %s", format_seconds(timeout_of(scheduler, urgent->task)).text);
        lose_worker(scheduler, urgent, why.message);
        return;
    }
    const struct child *child =
        supervisor_wait(&scheduler->supervisor, MAX(MIN(left, TICK_SECONDS), 0));
    if (child)
        hear(scheduler, child->owner);
}

static void stop_workers(struct scheduler *scheduler)
{
    supervisor_stop(&scheduler->supervisor);
    VEC_FOR_EACH (runner, &scheduler->runners) {
        if ((*runner)->task)
            task_free((*runner)->task);
        free(*runner);
    }
    VEC_FOR_EACH (task, &scheduler->retries)
        task_free(*task);
    VEC_FREE(&scheduler->runners);
    VEC_FREE(&scheduler->retries);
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
    scheduler.progress.is_open_ended = queue->has_stream;
    scheduler.supervisor =
        (struct supervisor){worker_serve, &scheduler.settings, &batch__report__descriptor};
    scheduler.free_slots = scheduler.budget.slots;
    int stop_signal = 0;
    stop_signals_hold();
    for (double committed = monotonic_seconds(); !(stop_signal = stop_signals_take());) {
        while (scheduler.free_slots && start_next(&scheduler))
            continue;
        if (scheduler.free_slots == scheduler.budget.slots)
            break;
        progress_tick(&scheduler.progress);
        wait_for_report(&scheduler);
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
