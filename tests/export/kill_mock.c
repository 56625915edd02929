/* Preloaded, it kills the process just before its KILL_AT'th change to a folder. SQLite commits by
 * removing its journal, so that counts too. */
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void count_change(void)
{
    static atomic_long changes;
    if (++changes == strtol(getenv("KILL_AT"), NULL, 10))
        raise(SIGKILL);
}

int rename(const char *old, const char *new)
{
    count_change();
    return ((__typeof__(rename) *)dlsym(RTLD_NEXT, "rename"))(old, new);
}

int unlink(const char *name)
{
    count_change();
    return ((__typeof__(unlink) *)dlsym(RTLD_NEXT, "unlink"))(name);
}
