#include "pipeline/crew.h"

#include "pipeline/channel.h"
#include "pipeline/draft.h"
#include "pipeline/worker.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    FILES_PER_WORKER = 1 + 2 * SHARD_PARTS,
    FILES_SPARE = 40,
};

static _Noreturn void report_death(const struct crew_member *member)
{
    int status = 0;
    waitpid(member->pid, &status, 0);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGBUS)
        fatal(MAPPING_LOST_MESSAGE);
    if (WIFSIGNALED(status))
        fatal("a worker process was ended by signal %d (%s)", WTERMSIG(status),
              strsignal(WTERMSIG(status)));
    fatal("a worker process exited with status %d", WEXITSTATUS(status));
}

static void receive_reply(struct crew_member *member)
{
    Protocol__Reply *reply = channel_receive(member->socket, &protocol__reply__descriptor);
    if (!reply)
        report_death(member);
    if (reply->kind_case == PROTOCOL__REPLY__KIND_FAILURE)
        fatal("%s", reply->failure);
    member->requests_open--;
    member->crew->requests_open--;
    member->crew->on_reply(member->crew->context, member, reply);
    channel_free(reply);
}

static void on_readable(uv_poll_t *watcher, int status, int events)
{
    (void)events;
    /* A worker that dies with requests unread leaves an error on its socket, and libuv stops
     * watching it. Its remaining replies are then read at once; the end of them is fatal. */
    for (;;) {
        receive_reply(watcher->data);
        if (status == 0)
            return;
    }
}

void crew_send(struct crew_member *member, const Protocol__Request *request)
{
    /* If it has died, its socket will say how. */
    channel_send(member->socket, &request->base);
    member->requests_open++;
    member->crew->requests_open++;
}

static _Noreturn void become_worker(const struct crew_member *member, const struct work *work,
                                    int socket, pid_t coordinator)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != coordinator)
        _exit(1);
    draft_leave_to_parent();
    /* Waking a worker must not take the core from the merge, which everything waits for. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    for (const struct crew_member *other = member->crew->members; other <= member; other++)
        close(other->socket);
    worker_main(work, socket, member->files);
}

static void close_files(struct crew_member *member)
{
    close(member->socket);
    for (size_t part = 0; part < SHARD_PARTS; part++)
        spool_files_close(&member->files[part]);
}

static bool start_member(struct crew *crew, const struct work *work)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return false;
    struct crew_member *member = &crew->members[crew->count];
    *member = (struct crew_member){.crew = crew, .socket = sockets[0], .watcher.data = member};
    for (size_t part = 0; part < SHARD_PARTS; part++)
        member->files[part] = spool_files_open();
    pid_t coordinator = getpid();
    member->pid = fork();
    if (member->pid == 0)
        become_worker(member, work, sockets[1], coordinator);
    close(sockets[1]);
    if (member->pid < 0) {
        close_files(member);
        return false;
    }
    uv_poll_init(crew->loop, &member->watcher, member->socket);
    fcntl(member->socket, F_SETFL, 0); /* libuv only tells when a reply begins; it is read whole. */
    uv_poll_start(&member->watcher, UV_READABLE, on_readable);
    crew->count++;
    return true;
}

static unsigned workers_that_files_allow(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    return (unsigned)(MIN(MAX(files.rlim_cur, FILES_SPARE), UINT32_MAX) - FILES_SPARE) /
           FILES_PER_WORKER;
}

void crew_start(struct crew *crew, const struct work *work, unsigned count)
{
    count = MIN(count, workers_that_files_allow());
    crew->members = pool_alloc(count * sizeof *crew->members);
    while (crew->count < count && start_member(crew, work))
        continue;
}

struct decoding {
    struct import *import;
    double *cpu_seconds;
    void (*tick)(void *context);
    void *context;
};

static void accept_shard(void *context, struct crew_member *member, const Protocol__Reply *reply)
{
    const struct decoding *decoding = context;
    const Protocol__Reply__Decoded *decoded = reply->decoded;
    char *parts[SHARD_PARTS];
    for (size_t i = 0; i < SHARD_PARTS; i++)
        parts[i] =
            spool_files_map(&member->files[i], decoded->parts[i]->on_disk, decoded->parts[i]->size);
    sorter_add_shard(decoding->import->sorter, parts, (const struct shard_run *)decoded->runs.data,
                     decoded->runs.len / sizeof(struct shard_run));
    for (size_t i = 0; i < decoded->n_counters; i++) {
        const Protocol__Reply__Counter *counter = decoded->counters[i];
        if (counter->has_index)
            *stats_at(decoding->import->stats, counter->name, counter->index) += counter->value;
        else
            stats_add(decoding->import->stats, counter->name, counter->value);
    }
    *decoding->cpu_seconds += reply->cpu_seconds;
}

static void call_tick(uv_timer_t *timer)
{
    const struct decoding *decoding = timer->data;
    decoding->tick(decoding->context);
}

void crew_decode(struct crew *crew, struct import *import, double *cpu_seconds,
                 void (*tick)(void *context), void *context)
{
    struct decoding decoding = {import, cpu_seconds, tick, context};
    crew->on_reply = accept_shard;
    crew->context = &decoding;
    Protocol__Request__Decode decode = PROTOCOL__REQUEST__DECODE__INIT;
    Protocol__Request request = PROTOCOL__REQUEST__INIT;
    request.kind_case = PROTOCOL__REQUEST__KIND_DECODE;
    request.decode = &decode;
    for (unsigned i = 0; i < crew->count; i++)
        crew_send(&crew->members[i], &request);

    uv_timer_t timer = {.data = &decoding};
    uv_timer_init(crew->loop, &timer);
    uv_timer_start(&timer, call_tick, TICK_MS, TICK_MS);
    while (crew->requests_open)
        uv_run(crew->loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&timer, NULL);
    uv_run(crew->loop, UV_RUN_NOWAIT);
    crew->context = NULL;
}

void crew_stop(struct crew *crew)
{
    for (unsigned i = 0; i < crew->count; i++) {
        uv_close((uv_handle_t *)&crew->members[i].watcher, NULL);
        close_files(&crew->members[i]);
    }
    uv_run(crew->loop, UV_RUN_DEFAULT);
}

void crew_wait(struct crew *crew)
{
    for (unsigned i = 0; i < crew->count; i++)
        while (waitpid(crew->members[i].pid, NULL, 0) < 0 && errno == EINTR)
            continue;
}
