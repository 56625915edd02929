#include "process/supervisor.h"

#include "base/alloc.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int parent_socket = -1;

static void send_last_words(const char *message)
{
    channel_send_last_words(parent_socket, message);
}

void parent_send(const ProtobufCMessage *message)
{
    if (!channel_send(parent_socket, message))
        _exit(1);
}

void *parent_receive(const ProtobufCMessageDescriptor *type)
{
    struct error unused;
    return channel_receive(parent_socket, type, &unused);
}

/* A socket that lived on here would hide the end of the process at its other end. */
static void close_inherited_sockets(const struct supervisor *supervisor)
{
    for (const struct child *sibling = supervisor->children; sibling; sibling = sibling->next)
        close(sibling->socket);
    if (parent_socket >= 0)
        close(parent_socket);
}

static void isolate(void)
{
    setpgid(0, 0);
    if (dup2(parent_socket, STDERR_FILENO + 1) < 0)
        _exit(1);
    parent_socket = STDERR_FILENO + 1;
    closefrom(parent_socket + 1);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGTTOU, SIG_IGN); /* Its own process group puts it in the terminal's background. */
}

static _Noreturn void be_child(const struct supervisor *supervisor, pid_t parent, int socket)
{
    close_inherited_sockets(supervisor);
    parent_socket = socket;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
        (supervisor->input != STDIN_FILENO && dup2(supervisor->input, STDIN_FILENO) < 0))
        _exit(1);
    if (!supervisor->shares_files)
        isolate();
    fatal_set_handler(send_last_words);
    supervisor->serve(supervisor->context);
    _exit(0);
}

bool child_try_start(struct child *child, struct supervisor *supervisor)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    if (!supervisor->shares_files)
        prctl(PR_SET_CHILD_SUBREAPER, 1); /* So that we can wait for a killed child's children. */
    fflush(NULL);
    const pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        close(ends[0]);
        be_child(supervisor, parent, ends[1]);
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }
    if (!supervisor->shares_files)
        setpgid(pid, pid);
    *child = (struct child){.owner = child->owner,
                            .pid = pid,
                            .socket = ends[0],
                            .supervisor = supervisor,
                            .next = supervisor->children};
    supervisor->children = child;
    return true;
}

void child_start(struct child *child, struct supervisor *supervisor)
{
    if (!child_try_start(child, supervisor))
        fatal("cannot start a worker: %s", strerror(errno));
}

void child_send(const struct child *child, const ProtobufCMessage *message)
{
    channel_send(child->socket, message);
}

static void send_kill(const struct child *child)
{
    kill(child->supervisor->shares_files ? child->pid : -child->pid, SIGKILL);
}

/* Gives the status of waitpid(), which the kill does not change if the child is already ending. */
static int stop(struct child *child)
{
    const bool has_group = !child->supervisor->shares_files;
    send_kill(child);
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    while (has_group && (waitpid(-child->pid, NULL, 0) > 0 || errno == EINTR))
        continue;
    close(child->socket);
    struct child **link = &child->supervisor->children;
    while (*link != child)
        link = &(*link)->next;
    *link = child->next;
    *child = (struct child){.owner = child->owner};
    return status;
}

void child_stop(struct child *child)
{
    if (child_is_running(child))
        stop(child);
}

void supervisor_stop(struct supervisor *supervisor)
{
    /* First all of them, so that they free their memory side by side. */
    for (const struct child *child = supervisor->children; child; child = child->next)
        send_kill(child);
    while (supervisor->children)
        stop(supervisor->children);
}

static void explain_end(int status, struct error *why)
{
    if (!WIFSIGNALED(status))
        fail(why, "a worker process exited with status %d", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGBUS)
        fail(why, MAPPING_LOST_MESSAGE);
    else
        fail(why, "a worker process was ended by signal %d (%s)", WTERMSIG(status),
             strsignal(WTERMSIG(status)));
}

bool child_has_news(const struct child *child)
{
    return poll(&(struct pollfd){child->socket, POLLIN}, 1, 0) > 0;
}

void *child_receive(struct child *child, struct error *why)
{
    child->has_news = false;
    why->message[0] = '\0';
    void *reply = channel_receive(child->socket, child->supervisor->replies, why);
    if (reply)
        return reply;
    const int status = stop(child);
    if (!why->message[0])
        explain_end(status, why);
    return NULL;
}

static struct child *first_with_news(const struct supervisor *supervisor)
{
    struct child *child = supervisor->children;
    while (child && (!child->has_news || child->is_muted))
        child = child->next;
    return child;
}

static void look_for_news(const struct supervisor *supervisor, double seconds)
{
    size_t count = 0;
    for (const struct child *child = supervisor->children; child; child = child->next)
        count++;
    struct pollfd *sockets = xcalloc(count + 1, sizeof *sockets), *socket = sockets;
    for (const struct child *child = supervisor->children; child; child = child->next)
        *socket++ = (struct pollfd){child->is_muted ? -1 : child->socket, POLLIN};
    poll(sockets, count, seconds < 0 ? -1 : (int)ceil(seconds * 1000));
    socket = sockets;
    for (struct child *child = supervisor->children; child; child = child->next)
        child->has_news = (socket++)->revents;
    free(sockets);
}

struct child *supervisor_wait(struct supervisor *supervisor, double seconds)
{
    /* Looking only when all who had news have been heard keeps a busy child from starving others.
     */
    for (bool has_looked = false; !first_with_news(supervisor); has_looked = true) {
        if (has_looked && seconds >= 0)
            return NULL;
        look_for_news(supervisor, seconds);
    }
    return first_with_news(supervisor);
}
