#include "model/namespaces.h"

struct contained_process {
    size_t level;    /* Of its innermost namespace. */
    int64_t own_pid; /* As it sees it. */
    struct map tids; /* The kernel's, by those that it sees. */
};

MACHINE_STATE(contained_by_pid, struct map)

void namespace_add_process(struct import *import, int64_t pid, const int32_t *ids, size_t count)
{
    if (!count)
        return;
    struct contained_process *process =
        map_object(contained_by_pid(import), (uint64_t)pid, sizeof *process);
    map_free(&process->tids);
    *process = (struct contained_process){.level = count - 1, .own_pid = ids[count - 1]};
}

bool namespace_add_thread(struct import *import, int64_t pid, int64_t tid, const int32_t *ids,
                          size_t count)
{
    struct contained_process *process = map_find_object(contained_by_pid(import), (uint64_t)pid);
    if (process && process->level < count)
        *map_slot(&process->tids, (uint64_t)ids[process->level]) = (uint64_t)tid;
    return process != NULL;
}

bool namespace_resolve(struct import *import, int64_t pid, int64_t *tid)
{
    const struct contained_process *process =
        map_find_object(contained_by_pid(import), (uint64_t)pid);
    if (!process || pid <= 0)
        return false;
    if (*tid == process->own_pid) {
        *tid = pid;
        return true;
    }
    const uint64_t *outer = map_find(&process->tids, (uint64_t)*tid);
    if (outer)
        *tid = (int64_t)*outer;
    return outer != NULL;
}
