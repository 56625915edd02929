#include "batch/fixtures.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WAIT_STEPS = 3000, STEP_MICROSECONDS = 10000 };

void make_trace_with(const char *path, int slices, const char *packets)
{
    struct buffer text = {0};
    buffer_printf(&text,
                  "%s packet { trusted_packet_sequence_id: 1 sequence_flags: 1"
                  "  track_descriptor { uuid: 1 thread { pid: 1 tid: 1 } } }",
                  packets);
    for (int i = 1; i <= slices; i++)
        buffer_printf(&text,
                      "packet { trusted_packet_sequence_id: 1 timestamp: %d"
                      "  track_event { track_uuid: 1 type: TYPE_SLICE_BEGIN name: 'step' } }"
                      "packet { trusted_packet_sequence_id: 1 timestamp: %d"
                      "  track_event { track_uuid: 1 type: TYPE_SLICE_END } }",
                      1000 * i, 1001 * i);
    run_ok("mkdir -p \"$(dirname '%s')\"", path);
    write_file(path, text_trace(text.items));
}

void make_trace(const char *path, int slices)
{
    make_trace_with(path, slices, "");
}

int block_file(const char *path)
{
    signal(SIGIO, SIG_IGN); /* The kernel's request that we give up the lease. */
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fcntl(fd, F_SETLEASE, F_WRLCK) != 0)
        cr_skip_test("this file system has no leases");
    return fd;
}

pid_t start_tracemill(const char *arguments)
{
    struct buffer command = {0};
    buffer_printf(&command, "exec tracemill %s >log 2>&1", arguments);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* Orphans then become ours, where we can see them. */
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGTERM, SIG_DFL);
        execl("/bin/sh", "sh", "-c", command.items, NULL);
        _exit(127);
    }
    return pid;
}

int wait_for_exit(pid_t pid)
{
    int status = 0;
    cr_assert_eq(waitpid(pid, &status, 0), pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void wait_until(const char *command)
{
    for (int step = 0; run("%s", command).status != 0; step++) {
        cr_assert_lt(step, WAIT_STEPS, "'%s' never succeeded", command);
        usleep(STEP_MICROSECONDS);
    }
}

pid_t wait_for_worker(pid_t parent, pid_t except)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", parent, parent);
    for (int step = 0;; step++) {
        pid_t child = (pid_t)strtol(read_file(path).data, NULL, 10);
        if (child && child != except)
            return child;
        cr_assert_lt(step, WAIT_STEPS, "no worker started");
        usleep(STEP_MICROSECONDS);
    }
}

bool has_descendants(void)
{
    for (int step = 0; step < WAIT_STEPS; step++) {
        pid_t pid = waitpid(-1, NULL, WNOHANG);
        if (pid < 0 && errno == ECHILD)
            return false;
        if (pid == 0)
            usleep(STEP_MICROSECONDS);
    }
    return true;
}

void expect_tidy(const char *folder)
{
    struct buffer catalog = {0};
    buffer_printf(&catalog, "%s/catalog.db", folder);
    const char *listed = query(catalog.items, "SELECT 'catalog.db' UNION SELECT 'traces' UNION "
                                              "SELECT path FROM trace WHERE path NOT NULL");
    const char *found =
        run_ok("printf %%s \"$(find '%s' -mindepth 1 -printf '%%P\\n' | LC_ALL=C sort)\"", folder);
    cr_expect_str_eq(found, listed);
}
