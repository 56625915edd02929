#include "process/fork_check.h"

#ifdef CHECK_HOT_INVARIANTS
#include "base/invariant.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static nlink_t links_at_start; /* An emulator or a profiler may have threads of its own. */

/* That folder has one more link for each thread. */
static nlink_t task_links(void)
{
    struct stat status;
    return stat("/proc/self/task", &status) == 0 ? status.st_nlink : 0;
}

static void check_alone(void)
{
    enum { TRIES = 5000, PAUSE_US = 1000 };
    /* The kernel lists a thread for a moment after it has been joined. */
    for (int i = 0; i < TRIES && task_links() > links_at_start; i++)
        usleep(PAUSE_US);
    INVARIANT(task_links() <= links_at_start);
}
#endif

void forbid_forks_among_threads(void)
{
#ifdef CHECK_HOT_INVARIANTS
    links_at_start = task_links();
    pthread_atfork(check_alone, NULL, NULL);
#endif
}
