/* Pid namespaces: the ids that a contained process sees, mapped to those that the kernel reports.
 * `ids` are a task's ids in each namespace below the root, outermost first. */
#pragma once

#include "model/import.h"

/* Forgets the threads of an earlier call for that pid. */
void namespace_add_process(struct import *import, int64_t pid, const int32_t *ids, size_t count);

/* False if its process has not been added. */
bool namespace_add_thread(struct import *import, int64_t pid, int64_t tid, const int32_t *ids,
                          size_t count);

/* If process `pid` is contained and knows *tid, makes that the kernel's id and returns true. */
bool namespace_resolve(struct import *import, int64_t pid, int64_t *tid);
