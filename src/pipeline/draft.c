#include "pipeline/draft.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/lock.h"
#include "pipeline/convert.h"
#include "process/supervisor.h"
#include "storage/open.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const int guarded_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGBUS};

/* What the handlers need. There is one draft at a time. */
static struct {
    const char *volatile path;
    const char *subject;
    fatal_handler *outer_handler;
    struct sigaction outer_actions[COUNT_OF(guarded_signals)];
} guard;

static void remove_and_report(const char *message)
{
    if (guard.path)
        unlink(guard.path);
    struct error error;
    fail(&error, "%s: %s", guard.subject, message);
    guard.outer_handler(error.message);
}

static void remove_and_die(int number)
{
    static const char message[] = "\ntracemill: interrupted; the destination is unchanged\n";
    /* A SIGBUS is raised by our own read of a mapping, so it never interrupts the C library's
     * locks. */
    if (number == SIGBUS)
        fatal(MAPPING_LOST_MESSAGE); /* NOLINT(bugprone-signal-handler) */
    if (guard.path && unlink(guard.path) == 0)
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
    signal(number, SIG_DFL);
    raise(number);
}

static void start_guarding(const struct draft *draft, const char *subject)
{
    guard.path = draft->path;
    guard.subject = subject;
    guard.outer_handler = fatal_set_handler(remove_and_report);
    for (size_t i = 0; i < COUNT_OF(guarded_signals); i++) {
        sigaction(guarded_signals[i], NULL, &guard.outer_actions[i]);
        if (guard.outer_actions[i].sa_handler != SIG_IGN) /* As under nohup. */
            signal(guarded_signals[i], remove_and_die);
    }
}

static void stop_guarding_signals(void)
{
    guard.path = NULL;
    for (size_t i = 0; i < COUNT_OF(guarded_signals); i++)
        sigaction(guarded_signals[i], &guard.outer_actions[i], NULL);
}

void draft_leave_to_parent(void)
{
    stop_guarding_signals();
    signal(SIGBUS, SIG_DFL);
}

static bool may_replace(const char *destination, int input, struct error *error)
{
    struct stat old, source;
    if (stat(destination, &old) != 0)
        return (errno == ENOENT && *path_name(destination)) ||
               fail_errno(error, "cannot write %s", destination);
    if (!S_ISREG(old.st_mode))
        return fail(error, "cannot write %s: it is %s", destination,
                    S_ISDIR(old.st_mode) ? "a folder" : "not a regular file");
    if (fstat(input, &source) == 0 && file_is_same(&old, &source))
        return fail(error, "cannot write %s: it is the input", destination);
    return true;
}

/* The workers of a killed conversion hold its lock for a moment longer. */
static bool lock(int fd)
{
    enum { TRIES = 50, PAUSE_US = 20000 };
    for (int i = 0; i < TRIES; i++) {
        /* Some network file systems have no locks; going without is better than not writing. */
        if (lock_take(fd) != LOCK_BUSY)
            return true;
        usleep(PAUSE_US);
    }
    return false;
}

static bool create(struct draft *draft, const char *destination, struct error *error)
{
    for (;;) {
        struct stat opened, named;
        draft->fd = open(draft->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (draft->fd < 0)
            return fail_errno(error, "cannot write %s", destination);
        bool is_locked = lock(draft->fd);
        /* Its last holder may have renamed it meanwhile. */
        if (is_locked && fstat(draft->fd, &opened) == 0 && lstat(draft->path, &named) == 0 &&
            file_is_same(&opened, &named)) {
            if (opened.st_size == 0)
                return true;
            if (unlink(draft->path) != 0)
                is_locked = false;
        }
        close(draft->fd);
        if (!is_locked)
            return fail(error, "cannot write %s: another tracemill is writing it", destination);
    }
}

static void free_paths(struct draft *draft)
{
    free(draft->path);
    free(draft->destination);
    free(draft->folder);
}

bool draft_open(struct draft *draft, const char *destination, int input, const char *subject,
                struct error *error)
{
    if (!may_replace(destination, input, error))
        return false;
    char *resolved = realpath(destination, NULL); /* Write through a link, and keep the link. */
    draft->destination = resolved ? resolved : xstrdup(destination);
    draft->folder = path_folder(draft->destination);
    draft->path =
        xasprintf("%s%s/.%.*s" CONVERT_DRAFT_SUFFIX, draft->folder[0] == '/' ? "" : "./",
                  draft->folder, (int)(NAME_MAX - sizeof CONVERT_DRAFT_SUFFIX - sizeof "-journal"),
                  path_name(draft->destination));
    if (!create(draft, destination, error)) {
        free_paths(draft);
        return false;
    }
    start_guarding(draft, subject);
    return true;
}

bool draft_commit(struct draft *draft, bool sync, struct error *error)
{
    if (sync && fsync(draft->fd) != 0)
        return fail_errno(error, "cannot write %s", draft->destination);
    if (!database_remove_journals(draft->destination, error))
        return false;
    if (rename(draft->path, draft->destination) != 0)
        return fail_errno(error, "cannot write %s", draft->destination);
    guard.path = NULL;
    int folder = sync ? open(draft->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}

void draft_close(struct draft *draft)
{
    if (guard.path)
        unlink(draft->path);
    stop_guarding_signals();
    fatal_set_handler(guard.outer_handler);
    close(draft->fd);
    free_paths(draft);
}
