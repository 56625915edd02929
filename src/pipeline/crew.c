#include "pipeline/crew.h"

#include "pipeline/channel.h"
#include "pipeline/draft.h"
#include "pipeline/protocol.pb-c.h"
#include "pipeline/worker.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    FILES_PER_WORKER = 1 + 2 * EVENT_STORE_PARTS,
    FILES_SPARE = 40,
};

struct crew_member {
    struct crew *crew;
    pid_t pid;
    int socket;
    uv_poll_t watcher;
    struct spool_files files[EVENT_STORE_PARTS];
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

static void accept_store(struct crew_member *member, const Protocol__Reply__Decoded *decoded)
{
    struct imports *imports = member->crew->imports;
    char *parts[EVENT_STORE_PARTS];
    for (size_t i = 0; i < EVENT_STORE_PARTS; i++)
        parts[i] =
            spool_files_map(&member->files[i], decoded->parts[i]->on_disk, decoded->parts[i]->size);
    const struct event_store_index index = {
        {(struct event_store_run *)decoded->runs.data,
         decoded->runs.len / sizeof(struct event_store_run)},
        {(int64_t *)decoded->samples.data, decoded->samples.len / sizeof(int64_t)}};
    sorter_add_store(imports->sorter, parts, &index);
    for (size_t i = 0; i < decoded->n_counters; i++) {
        const Protocol__Reply__Counter *counter = decoded->counters[i];
        struct stats *stats = imports->all.items[counter->import]->stats;
        if (counter->has_index)
            *stats_at(stats, counter->name, counter->index) += counter->value;
        else
            stats_add(stats, counter->name, counter->value);
    }
    member->crew->cpu_seconds += decoded->cpu_seconds;
}

static void on_readable(uv_poll_t *watcher, int status, int events)
{
    (void)status, (void)events;
    struct crew_member *member = watcher->data;
    Protocol__Reply *reply = channel_receive(member->socket, &protocol__reply__descriptor);
    if (!reply)
        report_death(member);
    if (reply->kind_case == PROTOCOL__REPLY__KIND_FAILURE)
        fatal("%s", reply->failure);
    accept_store(member, reply->decoded);
    channel_free(reply);
    uv_close((uv_handle_t *)watcher, NULL);
    close(member->socket);
    member->crew->busy--;
}

static _Noreturn void become_worker(const struct crew_member *member, const struct work *work,
                                    int socket, pid_t coordinator)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != coordinator)
        _exit(1);
    draft_leave_to_parent();
    for (const struct crew_member *other = member->crew->members; other <= member; other++)
        close(other->socket);
    worker_main(work, socket, member->files);
}

static void close_files(struct crew_member *member)
{
    close(member->socket);
    for (size_t part = 0; part < EVENT_STORE_PARTS; part++)
        spool_files_close(&member->files[part]);
}

static bool start_member(struct crew *crew, const struct work *work)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return false;
    struct crew_member *member = &crew->members[crew->count];
    *member = (struct crew_member){.crew = crew, .socket = sockets[0], .watcher.data = member};
    for (size_t part = 0; part < EVENT_STORE_PARTS; part++)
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
    crew->busy++;
    return true;
}

static unsigned workers_that_files_allow(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    return (unsigned)(MIN(MAX(files.rlim_cur, FILES_SPARE), UINT32_MAX) - FILES_SPARE) /
           FILES_PER_WORKER;
}

static void call_tick(uv_timer_t *timer)
{
    const struct crew *crew = timer->data;
    crew->tick(crew->context);
}

void crew_decode(struct crew *crew, const struct work *work, unsigned count)
{
    count = MIN(count, workers_that_files_allow());
    crew->members = pool_alloc(count * sizeof *crew->members);
    while (crew->count < count && start_member(crew, work))
        continue;
    uv_timer_t timer = {.data = crew};
    uv_timer_init(crew->loop, &timer);
    uv_timer_start(&timer, call_tick, TICK_MS, TICK_MS);
    while (crew->busy)
        uv_run(crew->loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&timer, NULL);
    uv_run(crew->loop, UV_RUN_DEFAULT);
}

void crew_wait(struct crew *crew)
{
    for (unsigned i = 0; i < crew->count; i++)
        while (waitpid(crew->members[i].pid, NULL, 0) < 0 && errno == EINTR)
            continue;
}
