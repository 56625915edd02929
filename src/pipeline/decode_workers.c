#include "pipeline/decode_workers.h"

#include "base/helpers.h"
#include "pipeline/protocol.pb-c.h"
#include "pipeline/worker.h"

#include <sys/resource.h>

#define TICK_SECONDS 0.1

enum { FILES_PER_WORKER = 1 + 2 * EVENT_STORE_PARTS, FILES_SPARE = 40 };

static void accept_store(struct decode_workers *workers, struct decode_worker *worker,
                         const Protocol__Reply *reply)
{
    struct imports *imports = workers->imports;
    char *parts[EVENT_STORE_PARTS];
    for (size_t i = 0; i < EVENT_STORE_PARTS; i++)
        parts[i] =
            spool_files_map(&worker->files[i], reply->parts[i]->on_disk, reply->parts[i]->size);
    const struct event_store_index index = {
        {(struct event_store_run *)reply->runs.data,
         reply->runs.len / sizeof(struct event_store_run)},
        {(int64_t *)reply->samples.data, reply->samples.len / sizeof(int64_t)}};
    sorter_add_store(imports->sorter, parts, &index);
    for (size_t i = 0; i < reply->n_counters; i++) {
        const Protocol__Reply__Counter *counter = reply->counters[i];
        struct stats *stats = imports->all.items[counter->import]->stats;
        if (counter->has_index)
            *stats_at(stats, counter->name, counter->index) += counter->value;
        else
            stats_add(stats, counter->name, counter->value);
    }
    workers->cpu_seconds += reply->cpu_seconds;
}

static bool start(struct decode_workers *workers, const struct work *work)
{
    struct decode_worker *worker = pool_alloc(sizeof *worker);
    *worker = (struct decode_worker){.child.owner = worker, .work = work};
    for (size_t part = 0; part < EVENT_STORE_PARTS; part++)
        worker->files[part] = spool_files_open();
    workers->supervisor.context = worker;
    if (child_try_start(&worker->child, &workers->supervisor))
        return true;
    for (size_t part = 0; part < EVENT_STORE_PARTS; part++)
        spool_files_close(&worker->files[part]);
    return false;
}

static void hear(struct decode_workers *workers, struct child *child)
{
    struct error why;
    Protocol__Reply *reply = child_receive(child, &why);
    if (!reply)
        fatal("%s", why.message);
    accept_store(workers, child->owner, reply);
    message_free(reply);
    child->is_muted = true;
}

static unsigned workers_that_files_allow(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    return (unsigned)(MIN(MAX(files.rlim_cur, FILES_SPARE), UINT32_MAX) - FILES_SPARE) /
           FILES_PER_WORKER;
}

void decode_workers_run(struct decode_workers *workers, const struct work *work, unsigned count)
{
    if (!count)
        return;
    workers->supervisor = (struct supervisor){.serve = decode_worker_serve,
                                              .replies = &protocol__reply__descriptor,
                                              .shares_files = true};
    count = MIN(count, workers_that_files_allow());
    helpers_pause(workers->helpers);
    while (workers->count < count && start(workers, work))
        workers->count++;
    helpers_resume(workers->helpers);
    for (unsigned heard = 0; heard < workers->count; workers->tick(workers->context)) {
        struct child *child = supervisor_wait(&workers->supervisor, TICK_SECONDS);
        if (child) {
            hear(workers, child);
            heard++;
        }
    }
}

void decode_workers_stop(struct decode_workers *workers)
{
    supervisor_stop(&workers->supervisor);
}
